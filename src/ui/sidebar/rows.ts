import * as vscode from 'vscode';
import type { Problem } from '../../base/problem';
import { commandId, type CommandName, type RowKind } from '../kit/commandList';
import type { Target } from '../kit/target';

export const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

export interface RowDetails {
  readonly id?: string;
  readonly description?: string;
  /** What the tooltip says after the label and the description. */
  readonly more?: string | undefined;
  readonly tooltip?: string;
  /** It decides the row's menu. */
  readonly kind?: RowKind | undefined;
  /** What the commands of its menu, and the one that a click runs, are given. */
  readonly target?: Target;
  readonly onClick?: CommandName;
}

/** Tooltips are plain strings everywhere, so that a cluster's text is never Markdown. */
export class Row extends vscode.TreeItem {
  readonly target: Target;

  constructor(
    label: string,
    icon: string,
    { id, description = '', more, tooltip, kind, target = {}, onClick }: RowDetails = {},
  ) {
    super(label);
    this.iconPath = new vscode.ThemeIcon(icon);
    this.description = description;
    this.tooltip = tooltip ?? [label, description, more].filter(Boolean).join('\n');
    this.target = target;
    if (id !== undefined) this.id = id;
    if (kind) this.contextValue = kind;
    if (onClick) this.command = { title: label, command: commandId(onClick), arguments: [target] };
  }
}

/** A row with rows under it. */
export class Group extends Row {
  constructor(
    label: string,
    icon: string,
    state: vscode.TreeItemCollapsibleState,
    details: RowDetails,
    readonly children: () => Row[] | Promise<Row[]>,
  ) {
    super(label, icon, details);
    this.collapsibleState = state;
  }
}

/** A warning to go above rows that could not be brought up to date, or nothing if they are current. */
export function staleRows({ problem, takenAt }: { problem?: Problem | undefined; takenAt: number | undefined }): Row[] {
  if (!problem) return [];
  const { message, remedy: more } = problem;
  if (takenAt === undefined) return [new Row(message, 'warning', { more })];
  const time = new Date(takenAt).toLocaleTimeString([], { timeStyle: 'short' });
  return [new Row(`Stale, from ${time}`, 'warning', { description: message, more })];
}

/** The first `limit` rows, and one that counts the others. */
export function firstRows<T>(items: readonly T[], limit: number, toRow: (item: T) => Row, description = ''): Row[] {
  const rest = items.length - limit;
  return [
    ...items.slice(0, limit).map(toRow),
    ...(rest > 0 ? [new Row(`${rest} more`, 'ellipsis', { description })] : []),
  ];
}
