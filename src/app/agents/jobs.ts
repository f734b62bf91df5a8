// Which job an agent's run gets, and which jobs an agent may end.
import { randomUUID } from 'node:crypto';
import type { JobRequest } from '../../base/batch';
import { formatDuration } from '../../base/duration';
import { isProblem, Problem } from '../../base/problem';
import { counted } from '../../base/words';
import { Allocation } from '../../clusters/allocations/allocation';
import { release } from '../../clusters/allocations/release';
import { reserveAlone } from '../../clusters/allocations/reserve';
import { liveAllocations, type Snapshot } from '../../clusters/jobs/snapshot';
import type { LoginNode } from '../../clusters/loginNode';
import { isUnderWay } from '../../profile/result';
import { isBatchSystem } from '../../schedulers';
import type { Scheduler } from '../../schedulers/scheduler';
import { describeRequest } from '../jobs/describe';
import { needsOf } from '../profiling/collection';
import type { Task } from '../profiling/task';
import { listResults, profilerFor } from '../results/store';
import { readSetting } from '../settings';
import { nodeHoursOf, roundHours, type Extent, type Ledger } from './ledger';
import type { Workbench } from './workbench';

/** For a cluster whose settings leave it to the site, whose own may be days. */
const USUAL_WALLTIME_SECONDS = 30 * 60;

/** Finds or makes the job, and resolves with its allocation's name. */
export type JobPlan = (signal: AbortSignal) => Promise<string>;

/** The run that needs a job. */
interface PlannedRun {
  readonly label: string;
  readonly task: Task;
  readonly walltimeSeconds: number | undefined;
}

/** The request with its nodes and walltime spelled out, so that the scheduler holds the job to what is charged. */
export function boundedRequest(
  request: JobRequest,
  { ownArguments }: Pick<Scheduler, 'ownArguments'>,
): { request: JobRequest; extent: Extent } {
  const { nodes = 1, walltimeSeconds = USUAL_WALLTIME_SECONDS } = request;
  const own = ownArguments?.extentOf(request.extraArguments);
  return {
    request: { ...request, nodes, walltimeSeconds },
    extent: { nodes: own?.nodes ?? nodes, walltimeSeconds: own?.walltimeSeconds ?? walltimeSeconds },
  };
}

/** One that is not listed yet may have been submitted since the snapshot, so it counts on. */
function hasEnded(snapshot: Snapshot, name: string): boolean {
  const entry = snapshot.entries.find(({ record }) => record?.name === name);
  return (
    entry !== undefined && !entry.isSubmitting && !liveAllocations(snapshot).some(({ record }) => record.name === name)
  );
}

export class AgentJobs {
  constructor(private readonly ledger: Ledger) {}

  /** A job that is held is used if it will do. A new one has to be within the limit, and needs the user's yes. */
  async plan(workbench: Workbench, loginNode: LoginNode, planned: PlannedRun, signal: AbortSignal): Promise<JobPlan> {
    const { ledger } = this;
    const { config, scheduler, name: place } = loginNode;
    const { label, task, walltimeSeconds = config.request.walltimeSeconds } = planned;
    if (!isBatchSystem(scheduler.id))
      return async (running) => (await reserveAlone(loginNode, running, config.request)).record.name;

    const snapshot = await loginNode.poller.snapshot(signal);
    await ledger.settle(config.host, (name) => hasEnded(snapshot, name));
    const own = await ledger.allocationsOn(config.host);
    const needs = needsOf(loginNode, profilerFor(loginNode, task.tool, ''), task, signal);
    const wanted = needs.enlarge({ ...config.request, walltimeSeconds });
    for (const held of task.ownJob ? [] : liveAllocations(snapshot)) {
      const { state, isBusy, record } = held;
      const isFree = own.includes(record.name) ? state !== 'ending' : state === 'running' && !isBusy;
      // A supervisor on the login node is for viewing only.
      if (isFree && isBatchSystem(record.scheduler) && (await needs.whyUnfit(held, wanted)) === undefined)
        return () => Promise.resolve(record.name);
    }

    const { request, extent } = boundedRequest(wanted, scheduler);
    const limit = readSetting(workbench.settings, 'agentNodeHours');
    if (!Number.isFinite(nodeHoursOf(extent))) throw new Problem('reservation-unbounded', { place });
    await ledger.assertRoom(place, extent, limit);
    const question = `Let an agent reserve ${counted(extent.nodes, 'node')} on ${place} for up to ${formatDuration(extent.walltimeSeconds)}?`;
    const detail = [
      `It will run the task "${label}", and may run others in the same job.`,
      `Request: ${describeRequest(request)}`,
      `Command: ${task.command}`,
      `This costs at most ${roundHours(nodeHoursOf(extent))} of the ${limit} node hours that agents may reserve in 24 hours.`,
    ];
    if (!(await workbench.confirm(place, question, detail.join('\n'))))
      throw new Problem('reservation-declined', { place });

    return async (running) => {
      const charge = await ledger.charge(place, config.host, extent, limit);
      const { record } = await reserveAlone(loginNode, running, request).catch(async (error: unknown) => {
        // After any other failure, the job may exist.
        if (isProblem(error, 'submit-refused') || error === running.reason) await ledger.refund(charge);
        throw error;
      });
      await ledger.assign(charge, record.name);
      return record.name;
    };
  }

  /** Ends the job if an agent has made it and nobody else is using it, and says what has become of it. */
  async release(
    loginNode: LoginNode,
    name: string,
    ownResult: string | undefined,
    signal: AbortSignal,
  ): Promise<string> {
    const { host } = loginNode.config;
    const live = liveAllocations(await loginNode.poller.snapshot(signal)).find(({ record }) => record.name === name);
    if (!live) {
      await this.ledger.settle(host, (each) => each === name);
      return 'Its job has ended.';
    }
    if (!(await this.ledger.allocationsOn(host)).includes(name))
      return `Job ${live.job} goes on, since no agent has reserved it.`;

    const allocation = new Allocation(loginNode, live);
    // In the editor an agent has the window's name, and the window's panels must count as others.
    const { isShared, hadTerminal } = await allocation.otherUse(randomUUID());
    const hasOtherWork = (await listResults(loginNode, signal)).some(
      (result) => isUnderWay(result) && result.record?.allocation === name && result.path !== ownResult,
    );
    if (isShared || hadTerminal || hasOtherWork || live.isKept)
      return `Job ${live.job} goes on, since the user or another run is using it.`;
    await release(allocation);
    await this.ledger.settle(host, (each) => each === name);
    return `Job ${live.job} has been released.`;
  }
}
