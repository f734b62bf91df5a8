import { Problem } from '../base/problem';
import { lastLines } from '../base/text';
import type { ComputeNode, Query, Queue } from '../schedulers/scheduler';
import type { Cluster } from './cluster';

export type { ComputeNode, Job, JobRequest, NodeState, Queue } from '../schedulers/scheduler';

/** Well above the largest nodes that are built, which draw about 15 kW. */
const MOST_PLAUSIBLE_WATTS = 30_000;

export const isSuspect = (watts: number | undefined): boolean => watts !== undefined && watts > MOST_PLAUSIBLE_WATTS;

export const listNodes = (cluster: Cluster, signal?: AbortSignal): Promise<ComputeNode[]> =>
  ask(cluster, cluster.scheduler.nodes, signal);

export const listQueues = (cluster: Cluster, signal?: AbortSignal): Promise<Queue[]> =>
  ask(cluster, cluster.scheduler.queues, signal);

/** Empty where the scheduler cannot tell. */
export async function listAccounts(cluster: Cluster, signal?: AbortSignal): Promise<string[]> {
  const query = cluster.scheduler.accounts;
  return query?.parse(await cluster.run(query.script, signal)) ?? [];
}

async function ask<T>(cluster: Cluster, query: Query<T>, signal: AbortSignal | undefined): Promise<T> {
  const result = await cluster.run(query.script, signal);
  const answer = query.parse(result);
  if (!answer) throw new Problem('scheduler-unavailable', { place: cluster.name, words: lastLines(result.stderr, 2) });
  return answer;
}
