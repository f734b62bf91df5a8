import { isProblem } from '../base/problem';
import type { Allocation } from '../clusters/allocation';
import type { Cluster } from '../clusters/cluster';
import { listAccounts, listNodes, listQueues, type JobRequest } from '../clusters/inventory';
import type { Offer } from '../clusters/limits';
import { release } from '../clusters/release';
import { awaitNode } from './awaitStart';

/** What there is to choose from. A site may keep any of it to itself. */
export async function fetchOffer(cluster: Cluster, signal: AbortSignal, request?: JobRequest): Promise<Offer> {
  await cluster.connect(signal);
  const orNone = (error: unknown): never[] => {
    if (!isProblem(error, 'scheduler-unavailable', 'reply-too-large')) throw error;
    cluster.environment.log.warn(error.message);
    return [];
  };
  const [queues, nodes, accounts] = await Promise.all([
    listQueues(cluster, signal, request).catch(orNone),
    listNodes(cluster, signal, request).catch(orNone),
    listAccounts(cluster, signal),
  ]);
  return { queues, nodes, accounts };
}

/**
 * Sees a new job through to its start, for as long as the login lasts. Resolves with whether the user has stopped it
 * before that. One that can never run is released.
 */
export async function followToStart(allocation: Allocation): Promise<{ wasStopped: boolean }> {
  const { closed } = allocation.cluster.connection;
  try {
    await awaitNode(allocation, () => undefined, closed);
    return { wasStopped: false };
  } catch (error) {
    const entry = allocation.cluster.poller.latest?.entries.find(
      ({ record }) => record?.name === allocation.record.name,
    );
    const wasStopped = entry?.ending === 'released';
    if (closed.aborted || wasStopped) return { wasStopped };
    if (isProblem(error, 'job-unrunnable')) await release(allocation);
    throw error;
  }
}
