import * as vscode from 'vscode';
import { formatTimeLeft } from '../../base/duration';
import type { Problem } from '../../base/problem';
import type { Cluster } from '../../clusters/cluster';
import type { ComputeNode, NodeState } from '../../clusters/nodes';
import type { LiveAllocation } from '../../clusters/status';

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

export class ClusterItem extends vscode.TreeItem {
  constructor(readonly cluster: Cluster) {
    super(cluster.name, Expanded);
    this.id = `cluster:${cluster.name}`;
    this.contextValue = 'cluster';
    this.iconPath = new vscode.ThemeIcon('server-environment');
    this.description = cluster.isConnected ? cluster.scheduler.title : 'not connected';
    this.tooltip = `ssh ${cluster.config.host}`;
  }
}

export class ActionItem extends vscode.TreeItem {
  constructor(title: string, icon: string, command: string, cluster: Cluster) {
    super(title);
    this.iconPath = new vscode.ThemeIcon(icon);
    this.command = { title, command, arguments: [{ cluster }] };
  }
}

const ALLOCATION_ICONS: Readonly<Record<LiveAllocation['state'], string>> = {
  queued: 'clock',
  held: 'debug-pause',
  running: 'vm-running',
  ending: 'loading~spin',
};

export class AllocationItem extends vscode.TreeItem {
  constructor(
    readonly cluster: Cluster,
    readonly allocation: LiveAllocation,
  ) {
    const { job, state, node, endsAt, reason, isBusy } = allocation;
    // Torque's ids end in the name of its server, which would crowd out the rest.
    super(`Job ${job.replace(/\..*/, '')}`);
    const facts =
      state === 'running' ? [node, endsAt && formatTimeLeft(endsAt), isBusy && 'collecting'] : [state, reason];
    this.id = `allocation:${cluster.name}:${job}`;
    this.contextValue = 'allocation';
    this.iconPath = new vscode.ThemeIcon(ALLOCATION_ICONS[state]);
    this.description = facts.filter(Boolean).join(' · ');
    this.tooltip = `Job ${job}\n${this.description}`;
  }
}

export class NodesItem extends vscode.TreeItem {
  constructor(readonly cluster: Cluster) {
    super('Nodes', Collapsed);
    this.id = `nodes:${cluster.name}`;
    this.iconPath = new vscode.ThemeIcon('server');
  }
}

const NODE_ICONS: Readonly<Record<NodeState, string>> = {
  free: 'circle-large-outline',
  partial: 'color-mode',
  busy: 'circle-large-filled',
  offline: 'circle-slash',
  down: 'error',
  unknown: 'question',
};

export class NodeItem extends vscode.TreeItem {
  constructor({ name, state, cpus, features, note }: ComputeNode) {
    super(name);
    this.iconPath = new vscode.ThemeIcon(NODE_ICONS[state]);
    this.description = [state, `${cpus} CPUs`, features.join(', ')].filter(Boolean).join(' · ');
    this.tooltip = [name, this.description, note].filter(Boolean).join('\n');
  }
}

export class ProblemItem extends vscode.TreeItem {
  constructor({ message, remedy }: Problem) {
    super(message);
    this.iconPath = new vscode.ThemeIcon('warning');
    this.tooltip = `${message}\n${remedy}`;
  }
}
