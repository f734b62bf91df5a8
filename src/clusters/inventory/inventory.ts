import type { ComputeNode, JobRequest, Queue } from '../../base/batch';
import { Problem } from '../../base/problem';
import { lastLines } from '../../base/text';
import type { Query } from '../../schedulers/scheduler';
import type { LoginNode } from '../loginNode';

/** These list what the cluster of `request` has, where the login node serves several. */
export const listNodes = (loginNode: LoginNode, signal?: AbortSignal, request?: JobRequest): Promise<ComputeNode[]> =>
  ask(loginNode, loginNode.scheduler.nodes, signal, request);

export const listQueues = (loginNode: LoginNode, signal?: AbortSignal, request?: JobRequest): Promise<Queue[]> =>
  ask(loginNode, loginNode.scheduler.queues, signal, request);

/** Empty where the scheduler cannot tell. */
export async function listAccounts(loginNode: LoginNode, signal?: AbortSignal): Promise<string[]> {
  const query = loginNode.scheduler.accounts;
  return query?.parse(await loginNode.run(query.script, signal)) ?? [];
}

async function ask<T>(loginNode: LoginNode, query: Query<T>, signal?: AbortSignal, request?: JobRequest): Promise<T> {
  const destinations = loginNode.destinationsOf(request);
  const selection = destinations && loginNode.scheduler.destinations?.select(destinations);
  const result = await loginNode.run(`${selection ?? ''}\n${query.script}`, signal);
  const answer = query.parse(result);
  if (!answer)
    throw new Problem('scheduler-unavailable', { place: loginNode.name, detail: lastLines(result.stderr, 2) });
  return answer;
}
