import { messageOf } from '../../base/problem';
import type { PendingRelease } from '../config/config';
import { liveAllocationOf } from '../jobs/snapshot';
import type { LoginNode } from '../loginNode';
import { Allocation } from './allocation';
import { release, setPending } from './release';

/** Tries the releases again that have failed earlier. */
export async function releasePending(loginNode: LoginNode, signal: AbortSignal): Promise<void> {
  const { log, cluster } = loginNode;
  const warn = (error: unknown): void => {
    signal.throwIfAborted();
    log.warn(`A job that was to be stopped on ${loginNode.name} is left for the next connection. ${messageOf(error)}`);
  };
  for (const pending of (await cluster.memory.pendingReleases.get().catch(warn)) ?? [])
    await releaseIfUnused(loginNode, pending, signal).catch(warn);
}

/** By now a collection or another client may be using it, and then it stays. */
async function releaseIfUnused(
  loginNode: LoginNode,
  { name, clients }: PendingRelease,
  signal: AbortSignal,
): Promise<void> {
  const live = liveAllocationOf(await loginNode.poller.snapshot(signal), name);
  if (live) {
    const allocation = new Allocation(loginNode, live);
    const { isBusy, isShared } = await allocation.otherUse(clients);
    if (isBusy || isShared) loginNode.log.warn(`Job ${live.job} was to be stopped, but it is in use and stays.`);
    else await release(allocation, clients);
  }
  await setPending(loginNode.cluster, name);
}
