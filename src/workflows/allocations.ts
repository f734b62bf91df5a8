import { Problem } from '../base/problem';
import { isNamedBy } from '../clusters/adopt';
import { Allocation } from '../clusters/allocation';
import type { Cluster } from '../clusters/cluster';
import { releaseLater } from '../clusters/pendingReleases';
import { cancelJob, release } from '../clusters/release';
import { liveAllocations, type LiveAllocation } from '../clusters/status';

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
  return liveAllocations(await cluster.poller.snapshot(signal));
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
  const isNamed = (id: string): boolean => job === undefined || isNamedBy(id, job);
  const allocations = (await listAllocations(cluster, signal)).filter((allocation) => isNamed(allocation.job));
  for (const allocation of allocations) {
    await release(new Allocation(cluster, allocation));
    yield { job: allocation.job, node: allocation.node, isStillRunning: allocation.record.adopted !== undefined };
  }
  if (job === undefined || allocations.length > 0) return;

  const foreign = cluster.poller.latest?.jobs.find(({ id, state }) => isNamed(id) && state !== 'ended');
  if (!foreign) throw new Problem('job-unknown', { place: cluster.name, job });
  await cancelJob(cluster, foreign.id);
  yield { job: foreign.id, node: foreign.node, isStillRunning: false };
}
