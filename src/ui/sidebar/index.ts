import * as vscode from 'vscode';
import { listAllocations } from '../../app/jobs/listing';
import { withProgress } from '../kit/notifications';
import { askText } from '../kit/quickInput';
import type { Target } from '../kit/target';
import type { Uses } from '../services';
import { ClusterTree } from './clusterTree';

type Deps = Uses<'clusters' | 'commands' | 'requests' | 'results' | 'watches'>;

export function register(deps: Deps): vscode.Disposable {
  const { clusters, requests, results, watches } = deps;
  const tree = new ClusterTree(clusters, requests, results);
  const noteVisibility = (): void => watches.setLooking(tree.view.visible);
  noteVisibility();
  return vscode.Disposable.from(
    tree.view.onDidChangeVisibility(noteVisibility),
    tree,
    deps.commands.register({
      refresh: (target) => refresh(deps, tree, target),
      filterNodes: () => filterNodes(tree),
    }),
  );
}

/** Refreshes the target's cluster, and logs in if it must. Without one, it refreshes those that are connected. */
async function refresh({ clusters, results }: Deps, tree: ClusterTree, target: Target): Promise<void> {
  const chosen = target.cluster ? [target.cluster] : clusters.all.filter(({ isConnected }) => isConnected);
  await Promise.all(
    chosen.map((cluster) => {
      tree.inventories.expire(cluster);
      results.changed(cluster);
      return withProgress(cluster.name, 'listing jobs', (signal) => listAllocations(cluster, signal));
    }),
  );
}

async function filterNodes(tree: ClusterTree): Promise<void> {
  const filter = await askText({
    prompt: "Words from a node's name, state, features, queues or note. Leave it empty to see all nodes.",
    placeHolder: 'free gpu',
    value: tree.filter,
  });
  if (filter !== undefined) tree.setFilter(filter.trim());
}
