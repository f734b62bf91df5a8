import { listScratch } from '../../clusters/scratch';
import { isUnderWay, nameOf } from '../../results/result';
import { deleteResult as remove, vtunePathOf } from '../../workflows/results/store';
import { vtuneOn } from '../../workflows/tools';
import { withProgress } from '../cancellation';
import { confirm } from '../prompter';
import { askText } from '../quickInput';
import { chooseResult, withSummary } from '../results/choice';
import { changeCluster } from '../settings';
import { pickCluster, type Services, type Target } from './target';

export async function openResult(services: Services, target: Target): Promise<void> {
  const chosen = await chooseResult(services, target, 'Result to open');
  const result = chosen && (await withSummary(services, chosen));
  if (result)
    await withProgress(chosen.cluster.name, 'reading the summary', (signal) =>
      services.views.show(chosen.cluster, result, undefined, signal),
    );
}

export async function compareResults(services: Services, target: Target): Promise<void> {
  const chosen = await chooseResult(services, target, 'Result to compare');
  if (!chosen) return;
  const { cluster } = chosen;
  const other = await chooseResult(
    services,
    { cluster },
    `Result to compare ${nameOf(chosen.result)} with`,
    ({ path }) => path !== chosen.result.path,
  );
  const first = other && (await withSummary(services, chosen));
  const second = first && (await withSummary(services, other));
  if (!second) return;
  const [earlier, later] = first.madeAt <= second.madeAt ? [first, second] : [second, first];
  await withProgress(cluster.name, 'reading the summaries', (signal) =>
    services.views.show(cluster, later, earlier, signal),
  );
}

export async function openInVtune(services: Services, target: Target): Promise<void> {
  const chosen = await chooseResult(services, target, 'Result to open in VTune', ({ tool }) => tool === 'vtune');
  if (!chosen) return;
  const { cluster, result } = chosen;
  const path = await vtunePathOf(cluster, result, cluster.connection.closed);
  // A viewer that is open on the login node saves reserving one.
  const viewer = services.guis.live.find((gui) => gui.cluster === cluster && 'onLoginNode' in gui.session.placement);
  await (await services.guis.open(cluster, viewer?.session.tool ?? vtuneOn(cluster)))?.show(undefined, path);
}

export async function deleteResult(services: Services, target: Target): Promise<void> {
  const chosen = await chooseResult(services, target, 'Result to delete', (result) => !isUnderWay(result));
  if (!chosen) return;
  const { cluster, result } = chosen;
  const detail = `${result.path}\n\nAll of it goes, and cannot be brought back.`;
  if (!(await confirm(`Delete this result on ${cluster.name}?`, detail, 'Delete'))) return;
  await withProgress(cluster.name, `deleting ${nameOf(result)}`, (signal) => remove(cluster, result, signal));
  services.results.changed(cluster);
}

export async function chooseResultsDirectory(services: Services, target: Target): Promise<void> {
  const cluster = await pickCluster(services, target, 'Cluster');
  if (!cluster) return;
  const scratch = await withProgress(cluster.name, 'looking for scratch space', async (signal) => {
    await cluster.connect(signal);
    return listScratch(cluster, signal);
  });
  const directory = await askText({
    prompt: `Where to keep new results on ${cluster.name}. Those that you have stay where they are, and are no longer listed.`,
    value: scratch[0] === undefined ? cluster.config.resultsDirectory : `${scratch[0].path}/results`,
    validateInput: (text) => (/^~?\//.test(text) ? undefined : 'Give a path that starts with / or ~/.'),
  });
  if (directory)
    await changeCluster(cluster.config, () => ({ resultsDirectory: directory, vtuneDataDirectory: directory }));
}

export function clearHeat({ views }: Services): void {
  views.heat.show([]);
}
