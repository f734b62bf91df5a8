import * as vscode from 'vscode';
import { isProblem } from '../../base/problem';
import { counted } from '../../clusters/describe';
import { liveAllocations } from '../../clusters/status';
import { listAllocations } from '../../workflows/allocations';
import { withProgress } from '../cancellation';
import { addClusterSetting, changeCluster, CLUSTERS_SETTING } from '../settings';
import { stopAll } from './stop';
import { pickCluster, type Services, type Target } from './target';

export async function removeCluster(services: Services, target: Target): Promise<void> {
  if (services.clusters.all.length === 0) return;
  const cluster = await pickCluster(services, target, 'Cluster to remove');
  if (!cluster) return;

  const { latest } = cluster.poller;
  const remembered = Object.keys(services.clusters.lastKnown(cluster)).length;
  const jobs = latest
    ? liveAllocations(latest).map((live) => `Job ${live.job} is ${live.state}${live.node ? ` on ${live.node}` : ''}.`)
    : [`It had ${counted(remembered, 'job')} when it was last connected.`].filter(() => remembered > 0);
  const warning = jobs.length > 0 ? [...jobs, 'A job that is not stopped holds its node until it is idle.', ''] : [];
  const detail = [...warning, 'Its settings are deleted. Its results stay on the cluster.'].join('\n');
  const stopFirst = 'Stop and Remove';
  const answers = jobs.length > 0 ? [stopFirst, 'Remove Only'] : ['Remove'];
  const answer = await vscode.window.showWarningMessage(`Remove ${cluster.name}?`, { modal: true, detail }, ...answers);
  if (!answer || (answer === stopFirst && !(await stopAll(services, cluster)))) return;

  for (const gui of services.guis.live) if (gui.cluster === cluster) gui.close();
  await services.clusters.remove(cluster);
}

export async function editClusters({ clusters }: Services, { cluster }: Target): Promise<void> {
  // A preset that is in use has no entry yet, and so nothing to edit.
  for (const { config } of cluster ? [cluster] : clusters.all) {
    if (clusters.isPreset(config.host)) await addClusterSetting(config.host);
  }
  const revealSetting = { key: CLUSTERS_SETTING, edit: clusters.all.length + clusters.mistakes.length === 0 };
  await vscode.commands.executeCommand('workbench.action.openSettingsJson', { revealSetting });
}

/** The button of a problem that has found a scratch directory. Resolves with whether the settings were changed. */
export async function moveToScratch(services: Services, { cluster, problem }: Target): Promise<boolean> {
  if (!cluster || !isProblem(problem, 'directory-unusable')) return false;
  const { replacements } = problem.facts;
  // Jobs are found through the state directory, so one that stayed behind would hold its node unseen.
  if ('stateDirectory' in replacements && !(await stopAll(services, cluster))) return false;
  await changeCluster(cluster.config, () => replacements);
  return true;
}

/** From the view's title it refreshes what is connected. Only a named cluster is logged in to. */
export async function refresh({ clusters, tree, results }: Services, target: Target): Promise<void> {
  const chosen = target.cluster ? [target.cluster] : clusters.all.filter(({ isConnected }) => isConnected);
  await Promise.all(
    chosen.map((cluster) => {
      tree.expire(cluster);
      results.changed(cluster);
      return withProgress(cluster.name, 'listing jobs', (signal) => listAllocations(cluster, signal));
    }),
  );
}
