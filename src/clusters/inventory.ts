import { Problem } from '../base/problem';
import { lastLines } from '../base/text';
import type { ComputeNode, JobRequest, Query, Queue } from '../schedulers/scheduler';
import type { Cluster } from './cluster';

export type { ComputeNode, Job, JobRequest, NodeState, Queue } from '../schedulers/scheduler';

/** Well above the largest nodes that are built, which draw about 15 kW. */
const MOST_PLAUSIBLE_WATTS = 30_000;

export const isSuspect = (watts: number | undefined): boolean => watts !== undefined && watts > MOST_PLAUSIBLE_WATTS;

/** These list what the cluster of `request` has, where the login node serves several. */
export const listNodes = (cluster: Cluster, signal?: AbortSignal, request?: JobRequest): Promise<ComputeNode[]> =>
  ask(cluster, cluster.scheduler.nodes, signal, request);

export const listQueues = (cluster: Cluster, signal?: AbortSignal, request?: JobRequest): Promise<Queue[]> =>
  ask(cluster, cluster.scheduler.queues, signal, request);

/** Empty where the scheduler cannot tell. */
export async function listAccounts(cluster: Cluster, signal?: AbortSignal): Promise<string[]> {
  const query = cluster.scheduler.accounts;
  return query?.parse(await cluster.run(query.script, signal)) ?? [];
}

async function ask<T>(cluster: Cluster, query: Query<T>, signal?: AbortSignal, request?: JobRequest): Promise<T> {
  const destinations = cluster.destinationsOf(request);
  const selection = destinations && cluster.scheduler.destinations?.select(destinations);
  const result = await cluster.run(`${selection ?? ''}\n${query.script}`, signal);
  const answer = query.parse(result);
  if (!answer) throw new Problem('scheduler-unavailable', { place: cluster.name, words: lastLines(result.stderr, 2) });
  return answer;
}
