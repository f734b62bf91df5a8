import { listQueues } from '../../clusters/inventory';
import { requestForKind, requestForNode } from '../../clusters/nodeKinds';
import { vtuneOn } from '../../workflows/tools';
import { withProgress } from '../cancellation';
import { askText } from '../quickInput';
import type { Services, Target } from './target';

/** For a row of the tree that is a node, or a kind of node. */
export async function profileOnNodes({ guis, requests }: Services, { cluster, node, nodeKind }: Target): Promise<void> {
  if (!cluster) return;
  const queues = await withProgress(cluster.name, 'listing queues', async (signal) => {
    await cluster.connect(signal);
    return listQueues(cluster, signal);
  });
  const usual = requests.usualFor(cluster);
  const request = node ? requestForNode(usual, node, queues) : nodeKind && requestForKind(usual, nodeKind, queues);
  if (request) await (await guis.open(cluster, vtuneOn(cluster), { request }))?.show();
}

export async function filterNodes({ tree }: Services): Promise<void> {
  const filter = await askText({
    prompt: "Words from a node's name, state, features, queues or note. Leave it empty to see all nodes.",
    placeHolder: 'free gpu',
    value: tree.filter,
  });
  if (filter !== undefined) tree.setFilter(filter.trim());
}
