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

/** What a command was invoked on. From the palette it is empty, and the user is asked. */
export interface Target {
  readonly cluster?: Cluster | undefined;
  readonly allocation?: ListedAllocation | undefined;
  readonly ended?: ListedEnding;
  /** The id of a job that Remote Profiler has no part in. */
  readonly job?: string;
  readonly queue?: string;
  readonly nodes?: ComputeNode | NodeKind;
  readonly result?: Result | undefined;
  readonly gui?: Gui | undefined;
  /** One that may have no panel yet. */
  readonly session?: GuiSession | undefined;
  /** The command is a button of the GUI's panel that has the focus. */
  readonly isActivePanel?: boolean;
  readonly problem?: Problem;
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
