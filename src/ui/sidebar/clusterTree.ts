import * as vscode from 'vscode';
import type { Cluster } from '../../app/clusters/cluster';
import type { ClusterList } from '../../app/clusters/clusterList';
import type { ClusterMistake } from '../../app/clusters/entries';
import { Inventories } from '../../app/inventory/inventory';
import { describeRequest } from '../../app/jobs/describe';
import type { LastRequests } from '../../app/jobs/lastRequests';
import type { ResultList } from '../../app/results/resultList';
import type { Disposable } from '../../base/emitter';
import { SIDEBAR_VIEW, type CommandName } from '../kit/commandList';
import { jobRows } from './jobRows';
import { kindRows, queueRows } from './nodeRows';
import { resultRows } from './resultRows';
import { Collapsed, Expanded, Group, Row, type RowDetails } from './rows';
import { StableRows } from './stableRows';

/** The sidebar's tree. It never logs in by itself, and asks for queues and nodes only when they are unfolded. */
export class ClusterTree implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<Row | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view = vscode.window.createTreeView(SIDEBAR_VIEW, { treeDataProvider: this });
  filter = '';

  readonly inventories = new Inventories();
  private readonly rows = new StableRows<Row>({
    childrenOf: async (parent) => (parent ? (parent instanceof Group ? parent.children() : []) : this.topRows()),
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

  getTreeItem(item: Row): Row {
    return item;
  }

  getChildren(parent?: Row): vscode.ProviderResult<Row[]> {
    return this.rows.childrenOf(parent);
  }

  redraw(): void {
    if (this.view.visible) void this.rows.update();
  }

  setFilter(filter: string): void {
    this.filter = filter;
    this.redraw();
  }

  dispose(): void {
    this.listener.dispose();
    this.view.dispose();
    this.changed.dispose();
  }

  private topRows(): Row[] {
    const { all, mistakes } = this.clusters;
    return [...all.map((cluster) => this.clusterRow(cluster)), ...mistakes.map(mistakeRow)];
  }

  private clusterRow(cluster: Cluster): Row {
    const { name, config, schedulerTitle, snapshot } = cluster;
    const details: RowDetails = {
      id: `cluster:${name}:${config.host}`,
      description: schedulerTitle ?? (snapshot ? 'not connected · stale' : 'not connected'),
      tooltip: `ssh ${config.host}`,
      kind: 'cluster',
      target: { cluster },
    };
    return new Group(name, 'server-environment', Expanded, details, () => this.childrenOf(cluster));
  }

  private childrenOf(cluster: Cluster): Row[] {
    const { name, isConnected, hasScheduler, snapshot } = cluster;
    const last = this.requests.lastFor(cluster);
    const action = (label: string, icon: string, onClick: CommandName, description = ''): Row =>
      new Row(label, icon, { description, target: { cluster }, onClick });
    return [
      action(`Profile on ${name}`, 'play', 'profileOnCluster', last && describeRequest(last)),
      ...(hasScheduler ? [action('Reserve…', 'add', 'reserve')] : []),
      ...(isConnected ? [] : [action('Connect to see jobs and nodes', 'plug', 'refresh')]),
      ...jobRows(cluster),
      ...(isConnected || snapshot ? this.groupsOf(cluster) : []),
    ];
  }

  private groupsOf(cluster: Cluster): Row[] {
    const { name, hasScheduler } = cluster;
    const { inventories, filter } = this;
    const results = new Group(
      'Results',
      'flame',
      Collapsed,
      { id: `results:${name}`, kind: 'results', target: { cluster } },
      async () => resultRows(cluster, await this.results.listing(cluster)),
    );
    const queues = new Group('Queues', 'list-ordered', Collapsed, { id: `queues:${name}` }, async () =>
      queueRows(cluster, await inventories.queues(cluster)),
    );
    const nodes = new Group(
      'Nodes',
      'server',
      Collapsed,
      { id: `nodes:${name}`, description: filter && `matching "${filter}"`, kind: 'nodes' },
      async () => kindRows(cluster, await inventories.nodes(cluster), this.filter),
    );
    return hasScheduler ? [results, queues, nodes] : [results, nodes];
  }
}

/** A cluster whose settings cannot be used. */
function mistakeRow({ name, brief, problem }: ClusterMistake): Row {
  return new Row(name, 'error', {
    description: brief,
    tooltip: `${problem.message}\nClick to correct it.`,
    onClick: 'editClusters',
  });
}
