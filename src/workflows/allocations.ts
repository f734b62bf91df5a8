import { Problem } from '../base/problem';
import { findJob } from '../clusters/adopt';
import { Allocation } from '../clusters/allocation';
import type { Cluster } from '../clusters/cluster';
import { releaseLater } from '../clusters/pendingReleases';
import { cancelJob, release } from '../clusters/release';
import { assertKnown, isInJob, liveAllocations, type LiveAllocation } from '../clusters/status';

export interface Released {
  readonly job: string;
  readonly node: string | undefined;
  /** It is the user's own job, which Remote Profiler has only left. */
  readonly isStillRunning: boolean;
}

/** For a Stop that could not reach the cluster. Resolves with the problem to show. */
export function postponeStop(cluster: Cluster, job: string, name: string, error: unknown): Promise<Problem> {
  return releaseLater(cluster, job, { name, clients: cluster.environment.clientName }, error);
}

export async function listAllocations(cluster: Cluster, signal: AbortSignal): Promise<LiveAllocation[]> {
  await cluster.connect(signal);
  const snapshot = await cluster.poller.snapshot(signal);
  for (const { entry, problem } of snapshot.unknown)
    cluster.environment.log.warn(`Nothing is known of job ${entry.job ?? ''}. ${problem.message}`);
  return liveAllocations(snapshot);
}

/**
 * Releases the job that the user names, whoever submitted it. With no name, releases every
 * allocation of Remote Profiler's, and never any other job.
 */
export async function* releaseAllocations(
  cluster: Cluster,
  job: string | undefined,
  signal: AbortSignal,
): AsyncGenerator<Released> {
  await cluster.connect(signal);
  const snapshot = await cluster.poller.snapshot(signal);
  const named = job === undefined ? undefined : findJob(cluster, snapshot, job);
  const allocations = liveAllocations(snapshot).filter((live) =>
    named ? isInJob(live, named) : job === undefined || live.job === job,
  );
  for (const allocation of allocations) {
    await release(new Allocation(cluster, allocation));
    yield { job: allocation.job, node: allocation.node, isStillRunning: allocation.record.adopted !== undefined };
  }
  if (!named) assertKnown(snapshot, (entry) => job === undefined || entry.job === job);
  if (job === undefined || allocations.length > 0) return;

  if (!named) throw new Problem('job-unknown', { place: cluster.name, job });
  await cancelJob(cluster, named);
  yield { job: named.id, node: named.node, isStillRunning: false };
}
