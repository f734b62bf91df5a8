import * as vscode from 'vscode';
import { clusterOptions } from '../../app/clusters/options';
import { readOutput } from '../../app/results/contents';
import { nameOf } from '../../app/results/describe';
import { compareWithBaseline } from '../../app/results/comparison';
import { suggestResultsDirectory } from '../../app/results/store';
import { viewerKindOf } from '../../app/results/viewers';
import { isUnderWay } from '../../profile/result';
import { readingWith } from '../kit/frontEnd';
import { confirm, offer, withProgress } from '../kit/notifications';
import { askText, pickOne } from '../kit/quickInput';
import { pickCluster, type Target } from '../kit/target';
import type { Uses } from '../services';
import { chooseResult } from './choice';
import { compareAnyway, compareResults, pin, showChanges } from './comparing';
import { downloadResult, openInNsight } from './download';
import { Heat } from './heat';
import { ResultPanel } from './resultPanel';
import { Sources } from './sources';

const MOST_NAME_CHARACTERS = 100;

type Deps = Uses<
  'clusters' | 'commands' | 'documents' | 'extensionUri' | 'frontEnd' | 'guis' | 'log' | 'panels' | 'results' | 'shown'
>;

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
  const sources = new Sources(deps);
  const heat = new Heat(deps.shown, sources);
  return vscode.Disposable.from(
    endListener,
    sources,
    heat,
    new ResultPanel(deps, sources),
    deps.commands.register({
      openResult: (target) => openResult(deps, target),
      compareResults: (target) => compareResults(deps, target),
      compareAnyway: () => compareAnyway(deps),
      pinBaseline: (target) => pin(deps, target, true),
      unpinBaseline: (target) => pin(deps, target, false),
      showChanges: () => showChanges(deps),
      openInVtune: (target) => openInVtune(deps, target),
      openInNsight: (target) => openInNsight(deps, target),
      downloadResult: (target) => downloadResult(deps, target),
      chooseResultsDirectory: (target) => chooseResultsDirectory(deps, target),
      deleteResult: (target) => askAndDelete(deps, target),
      nameResult: (target) => askAndRename(deps, target),
      showOutput: (target) => showOutput(deps, target),
      nextHotLine: () => heat.goToNext(1),
      previousHotLine: () => heat.goToNext(-1),
      clearHeat: () => deps.shown.setMarks(false),
    }),
  );
}

async function openResult({ clusters, results, shown }: Deps, target: Target): Promise<void> {
  const chosen = await chooseResult(clusters, target, 'Result to open');
  const result = chosen && (await results.withSummary(chosen.cluster, chosen.result));
  if (!result) return;
  const { cluster } = chosen;
  shown.show(
    cluster.name,
    await withProgress(cluster.name, 'reading the summary', (signal) =>
      compareWithBaseline(cluster.loginNode, result, readingWith(signal)),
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
  const opened = await guis.openResult(chosen.cluster, chosen.result, (pages) =>
    pickOne(pages, 'The node whose result to open'),
  );
  if (opened) await panels.show(opened.gui, undefined, opened.page);
}

async function askAndDelete({ clusters, results }: Deps, target: Target): Promise<void> {
  const chosen = await chooseResult(clusters, target, 'Result to delete', (result) => !isUnderWay(result));
  if (!chosen) return;
  const { cluster, result } = chosen;
  const detail = `${result.path}\n\nAll of it goes, and cannot be brought back.`;
  if (!(await confirm(`Delete this result on ${cluster.name}?`, detail, 'Delete'))) return;
  await withProgress(cluster.name, `deleting ${nameOf(result)}`, (signal) => results.delete(cluster, result, signal));
}

async function askAndRename({ clusters, results }: Deps, target: Target): Promise<void> {
  const chosen = await chooseResult(clusters, target, 'Result to name');
  if (!chosen) return;
  const { cluster, result } = chosen;
  const name = await askText({
    prompt: 'A name for this result, such as "before the fix". Leave it empty for none.',
    value: result.name ?? '',
    validateInput: (text) =>
      text.length > MOST_NAME_CHARACTERS ? `A name has at most ${MOST_NAME_CHARACTERS} characters.` : undefined,
  });
  if (name !== undefined)
    await withProgress(cluster.name, 'naming the result', (signal) => results.rename(cluster, result, name, signal));
}

async function showOutput({ clusters, documents }: Deps, target: Target): Promise<void> {
  const chosen = await chooseResult(
    clusters,
    target,
    'Result whose output to show',
    ({ record }) => record !== undefined,
  );
  if (!chosen) return;
  const { cluster, result } = chosen;
  const text = await withProgress(cluster.name, 'reading the output', (signal) =>
    readOutput(cluster.loginNode, result, signal),
  );
  await documents.show(`${result.name ?? nameOf(result)}.log`, text);
}

async function chooseResultsDirectory({ clusters }: Deps, target: Target): Promise<void> {
  const cluster = await pickCluster(clusters, target, 'Cluster whose results directory to choose');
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
