import * as vscode from 'vscode';
import type { Cluster } from '../../app/clusters/cluster';
import { allocationsOf } from '../../app/jobs/listing';
import { settingId } from '../../app/settings';
import { isProblem } from '../../base/problem';
import { counted } from '../../base/words';
import { SIDEBAR_VIEW } from '../kit/commandList';
import { pickCluster, type Target } from '../kit/target';
import type { Uses } from '../services';
import { addCluster } from './addCluster';

type Deps = Uses<'clusters' | 'commands' | 'documents' | 'guis' | 'panels' | 'stopper' | 'watches'>;

export function register(deps: Deps): vscode.Disposable {
  return deps.commands.register({
    addCluster: () => addAndShow(deps),
    editClusters: (target) => editClusters(deps, target),
    removeCluster: (target) => removeCluster(deps, target),
    moveToScratch: (target) => moveToScratch(deps, target),
  });
}

/** The sidebar is the only place where a new cluster can be seen. */
async function addAndShow({ clusters, documents }: Deps): Promise<Cluster | undefined> {
  const cluster = await addCluster(clusters, documents);
  if (cluster) await vscode.commands.executeCommand(`${SIDEBAR_VIEW}.focus`, { preserveFocus: true });
  return cluster;
}

async function removeCluster({ clusters, watches, stopper, guis, panels }: Deps, target: Target): Promise<void> {
  if (clusters.all.length === 0) return;
  const cluster = await pickCluster(clusters, target, 'Cluster to remove');
  if (!cluster) return;

  const jobs = describeHeldJobs(cluster, watches.lastCount(cluster));
  const warning = jobs.length > 0 ? [...jobs, 'A job that is not stopped holds its node until it is idle.', ''] : [];
  const detail = [...warning, 'Its settings are deleted. Its results stay on the cluster.'].join('\n');
  const stopFirst = 'Stop and Remove';
  const answers = jobs.length > 0 ? [stopFirst, 'Remove Only'] : ['Remove'];
  const answer = await vscode.window.showWarningMessage(`Remove ${cluster.name}?`, { modal: true, detail }, ...answers);
  if (!answer || (answer === stopFirst && !(await stopper.stopAll(cluster)))) return;

  for (const gui of guis.live) if (gui.cluster === cluster) panels.close(gui);
  await clusters.remove(cluster);
}

/** If the cluster has not been connected in this window, only the number of jobs that it last had is known. */
function describeHeldJobs(cluster: Cluster, lastCount: number): string[] {
  if (!cluster.snapshot)
    return lastCount > 0 ? [`It had ${counted(lastCount, 'job')} when it was last connected.`] : [];
  return allocationsOf(cluster).map(({ job, state, node }) => `Job ${job} is ${state}${node ? ` on ${node}` : ''}.`);
}

async function editClusters({ clusters }: Deps, { cluster }: Target): Promise<void> {
  for (const each of cluster ? [cluster] : clusters.all) await clusters.makeEditable(each);
  const revealSetting = { key: settingId('clusters'), edit: clusters.all.length + clusters.mistakes.length === 0 };
  await vscode.commands.executeCommand('workbench.action.openSettingsJson', { revealSetting });
}

/** The button of a problem that has found a scratch directory. Resolves with whether the settings were changed. */
async function moveToScratch({ clusters, stopper }: Deps, { cluster, problem }: Target): Promise<boolean> {
  if (!cluster || !isProblem(problem, 'directory-unusable')) return false;
  const { replacements } = problem.facts;
  if (!(await stopper.prepareFor(cluster, replacements))) return false;
  await clusters.change(cluster, () => replacements);
  return true;
}
