// What users do to an allocation that they hold.
import { messageOf, Problem } from '../../base/problem';
import { Allocation } from '../../clusters/allocations/allocation';
import { cancelJob, release } from '../../clusters/allocations/release';
import {
  assertKnown,
  endedAllocations,
  isInJob,
  liveAllocations,
  type EndedAllocation,
  type LiveAllocation,
} from '../../clusters/jobs/snapshot';
import type { LoginNode } from '../../clusters/loginNode';
import { findJob, isNamedBy } from '../../clusters/ownJobs/adopt';
import type { Cluster } from '../clusters/cluster';

export interface Released {
  readonly job: string;
  readonly node: string | undefined;
  /** It is the user's own job, which Remote Profiler has only left. */
  readonly isStillRunning: boolean;
}

const toReleased = ({ job, node, record }: Pick<LiveAllocation, 'job' | 'node' | 'record'>): Released => ({
  job,
  node,
  isStillRunning: record.adopted !== undefined,
});

/**
 * Releases the job that the user names, whoever submitted it. With no name, releases every
 * allocation of Remote Profiler's, and never any other job.
 */
export async function* releaseAllocations(
  cluster: Cluster,
  job: string | undefined,
  signal: AbortSignal,
): AsyncGenerator<Released> {
  const pending = (await cluster.memory.pendingReleases.get()) ?? [];
  const loginNode = await cluster.connect(signal);
  const snapshot = await loginNode.poller.snapshot(signal);
  const named = job === undefined ? undefined : findJob(loginNode, snapshot, job);
  const allocations = liveAllocations(snapshot).filter((live) =>
    named ? isInJob(live, named) : job === undefined || live.job === job,
  );
  // Connecting has retried the releases that failed earlier, and a user who tries again should hear that it worked.
  const retried = endedAllocations(snapshot, Infinity).filter(
    ({ record, job: id, destination }) =>
      pending.some(({ name }) => name === record.name) &&
      (job === undefined || isNamedBy(loginNode, { id, destination }, job)),
  );
  for (const ended of retried) yield toReleased(ended);

  // One that fails must not keep the others running.
  const failures: unknown[] = [];
  for (const allocation of allocations) {
    try {
      await release(new Allocation(loginNode, allocation));
      yield toReleased(allocation);
    } catch (error) {
      if (failures.length > 0) cluster.log.warn(messageOf(error));
      failures.push(error);
    }
  }
  if (failures.length > 0) throw failures[0];
  if (!named) assertKnown(snapshot, (entry) => job === undefined || entry.job === job);
  if (job === undefined || allocations.length + retried.length > 0) return;

  if (!named) throw new Problem('job-unknown', { place: cluster.name, job });
  await cancelJob(loginNode, named);
  yield { job: named.id, node: named.node, isStillRunning: false };
}

/** While it is kept, idleness does not end it. */
export async function keepAllocation(
  loginNode: LoginNode,
  allocation: LiveAllocation,
  isKept: boolean,
  signal: AbortSignal,
): Promise<void> {
  await new Allocation(loginNode, allocation).keep(isKept, signal);
  await loginNode.poller.snapshot(signal);
}

export async function readJobLog(
  loginNode: LoginNode,
  allocation: LiveAllocation | EndedAllocation,
  signal: AbortSignal,
): Promise<string> {
  return (await new Allocation(loginNode, allocation).readLog(signal)) || 'It has written no log.\n';
}
