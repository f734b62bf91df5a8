import * as vscode from 'vscode';
import type { Problem } from '../../base/problem';
import type { Cluster } from '../../clusters/cluster';
import type { ComputeNode } from '../../clusters/inventory';
import type { NodeKind } from '../../clusters/nodeKinds';
import type { Placement } from '../../clusters/placement';
import type { EndedAllocation, LiveAllocation } from '../../clusters/status';
import type { Result } from '../../results/result';
import type { GuiSession } from '../../workflows/guiSession';
import type { ClusterList } from '../clusterList';
import type { DiagnosisPanel } from '../diagnosis/diagnosisPanel';
import type { Documents } from '../documents';
import type { Gui } from '../gui';
import type { GuiList } from '../guiList';
import type { LastRequests } from '../lastRequests';
import type { ProfileTasks } from '../profile/tasks';
import { choose } from '../quickInput';
import type { ResultList } from '../results/resultList';
import type { ResultViews } from '../results/resultViews';
import type { ClusterTree } from '../tree/clusterTree';

/** What the commands work with. */
export interface Services {
  readonly clusters: ClusterList;
  readonly guis: GuiList;
  readonly tree: ClusterTree;
  readonly diagnoses: DiagnosisPanel;
  readonly documents: Documents;
  readonly requests: LastRequests;
  readonly results: ResultList;
  readonly views: ResultViews;
  readonly tasks: ProfileTasks;
  readonly log: vscode.LogOutputChannel;
}

/** What a command was invoked on. From the palette it is empty, and the user is asked. */
export interface Target {
  readonly cluster?: Cluster;
  readonly allocation?: LiveAllocation;
  readonly ended?: EndedAllocation;
  /** The id of a job that Remote Profiler has no part in. */
  readonly job?: string;
  readonly queue?: string;
  readonly nodeKind?: NodeKind;
  readonly node?: ComputeNode;
  readonly result?: Result;
  readonly gui?: Gui;
  /** One that may have no panel yet. */
  readonly session?: GuiSession;
  readonly problem?: Problem;
  readonly text?: string;
}

export const placementOf = ({ allocation }: Target): Placement | undefined => allocation && { allocation };

/** Skips the question when there is only one answer. */
export async function pickOne<T extends vscode.QuickPickItem>(
  items: readonly T[],
  placeHolder: string,
): Promise<T | undefined> {
  return items.length <= 1 ? items[0] : choose(items, { placeHolder });
}

export async function pickCluster(
  { clusters }: Services,
  target: Target,
  placeHolder: string,
): Promise<Cluster | undefined> {
  if (target.cluster) return target.cluster;
  if (clusters.all.length === 0 && clusters.mistakes[0]) throw clusters.mistakes[0].problem;
  if (clusters.all.length === 0)
    return vscode.commands.executeCommand<Cluster | undefined>('remoteProfiler.addCluster');
  const items = clusters.all.map((cluster) => ({ label: cluster.name, description: cluster.config.host, cluster }));
  return (await pickOne(items, placeHolder))?.cluster;
}

export async function pickGui(candidates: readonly Gui[], placeHolder: string): Promise<Gui | undefined> {
  const items = candidates.map((gui) => ({ label: gui.title, description: gui.session.state.node ?? '', gui }));
  return (await pickOne(items, placeHolder))?.gui;
}
