// What a cluster has: its queues, nodes and accounts.
import type { ComputeNode, JobRequest, Queue } from '../../base/batch';
import { isProblem } from '../../base/problem';
import { listAccounts, listNodes, listQueues } from '../../clusters/inventory/inventory';
import { leavingJobs } from '../../clusters/jobs/snapshot';
import type { LoginNode } from '../../clusters/loginNode';
import type { Cluster } from '../clusters/cluster';
import { allocationsOf } from '../jobs/listing';
import { ListingCache, type Listing } from '../listingCache';
import { isSuspect } from './describe';
import type { Inventory } from './limits';
import { requestForKind, requestForNode, type NodeKind } from './nodeKinds';

/** What there is to choose from. A site may keep any of it to itself. */
export async function fetchInventory(
  loginNode: LoginNode,
  signal: AbortSignal,
  request?: JobRequest,
): Promise<Inventory> {
  const orNone = (error: unknown): never[] => {
    if (!isProblem(error, 'scheduler-unavailable', 'reply-too-large')) throw error;
    loginNode.log.warn(error.message);
    return [];
  };
  const [queues, nodes, accounts] = await Promise.all([
    listQueues(loginNode, signal, request).catch(orNone),
    listNodes(loginNode, signal, request).catch(orNone),
    listAccounts(loginNode, signal),
  ]);
  return { queues, nodes, accounts };
}

/** Each says whether its power reading is beyond belief. */
export async function fetchNodes(
  loginNode: LoginNode,
  signal: AbortSignal,
): Promise<(ComputeNode & { suspect: true | undefined })[]> {
  return (await listNodes(loginNode, signal)).map((node) => ({
    ...node,
    suspect: isSuspect(node.watts) || isSuspect(node.averageWatts) || undefined,
  }));
}

/** `usual`, changed as little as it takes to get this node, or one of this kind. */
export async function requestForNodes(
  loginNode: LoginNode,
  usual: JobRequest,
  wanted: ComputeNode | NodeKind,
  signal: AbortSignal,
): Promise<JobRequest> {
  const queues = await listQueues(loginNode, signal);
  const { scheduler } = loginNode;
  return 'nodes' in wanted
    ? requestForKind(usual, wanted, queues, scheduler)
    : requestForNode(usual, wanted, queues, scheduler);
}

/** Each cluster's nodes and queues, asked for again only when they may have changed. It never logs in. */
export class Inventories {
  private readonly nodeCache = new ListingCache(({ loginNode }) => listNodes(loginNode));
  private readonly queueCache = new ListingCache(({ loginNode }) => listQueues(loginNode));

  nodes(cluster: Cluster): Promise<Listing<ComputeNode>> {
    const { isConnected, snapshot } = cluster;
    // When the allocations have changed, so have the nodes. A job that has ended holds its node until it has left.
    const running = allocationsOf(cluster).map(({ node }) => node);
    const leaving = snapshot ? leavingJobs(snapshot).map(({ id }) => id) : [];
    return this.nodeCache.get(cluster, [isConnected, ...running, ...leaving].join());
  }

  queues(cluster: Cluster): Promise<Listing<Queue>> {
    return this.queueCache.get(cluster, String(cluster.isConnected));
  }

  expire(cluster: Cluster): void {
    this.nodeCache.expire(cluster);
    this.queueCache.expire(cluster);
  }
}
