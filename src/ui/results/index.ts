import * as vscode from 'vscode';
import type { ClusterList } from '../../app/clusters/clusterList';
import { clusterOptions } from '../../app/clusters/options';
import type { FrontEnd } from '../../app/frontEnd';
import type { GuiList } from '../../app/gui/guiList';
import { nameOf } from '../../app/results/describe';
import { readComparison } from '../../app/results/report';
import type { ResultList } from '../../app/results/resultList';
import { deleteResult, suggestResultsDirectory } from '../../app/results/store';
import { viewerKindOf } from '../../app/results/viewers';
import { isUnderWay } from '../../profile/result';
import type { GuiPanels } from '../gui/panels';
import type { Commands } from '../kit/commands';
import { readingWith } from '../kit/frontEnd';
import { confirm, offer, withProgress } from '../kit/notifications';
import { askText } from '../kit/quickInput';
import { pickCluster, type Target } from '../kit/target';
import { chooseResult } from './choice';
import { downloadResult, openInNsight } from './download';
import type { ResultView } from './resultView';

interface Deps {
  readonly commands: Commands;
  readonly clusters: ClusterList;
  readonly results: ResultList;
  readonly view: ResultView;
  readonly guis: GuiList;
  readonly panels: GuiPanels;
  readonly frontEnd: FrontEnd;
}

export function register(deps: Deps): vscode.Disposable {
  const endListener = deps.results.onUnseenEnd(({ cluster, job, result }) => {
    const outcome =
      result && result.state !== 'failed' ? `has left a ${result.state} result` : 'has ended with no result';
    offer(
      'information',
      `The collection in job ${job} on ${cluster.name} ${outcome}.`,
      result ? { 'Open Result': 'openResult' } : {},
      { cluster, result },
    );
  });
  return vscode.Disposable.from(
    endListener,
    deps.commands.register({
      openResult: (target) => openResult(deps, target),
      compareResults: (target) => compareResults(deps, target),
      openInVtune: (target) => openInVtune(deps, target),
      openInNsight: (target) => openInNsight(deps, target),
      downloadResult: (target) => downloadResult(deps, target),
      chooseResultsDirectory: (target) => chooseResultsDirectory(deps, target),
      deleteResult: (target) => askAndDelete(deps, target),
      clearHeat: () => deps.view.heat.show(undefined),
    }),
  );
}

async function openResult({ clusters, results, view }: Deps, target: Target): Promise<void> {
  const chosen = await chooseResult(clusters, target, 'Result to open');
  const result = chosen && (await results.withSummary(chosen.cluster, chosen.result));
  if (!result) return;
  const { cluster } = chosen;
  view.show(
    cluster,
    await withProgress(cluster.name, 'reading the summary', (signal) =>
      readComparison(cluster.loginNode, result, undefined, readingWith(signal)),
    ),
  );
}

async function compareResults({ clusters, results, view }: Deps, target: Target): Promise<void> {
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
  view.show(
    cluster,
    await withProgress(cluster.name, 'reading the summaries', (signal) =>
      readComparison(cluster.loginNode, first, second, readingWith(signal)),
    ),
  );
}

async function openInVtune({ clusters, guis, panels }: Deps, target: Target): Promise<void> {
  const chosen = await chooseResult(
    clusters,
    target,
    'Result to open in VTune',
    (result) => viewerKindOf(result) === 'web',
  );
  if (!chosen) return;
  const { gui, page } = await guis.openResult(chosen.cluster, chosen.result);
  await panels.show(gui, undefined, page);
}

async function askAndDelete({ clusters, results }: Deps, target: Target): Promise<void> {
  const chosen = await chooseResult(clusters, target, 'Result to delete', (result) => !isUnderWay(result));
  if (!chosen) return;
  const { cluster, result } = chosen;
  const detail = `${result.path}\n\nAll of it goes, and cannot be brought back.`;
  if (!(await confirm(`Delete this result on ${cluster.name}?`, detail, 'Delete'))) return;
  await withProgress(cluster.name, `deleting ${nameOf(result)}`, (signal) =>
    deleteResult(cluster.loginNode, result, signal),
  );
  results.changed(cluster);
}

async function chooseResultsDirectory({ clusters }: Deps, target: Target): Promise<void> {
  const cluster = await pickCluster(clusters, target, 'Cluster');
  if (!cluster) return;
  const directory = await askText({
    prompt: `Where to keep new results on ${cluster.name}. Those that you have stay where they are, and are no longer listed.`,
    value: await withProgress(cluster.name, 'looking for scratch space', async (signal) =>
      suggestResultsDirectory(await cluster.connect(signal), signal),
    ),
    validateInput: (text) =>
      clusterOptions.resultsDirectory.schema.safeParse(text).success
        ? undefined
        : 'Give a path that starts with / or ~/.',
  });
  if (directory) await clusters.keepResultsIn(cluster, directory);
}
