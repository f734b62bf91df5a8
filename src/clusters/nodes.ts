import { Problem } from '../base/problem';
import { lastLines } from '../base/text';
import type { ComputeNode } from '../schedulers/scheduler';
import type { Cluster } from './cluster';

export type { ComputeNode, NodeState } from '../schedulers/scheduler';

export async function listNodes(cluster: Cluster): Promise<ComputeNode[]> {
  const query = cluster.scheduler.nodes;
  const result = await cluster.run(query.script);
  const nodes = query.parse(result);
  if (!nodes) throw new Problem('scheduler-unavailable', { place: cluster.name, words: lastLines(result.stderr, 2) });
  return nodes;
}
