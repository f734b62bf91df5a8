import type * as vscode from 'vscode';
import { vtuneOn } from '../../app/gui/tools';
import { fetchInventory, requestForNodes } from '../../app/inventory/inventory';
import { reserveFollowOn, reserveOnly } from '../../app/jobs/reserving';
import { inform, withProgress } from '../kit/notifications';
import { pickCluster, type Target } from '../kit/target';
import type { Uses } from '../services';
import { fillIn } from './form';
import { pickStart } from './start';

type Deps = Uses<'clusters' | 'commands' | 'documents' | 'frontEnd' | 'guis' | 'panels' | 'requests'>;

export function register(deps: Deps): vscode.Disposable {
  return deps.commands.register({
    reserve: (target) => reserve(deps, target),
    profileOnNode: (target) => profileOnNodes(deps, target),
    profileOnKind: (target) => profileOnNodes(deps, target),
    reserveFollowOn: ({ cluster, allocation }) =>
      cluster && allocation && reserveFollowOn(deps.frontEnd, cluster, allocation, deps.requests.usualFor(cluster)),
  });
}

async function reserve(deps: Deps, target: Target): Promise<void> {
  const { clusters, requests, guis, panels, frontEnd } = deps;
  const cluster = await pickCluster(clusters, target, 'Cluster to reserve on');
  if (!cluster) return;
  if (!cluster.isConnected) await withProgress(cluster.name, 'connecting', (signal) => cluster.connect(signal));
  if (!cluster.hasScheduler) {
    inform(`${cluster.name} has no scheduler, so there is nothing to reserve.`);
    return;
  }

  const start =
    target.queue === undefined
      ? await pickStart(cluster, requests.lastFor(cluster))
      : { ...requests.usualFor(cluster), queue: target.queue };
  if (!start) return;
  const inventory = await withProgress(cluster.name, 'asking what there is', async (signal) =>
    fetchInventory(await cluster.connect(signal), signal, start),
  );
  const order = await fillIn(deps, cluster, start, inventory);
  if (!order) return;

  const { request, opensVtune } = order;
  const remember = (): (() => void) => requests.remember(cluster, request);
  if (opensVtune) await panels.show(await guis.open(cluster, vtuneOn(cluster), { request }, remember));
  else await reserveOnly(frontEnd, cluster, request, { onAccepted: remember });
}

/** For a row of the tree that is a node, or a kind of node. */
async function profileOnNodes({ requests, guis, panels }: Deps, { cluster, nodes }: Target): Promise<void> {
  if (!cluster || !nodes) return;
  const request = await withProgress(cluster.name, 'listing queues', async (signal) =>
    requestForNodes(await cluster.connect(signal), requests.usualFor(cluster), nodes, signal),
  );
  await panels.show(await guis.open(cluster, vtuneOn(cluster), { request }));
}
