import { Problem } from '../base/problem';
import { findJob } from '../clusters/adopt';
import { Allocation } from '../clusters/allocation';
import type { Cluster } from '../clusters/cluster';
import { otherUseOf } from '../clusters/lease';
import { releaseLater } from '../clusters/pendingReleases';
import { cancelJob, release } from '../clusters/release';
import { assertKnown, isInJob, liveAllocations, type LiveAllocation } from '../clusters/status';
import { programsInTerminals } from './nodeTerminal';
import { runningTools, type GuiTool } from './tools';

export interface Released {
  readonly job: string;
  readonly node: string | undefined;
  /** It is the user's own job, which Remote Profiler has only left. */
  readonly isStillRunning: boolean;
}

/**
 * What ending an allocation would cost, in sentences, beyond the one GUI that the user has in mind. It is read from
 * the job, since a window knows only what it has opened itself. `openTools` may not have been requested there yet.
 */
export async function lossesOnStop(
  allocation: Allocation,
  openTools: readonly GuiTool[],
  signal: AbortSignal,
): Promise<string[]> {
  const [{ isBusy, isShared, hadTerminal }, running] = await Promise.all([
    otherUseOf(allocation),
    runningTools(allocation, signal),
  ]);
  // On a full disk the node cannot be asked, and Stop must still work.
  const programs = hadTerminal ? await programsInTerminals(allocation, signal).catch(() => undefined) : [];
  const tools = [...new Map([...openTools, ...running].map(({ id, title }) => [id, title])).values()];
  return [
    isBusy && 'A collection is running in it, and would be cut short.',
    isShared && 'Another window or terminal is using it.',
    tools.length > 1 && `${tools.join(' and ')} run in it.`,
    programs === undefined && 'A program may be running in a terminal on its node.',
    !!programs?.length && `A terminal on its node is running ${programs.join(', ')}.`,
  ].filter((loss) => loss !== false);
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
