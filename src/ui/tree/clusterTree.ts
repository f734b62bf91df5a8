import * as vscode from 'vscode';
import { messageOf, toProblem } from '../../base/problem';
import type { Cluster } from '../../clusters/cluster';
import { listNodes } from '../../clusters/nodes';
import { RESTING_POLL_MS } from '../../clusters/poller';
import { liveAllocations } from '../../clusters/status';
import type { ClusterList } from '../clusterList';
import { ActionItem, AllocationItem, ClusterItem, NodeItem, NodesItem, ProblemItem } from './items';

/** Listing every node is a heavy query on a large cluster, so it is repeated only for a reason. */
interface NodeListing {
  /** The allocations at that time. When they change, so have the nodes. */
  readonly allocations: string;
  readonly items: Promise<vscode.TreeItem[]>;
}

/** The sidebar's tree. It never logs in by itself, and polls only while it can be seen. */
export class ClusterTree implements vscode.TreeDataProvider<vscode.TreeItem>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;

  private readonly nodeListings = new WeakMap<Cluster, NodeListing>();
  private readonly view = vscode.window.createTreeView('remoteProfiler.clusters', { treeDataProvider: this });
  private readonly listeners: vscode.Disposable;
  private nextPoll: NodeJS.Timeout | undefined;

  constructor(private readonly clusters: ClusterList) {
    this.listeners = vscode.Disposable.from(
      this.view.onDidChangeVisibility(this.poll),
      clusters.onDidChange(() => {
        this.changed.fire(undefined);
      }),
    );
    this.poll();
  }

  getTreeItem(item: vscode.TreeItem): vscode.TreeItem {
    return item;
  }

  getChildren(parent?: vscode.TreeItem): vscode.ProviderResult<vscode.TreeItem[]> {
    if (parent instanceof ClusterItem) return childrenOf(parent.cluster);
    if (parent instanceof NodesItem) return this.nodesOf(parent.cluster);
    return parent ? [] : this.clusters.all.map((cluster) => new ClusterItem(cluster));
  }

  forgetNodes(cluster: Cluster): void {
    this.nodeListings.delete(cluster);
  }

  dispose(): void {
    clearTimeout(this.nextPoll);
    this.listeners.dispose();
    this.view.dispose();
    this.changed.dispose();
  }

  private nodesOf(cluster: Cluster): Promise<vscode.TreeItem[]> {
    const allocations = allocationItems(cluster)
      .map(({ allocation }) => allocation.node)
      .join();
    let listing = this.nodeListings.get(cluster);
    if (listing?.allocations !== allocations) {
      const items = listNodes(cluster).then(
        (nodes) => nodes.map((node) => new NodeItem(node)),
        (error: unknown) => [new ProblemItem(toProblem(error, cluster.name))],
      );
      listing = { allocations, items };
      this.nodeListings.set(cluster, listing);
    }
    return listing.items;
  }

  private readonly poll = (): void => {
    clearTimeout(this.nextPoll);
    if (!this.view.visible) return;
    this.nextPoll = setTimeout(this.poll, RESTING_POLL_MS);
    for (const cluster of this.clusters.all.filter(({ isConnected }) => isConnected)) {
      cluster.poller.snapshot(cluster.connection.closed, RESTING_POLL_MS).catch((error: unknown) => {
        cluster.environment.log.warn(messageOf(error));
      });
    }
  };
}

function childrenOf(cluster: Cluster): vscode.TreeItem[] {
  return [
    new ActionItem(`Profile on ${cluster.name}`, 'play', 'remoteProfiler.profileOnCluster', cluster),
    ...allocationItems(cluster),
    cluster.isConnected
      ? new NodesItem(cluster)
      : new ActionItem('Connect to see jobs and nodes', 'plug', 'remoteProfiler.refresh', cluster),
  ];
}

function allocationItems(cluster: Cluster): AllocationItem[] {
  const { latest } = cluster.poller;
  return (latest ? liveAllocations(latest) : []).map((allocation) => new AllocationItem(cluster, allocation));
}
