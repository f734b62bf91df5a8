import { describeNode } from '../clusters/describe';
import { isSuspect, listNodes } from '../clusters/inventory';
import type { Context } from './options';

export async function nodes({ cluster, output, signal }: Context): Promise<void> {
  await cluster.connect(signal);
  for (const node of await listNodes(cluster, signal)) {
    const suspect = isSuspect(node.watts) || isSuspect(node.averageWatts) || undefined;
    output.line({ ...node, suspect }, [node.name, describeNode(node), node.note].filter(Boolean).join('  '));
  }
}
