import * as vscode from 'vscode';
import type { Cluster } from '../../app/clusters/cluster';
import type { ClusterList } from '../../app/clusters/clusterList';
import type { Gui } from '../../app/gui/gui';
import type { GuiSession } from '../../app/gui/session';
import type { NodeKind } from '../../app/inventory/nodeKinds';
import type { ListedAllocation, ListedEnding } from '../../app/jobs/listing';
import type { Placement } from '../../app/jobs/placement';
import type { ComputeNode } from '../../base/batch';
import type { Problem } from '../../base/problem';
import type { Result } from '../../profile/result';
import { commandId, type CommandName } from './commandList';
import { pickOne } from './quickInput';

/**
 * What a command was invoked on. Every field is optional, because the same command can come from a row, a panel, a
 * notification or the palette, and each knows something else. A handler asks the user for whatever is missing.
 */
export interface Target extends RowTarget, GuiTarget {
  readonly cluster?: Cluster | undefined;
  /** The problem whose button was clicked. */
  readonly problem?: Problem;
}

/** What a row of the sidebar stands for. A row sets at most one of these, and a notification may do the same. */
interface RowTarget {
  readonly allocation?: ListedAllocation | undefined;
  readonly ended?: ListedEnding;
  /** The id of a job that Remote Profiler has no part in. */
  readonly job?: string;
  readonly queue?: string;
  readonly nodes?: ComputeNode | NodeKind;
  readonly result?: Result | undefined;
}

/** The GUI that a panel or the status bar stands for. */
interface GuiTarget {
  readonly gui?: Gui | undefined;
  /** The status bar gives this too, since a session that is still opening has no `Gui` yet. */
  readonly session?: GuiSession | undefined;
  /** A button in a panel's title cannot say which GUI it belongs to. It is the one that has the focus. */
  readonly isActivePanel?: boolean;
}

export const runCommand = async (name: CommandName, target?: Target): Promise<unknown> =>
  vscode.commands.executeCommand(commandId(name), target);

export const placementOf = ({ allocation }: Target): Placement | undefined => allocation && { allocation };

export async function pickCluster(
  clusters: ClusterList,
  target: Target,
  placeHolder: string,
): Promise<Cluster | undefined> {
  if (target.cluster) return target.cluster;
  if (clusters.all.length === 0 && clusters.mistakes[0]) throw clusters.mistakes[0].problem;
  if (clusters.all.length === 0) return (await runCommand('addCluster')) as Cluster | undefined;
  const items = clusters.all.map((cluster) => ({ label: cluster.name, description: cluster.config.host, cluster }));
  return (await pickOne(items, placeHolder))?.cluster;
}
