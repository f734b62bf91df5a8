import * as vscode from 'vscode';
import type { Cluster } from '../../app/clusters/cluster';
import { readComparison } from '../../app/results/comparison';
import { nameOf } from '../../app/results/describe';
import { readChanges } from '../../app/results/revision';
import type { ShownResult } from '../../app/results/shownResult';
import { canBePinned } from '../../profile/baseline';
import type { Result } from '../../profile/result';
import { readingWith } from '../kit/frontEnd';
import { inform, withProgress } from '../kit/notifications';
import type { Target } from '../kit/target';
import type { Uses } from '../services';
import { chooseResult, offerToOpenResult } from './choice';
import { clusterOf } from './sources';

type Deps = Uses<'clusters' | 'documents' | 'results' | 'shown'>;

async function showPair(shown: ShownResult, cluster: Cluster, baseline: Result, result: Result): Promise<void> {
  const comparison = await withProgress(cluster.name, 'reading the summaries', async (signal) =>
    readComparison(await cluster.connect(signal), baseline, result, readingWith(signal)),
  );
  shown.show(cluster.name, comparison);
}

/** Of the two, the earlier is the baseline. */
export async function compareResults({ clusters, results, shown }: Deps, target: Target): Promise<void> {
  const chosen = await chooseResult(clusters, target, 'Result to compare');
  if (!chosen) return;
  const { cluster, result } = chosen;
  const other = await chooseResult(
    clusters,
    { cluster },
    `Result to compare ${nameOf(result)} with`,
    ({ path }) => path !== result.path,
  );
  const first = other && (await results.withSummary(cluster, result));
  const second = first && (await results.withSummary(cluster, other.result));
  if (!second) return;
  await (first.madeAt <= second.madeAt
    ? showPair(shown, cluster, first, second)
    : showPair(shown, cluster, second, first));
}

export async function compareAnyway({ clusters, shown }: Deps): Promise<void> {
  const { current } = shown;
  if (current?.passedOver)
    await showPair(shown, clusterOf(clusters, current), current.passedOver.result, current.report.result);
}

export async function pin({ clusters, results }: Deps, target: Target, isPinned: boolean): Promise<void> {
  const chosen = isPinned
    ? await chooseResult(clusters, target, 'Result to pin', canBePinned)
    : await chooseResult(clusters, target, 'Result to unpin', (result) => result.isPinned === true);
  if (!chosen) return;
  const { cluster, result } = chosen;
  await withProgress(cluster.name, 'setting the baseline', (signal) => results.pin(cluster, result, isPinned, signal));
}

/** Whether git may run in a folder. Its name comes from the cluster, and a checkout's settings can make git run programs. */
const isTrusted = (folder: string): boolean =>
  vscode.workspace.isTrusted && vscode.workspace.getWorkspaceFolder(vscode.Uri.file(folder)) !== undefined;

export async function showChanges({ clusters, shown, documents }: Deps): Promise<void> {
  const { current } = shown;
  if (!current) {
    offerToOpenResult();
    return;
  }
  const cluster = clusterOf(clusters, current);
  const text = await withProgress(cluster.name, 'reading the changes', async (signal) =>
    readChanges(await cluster.connect(signal), [current.baseline?.result, current.report.result], isTrusted, signal),
  );
  if (text === undefined) inform('This result was not built from a git checkout, so its changes are not known.');
  else await documents.show('changes.diff', text);
}
