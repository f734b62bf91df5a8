import type { Cluster } from '../../clusters/cluster';
import { isUnderWay, nameOf, type Result } from '../../results/result';
import { assertCollected, summarise } from '../../workflows/results/collection';
import { findResult, listResults } from '../../workflows/results/store';
import { withProgress } from '../cancellation';
import { pickCluster, type Services, type Target } from '../commands/target';
import { inform } from '../inform';
import { confirm } from '../prompter';
import { askText, choose } from '../quickInput';
import { describeResult } from './resultRows';

export interface Chosen {
  readonly cluster: Cluster;
  readonly result: Result;
}

/** Connects, and asks which result unless the command was invoked on one. */
export async function chooseResult(
  services: Services,
  target: Target,
  placeHolder: string,
  isFit = (_result: Result): boolean => true,
): Promise<Chosen | undefined> {
  const cluster = await pickCluster(services, target, 'Cluster that has the result');
  if (!cluster) return undefined;
  const results = await withProgress(cluster.name, 'listing results', async (signal) => {
    await cluster.connect(signal);
    return target.result ? [] : listResults(cluster, signal);
  });
  const result = target.result ?? (await pickResult(cluster, results.filter(isFit), placeHolder));
  if (!result || isFit(result)) return result && { cluster, result };
  inform('That cannot be done with this result.');
  return undefined;
}

async function pickResult(
  cluster: Cluster,
  results: readonly Result[],
  placeHolder: string,
): Promise<Result | undefined> {
  const items = results.map((result) => ({ label: nameOf(result), description: describeResult(result), result }));
  const elsewhere = { label: '$(folder) A path on the cluster…', alwaysShow: true, result: undefined };
  const choice = await choose([...items, elsewhere], { placeHolder, matchOnDescription: true });
  if (choice !== elsewhere) return choice?.result;
  const path = await askText({
    prompt: `The path on ${cluster.name} of a VTune result, a perf.data or an Nsight report`,
  });
  return path ? withProgress(cluster.name, 'looking', (signal) => findResult(cluster, path.trim(), signal)) : undefined;
}

/** Undefined if the user would rather not spend a node on it. */
export async function withSummary(
  { guis, results }: Services,
  { cluster, result }: Chosen,
): Promise<Result | undefined> {
  if (result.hasSummary) return result;
  if (isUnderWay(result)) {
    inform('That result is still being collected.');
    return undefined;
  }
  await assertCollected(cluster, result, cluster.connection.closed);
  const placement = guis.usualPlacement(cluster, true);
  const reason = 'It has no summary yet, and making one is too heavy for a login node.';
  if (!('allocation' in placement) && !(await confirm('Reserve a node to summarise it?', reason, 'Reserve')))
    return undefined;
  return withProgress(cluster.name, `summarising ${nameOf(result)}`, (signal) => {
    const progress = { onStep: () => undefined, onOutput: () => undefined };
    const options = { placement, keepsJob: false, progress, stop: signal, detach: signal };
    return summarise(cluster, result, options).finally(() => results.changed(cluster));
  });
}
