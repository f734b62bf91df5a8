import { isProblem, messageOf, Problem } from '../../base/problem';
import type { ClusterContext, PendingRelease } from '../config/config';
import { assertKnown, liveAllocations } from '../jobs/snapshot';
import type { LoginNode } from '../loginNode';
import { Allocation } from './allocation';
import { release } from './release';

async function change({ memory }: ClusterContext, edit: (list: PendingRelease[]) => PendingRelease[]): Promise<void> {
  await memory.pendingReleases.set(edit((await memory.pendingReleases.get()) ?? []));
}

/** For an allocation that should go, and could not be released because of `error`. Resolves with the problem to show. */
export async function releaseLater(
  cluster: ClusterContext,
  job: string,
  pending: PendingRelease,
  error: unknown,
): Promise<Problem> {
  await change(cluster, (list) => [...list.filter(({ name }) => name !== pending.name), pending]);
  return isProblem(error, 'release-failed')
    ? error
    : new Problem('release-failed', { place: cluster.config.name, job, detail: messageOf(error) });
}

/** By now a collection or another client may be using one of them, and then it stays. */
export async function releasePending(loginNode: LoginNode, signal: AbortSignal): Promise<void> {
  const { log, cluster } = loginNode;
  try {
    for (const { name, clients } of (await cluster.memory.pendingReleases.get()) ?? []) {
      const snapshot = await loginNode.poller.snapshot(signal);
      assertKnown(snapshot, ({ record }) => record?.name === name);
      const live = liveAllocations(snapshot).find(({ record }) => record.name === name);
      const allocation = live && new Allocation(loginNode, live);
      const use = allocation && (await allocation.otherUse(clients));
      if (use?.isBusy || use?.isShared)
        log.warn(`Job ${live?.job ?? ''} was to be stopped, but it is in use and stays.`);
      else if (allocation) await release(allocation);
      await change(cluster, (list) => list.filter((pending) => pending.name !== name));
    }
  } catch (error) {
    signal.throwIfAborted();
    log.warn(`A job that was to be stopped on ${loginNode.name} is left for the next connection. ${messageOf(error)}`);
  }
}
