import * as vscode from 'vscode';
import type { Problem } from '../../base/problem';
import type { Cluster } from '../../clusters/cluster';
import type { ClusterMistake } from '../settings';

export const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

/** A row with rows under it. Tooltips are plain strings everywhere, so that a cluster's text is never Markdown. */
export class Group extends vscode.TreeItem {
  constructor(
    label: string,
    icon: string,
    state: vscode.TreeItemCollapsibleState,
    readonly children: () => vscode.ProviderResult<vscode.TreeItem[]>,
  ) {
    super(label, state);
    this.iconPath = new vscode.ThemeIcon(icon);
  }
}

export function row(label: string, icon: string, description = '', more = ''): vscode.TreeItem {
  const tooltip = [label, description, more].filter(Boolean).join('\n');
  return Object.assign(new vscode.TreeItem(label), { iconPath: new vscode.ThemeIcon(icon), description, tooltip });
}

export function actionRow(
  title: string,
  icon: string,
  name: string,
  cluster: Cluster,
  description = '',
): vscode.TreeItem {
  const command = { title, command: `remoteProfiler.${name}`, arguments: [{ cluster }] };
  return Object.assign(row(title, icon, description), { command });
}

/** A cluster whose settings cannot be used. */
export function mistakeRow({ name, brief, problem }: ClusterMistake): vscode.TreeItem {
  const command = { title: 'Edit Clusters', command: 'remoteProfiler.editClusters' };
  return Object.assign(row(name, 'error', brief), { command, tooltip: `${problem.message}\nClick to correct it.` });
}

/** Heads rows that could not be brought up to date. */
export function staleRow({ message, remedy }: Problem, takenAt: number | undefined): vscode.TreeItem {
  if (takenAt === undefined) return row(message, 'warning', '', remedy);
  return row(
    `Stale, from ${new Date(takenAt).toLocaleTimeString([], { timeStyle: 'short' })}`,
    'warning',
    message,
    remedy,
  );
}

/** The first `limit` rows, and one that counts the others. */
export function firstRows<T>(
  items: readonly T[],
  limit: number,
  toRow: (item: T) => vscode.TreeItem,
  advice = '',
): vscode.TreeItem[] {
  const rest = items.length - limit;
  return [...items.slice(0, limit).map(toRow), ...(rest > 0 ? [row(`${rest} more`, 'ellipsis', advice)] : [])];
}
