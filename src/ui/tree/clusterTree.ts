import * as vscode from 'vscode';
import type { Disposable } from '../../base/emitter';
import type { Cluster } from '../../clusters/cluster';
import { listNodes, listQueues } from '../../clusters/inventory';
import { InventoryCache } from '../../clusters/inventoryCache';
import { describeRequest } from '../../clusters/request';
import { leavingJobs, liveAllocations } from '../../clusters/status';
import type { ClusterList } from '../clusterList';
import type { LastRequests } from '../lastRequests';
import type { ResultList } from '../results/resultList';
import { resultRows } from '../results/resultRows';
import { actionRow, Collapsed, Expanded, Group, mistakeRow } from './items';
import { jobRows } from './jobRows';
import { kindRows, queueRows } from './nodeRows';
import { StableRows } from './stableRows';

/** The sidebar's tree. It never logs in by itself, and asks for queues and nodes only when they are unfolded. */
export class ClusterTree implements vscode.TreeDataProvider<vscode.TreeItem>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.TreeItem | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view = vscode.window.createTreeView('remoteProfiler.clusters', { treeDataProvider: this });
  filter = '';

  private readonly nodes = new InventoryCache(listNodes);
  private readonly queues = new InventoryCache(listQueues);
  private readonly rows = new StableRows<vscode.TreeItem>({
    childrenOf: async (parent) =>
      parent ? (parent instanceof Group ? ((await parent.children()) ?? []) : []) : this.topRows(),
    keyOf: ({ id, label }) => id ?? JSON.stringify(label),
    lookOf: ({ label, description, tooltip, iconPath, contextValue }) =>
      JSON.stringify([label, description, tooltip, iconPath, contextValue]),
    redraw: (item) => this.changed.fire(item),
  });
  private readonly listener: Disposable;

  constructor(
    private readonly clusters: ClusterList,
    private readonly requests: LastRequests,
    private readonly results: ResultList,
  ) {
    this.listener = vscode.Disposable.from(
      ...[clusters, requests, results].map((source) => source.onDidChange(() => this.redraw())),
      this.view.onDidChangeVisibility(() => this.redraw()),
      this.view.onDidCollapseElement(({ element }) => this.rows.setFolded(element, true)),
      this.view.onDidExpandElement(({ element }) => this.rows.setFolded(element, false)),
    );
  }

  getTreeItem(item: vscode.TreeItem): vscode.TreeItem {
    return item;
  }

  getChildren(parent?: vscode.TreeItem): vscode.ProviderResult<vscode.TreeItem[]> {
    return this.rows.childrenOf(parent);
  }

  redraw(): void {
    if (this.view.visible) void this.rows.update();
  }

  setFilter(filter: string): void {
    this.filter = filter;
    this.redraw();
  }

  expire(cluster: Cluster): void {
    this.nodes.expire(cluster);
    this.queues.expire(cluster);
  }

  dispose(): void {
    this.listener.dispose();
    this.view.dispose();
    this.changed.dispose();
  }

  private topRows(): vscode.TreeItem[] {
    const { all, mistakes } = this.clusters;
    return [...all.map((cluster) => this.clusterRow(cluster)), ...mistakes.map(mistakeRow)];
  }

  private clusterRow(cluster: Cluster): vscode.TreeItem {
    const offline = cluster.poller.latest ? 'not connected · stale' : 'not connected';
    return Object.assign(new Group(cluster.name, 'server-environment', Expanded, () => this.childrenOf(cluster)), {
      id: `cluster:${cluster.name}:${cluster.config.host}`,
      description: cluster.isConnected ? cluster.scheduler.title : offline,
      tooltip: `ssh ${cluster.config.host}`,
      contextValue: 'cluster',
      cluster,
    });
  }

  private childrenOf(cluster: Cluster): vscode.TreeItem[] {
    const { name, isConnected, poller } = cluster;
    const last = this.requests.lastFor(cluster);
    const hasQueues = (isConnected ? cluster.scheduler.id : cluster.config.scheduler) !== 'none';
    // When the allocations have changed, so have the nodes. A job that has ended holds its node until it has left.
    const running = poller.latest ? liveAllocations(poller.latest).map(({ node }) => node) : [];
    const leaving = poller.latest ? leavingJobs(poller.latest).map(({ id }) => id) : [];
    const usage = [isConnected, ...running, ...leaving].join();
    const queues = async (): Promise<vscode.TreeItem[]> =>
      queueRows(cluster, await this.queues.get(cluster, String(isConnected)));
    const nodes = async (): Promise<vscode.TreeItem[]> =>
      kindRows(cluster, await this.nodes.get(cluster, usage), this.filter);

    const results = async (): Promise<vscode.TreeItem[]> => resultRows(cluster, await this.results.listing(cluster));

    const inventory = [
      Object.assign(new Group('Results', 'flame', Collapsed, results), {
        id: `results:${name}`,
        contextValue: 'results',
        cluster,
      }),
      ...(hasQueues
        ? [Object.assign(new Group('Queues', 'list-ordered', Collapsed, queues), { id: `queues:${name}` })]
        : []),
      Object.assign(new Group('Nodes', 'server', Collapsed, nodes), {
        id: `nodes:${name}`,
        description: this.filter && `matching "${this.filter}"`,
        contextValue: 'nodes',
      }),
    ];
    return [
      actionRow(`Profile on ${name}`, 'play', 'profileOnCluster', cluster, last && describeRequest(last)),
      ...(hasQueues ? [actionRow('Reserve…', 'add', 'reserve', cluster)] : []),
      ...(isConnected ? [] : [actionRow('Connect to see jobs and nodes', 'plug', 'refresh', cluster)]),
      ...jobRows(cluster),
      ...(isConnected || poller.latest ? inventory : []),
    ];
  }
}
