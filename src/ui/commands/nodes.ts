import * as vscode from 'vscode';
import { Allocation } from '../../clusters/allocation';
import { listQueues } from '../../clusters/inventory';
import { requestForKind, requestForNode } from '../../clusters/nodeKinds';
import { vtuneOn } from '../../workflows/tools';
import { withProgress } from '../cancellation';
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
  const filter = await vscode.window.showInputBox({
    prompt: "Words from a node's name, state, features, queues or note. Leave it empty to see all nodes.",
    placeHolder: 'free gpu',
    value: tree.filter,
  });
  if (filter !== undefined) tree.setFilter(filter.trim());
}

export async function showJobLog({ documents }: Services, { cluster, allocation, ended }: Target): Promise<void> {
  const known = allocation ?? ended;
  if (!cluster || !known) return;
  const log = await withProgress(cluster.name, `reading the log of job ${known.job}`, async (signal) => {
    await cluster.connect(signal);
    return new Allocation(cluster, known).readLog(signal);
  });
  const heading = ended ? `Job ${ended.job} has ended${ended.reason ? `: ${ended.reason}` : ''}.\n\n` : '';
  await documents.show(`Job ${known.job}.log`, heading + (log || 'It has written no log.\n'));
}
