import type { Endpoint } from '../../base/host';
import { Problem } from '../../base/problem';
import type { Allocation } from '../../clusters/allocations/allocation';
import { jobNode, type JobNode } from '../../clusters/allocations/jobNode';
import type { Run } from '../../clusters/allocations/run';
import { FRESH_POLL_MS, isSchedulerSilent, RESTING_POLL_MS } from '../../clusters/jobs/poller';
import type { LiveAllocation } from '../../clusters/jobs/snapshot';
import { SharedRoute } from '../../clusters/routes/sharedRoute';
import { parseReady } from '../../webTools/ready';
import { describeBlockage } from './describe';

const FIRST_POLL_SECONDS = 2;
/** A site's prologue can keep a running job from its script for minutes. */
const NODE_REPORT_SECONDS = 10 * 60;
/** Loading VTune from a cold parallel file system is slow. */
const TOOL_START_SECONDS = 5 * 60;
const TOOL_POLL_SECONDS = 5;

/** The allocation's status, or undefined while the scheduler is silent: that means unknown, not gone. */
export async function statusIfKnown(
  allocation: Allocation,
  signal: AbortSignal,
  maxAgeMs: number,
): Promise<LiveAllocation | undefined> {
  try {
    return await allocation.status(signal, maxAgeMs);
  } catch (error) {
    if (!isSchedulerSilent(error)) throw error;
    allocation.loginNode.log.warn(error.message);
    return undefined;
  }
}

/** Waits in the queue, for as long as that takes. */
export async function awaitNode(
  allocation: Allocation,
  onNews: (status: LiveAllocation) => void,
  signal: AbortSignal,
): Promise<JobNode> {
  const known = SharedRoute.nodeOf(allocation);
  if (known) {
    const status = await statusIfKnown(allocation, signal, RESTING_POLL_MS);
    if (status) onNews(status);
    return known;
  }

  let secondsRunning = 0;
  let report: string | undefined;
  let wasBlocked = false;

  for (let seconds = FIRST_POLL_SECONDS; ; seconds = Math.min(seconds * 2, RESTING_POLL_MS / 1000)) {
    // The start is noticed at once from its file, however rarely the scheduler is asked.
    const file = await allocation.awaitFile(report === undefined ? ['ended', 'node'] : ['ended'], seconds, signal);
    if (file?.name === 'node') report = file.text;
    // This rejects, with the reason or with the scheduler's silence.
    if (file?.name === 'ended') await allocation.status(signal);

    // A poll from before the start does not name the node.
    const maxAgeMs = file ? (allocation.hasStarted ? FRESH_POLL_MS : 0) : seconds * 1000;
    const status = await statusIfKnown(allocation, signal, maxAgeMs);
    if (!status) continue;
    onNews(status);
    if (status.isBlocked && !wasBlocked)
      allocation.loginNode.log.warn(describeBlockage(allocation.loginNode.name, status));
    wasBlocked = status.isBlocked === true;
    if (status.isHopeless) {
      throw new Problem('job-unrunnable', {
        place: allocation.loginNode.name,
        job: allocation.job,
        detail: status.reason ?? '',
        isJobScript: allocation.record.isJobScript,
      });
    }
    if (report !== undefined && status.node !== undefined) return jobNode(allocation, status.node, report);

    if (status.state === 'running') secondsRunning += seconds;
    if (secondsRunning > NODE_REPORT_SECONDS) {
      throw new Problem('job-silent', { place: allocation.loginNode.name, job: allocation.job });
    }
  }
}

/** Waits until a run's server says where it listens. */
export async function awaitEndpoint(run: Run, tool: string, node: string, signal: AbortSignal): Promise<Endpoint> {
  let ready: string | undefined;
  for (let waited = 0; ready === undefined && waited < TOOL_START_SECONDS; waited += TOOL_POLL_SECONDS) {
    if (waited > 0) await statusIfKnown(run.allocation, signal, RESTING_POLL_MS);
    ready = await run.awaitReady(TOOL_POLL_SECONDS, { tool, place: node }, signal);
  }

  const endpoint = parseReady(ready ?? '');
  if (!endpoint) throw new Problem('tool-silent', { tool, place: node, detail: await run.lastLines(signal) });
  if (endpoint.isSecure && endpoint.pins.length === 0)
    throw new Problem('tls-unpinned', { place: `${tool} on ${node}` });
  return endpoint;
}
