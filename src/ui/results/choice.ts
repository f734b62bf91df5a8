import type { Cluster } from '../../app/clusters/cluster';
import type { ClusterList } from '../../app/clusters/clusterList';
import { describeResult, nameOf } from '../../app/results/describe';
import { findResult, listResults } from '../../app/results/store';
import type { Result } from '../../profile/result';
import { inform, offer, withProgress } from '../kit/notifications';
import { askText, choose } from '../kit/quickInput';
import { pickCluster, type Target } from '../kit/target';

interface Chosen {
  readonly cluster: Cluster;
  readonly result: Result;
}

/** Connects, and asks which result unless the command was invoked on one. */
export async function chooseResult(
  clusters: ClusterList,
  target: Target,
  placeHolder: string,
  isSuitable = (_result: Result): boolean => true,
): Promise<Chosen | undefined> {
  const cluster = await pickCluster(clusters, target, 'Cluster that has the result');
  if (!cluster) return undefined;
  const results = await withProgress(cluster.name, 'listing results', async (signal) => {
    const loginNode = await cluster.connect(signal);
    return target.result ? [] : listResults(loginNode, signal);
  });
  const result = target.result ?? (await pickResult(cluster, results.filter(isSuitable), placeHolder));
  if (!result || isSuitable(result)) return result && { cluster, result };
  inform('That cannot be done with this result.');
  return undefined;
}

/** For a command that works on the shown result, when there is none. */
export function offerToOpenResult(): void {
  offer('information', 'No result is open.', { 'Open Result…': 'openResult', 'Profile Program…': 'profileProgram' });
}

async function pickResult(
  cluster: Cluster,
  results: readonly Result[],
  placeHolder: string,
): Promise<Result | undefined> {
  const items = results.map((result) => ({
    label: result.name ?? nameOf(result),
    description: describeResult(result),
    result,
  }));
  const elsewhere = { label: '$(folder) A path on the cluster…', alwaysShow: true, result: undefined };
  const choice = await choose([...items, elsewhere], { placeHolder, matchOnDescription: true });
  if (choice !== elsewhere) return choice?.result;
  const path = await askText({
    prompt: `The path on ${cluster.name} of a result, or of a report that you collected by hand`,
  });
  return path
    ? withProgress(cluster.name, 'looking for the result', (signal) =>
        findResult(cluster.loginNode, path.trim(), signal),
      )
    : undefined;
}
