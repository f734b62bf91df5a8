import * as vscode from 'vscode';
import type { Cluster } from '../../clusters/cluster';
import { parseClusterConfig } from '../../clusters/config';
import { listAliases } from '../../clusters/hosts';
import { listAllocations } from '../../workflows/allocations';
import { withProgress } from '../cancellation';
import { confirm } from '../prompter';
import { askText, choose } from '../quickInput';
import { addClusterSetting, CLUSTERS_SETTING } from '../settings';
import { pickCluster, type Services, type Target } from './target';

export async function addCluster({ clusters }: Services): Promise<Cluster | undefined> {
  const find = (host: string): Cluster | undefined => clusters.all.find(({ config }) => config.host === host);
  const aliases = (await listAliases()).filter((alias) => !find(alias));
  const other = { label: '$(edit) Another host…', alwaysShow: true };
  const picked = await choose([...aliases.map((label) => ({ label })), other], {
    title: 'Add Cluster',
    placeHolder: "Choose the cluster's login node from your ssh config",
  });
  const host = picked === other ? await askForHost() : picked?.label;
  if (!host) return undefined;

  if (!find(host)) await addClusterSetting(host);
  return find(host);
}

async function askForHost(): Promise<string | undefined> {
  const typed = await askText({
    title: 'Add Cluster',
    prompt: 'What you type after "ssh" to reach the login node',
    placeHolder: 'user@login.example.org',
    validateInput: (host) =>
      'field' in parseClusterConfig({ host }) ? 'Give a host name or alias, without options.' : undefined,
  });
  return typed?.trim();
}

export async function removeCluster(services: Services, target: Target): Promise<void> {
  if (services.clusters.all.length === 0) return;
  const cluster = await pickCluster(services, target, 'Cluster to remove');
  const detail = 'Its settings are deleted. Its jobs and results stay on the cluster.';
  if (!cluster || !(await confirm(`Remove ${cluster.name}?`, detail, 'Remove'))) return;
  for (const gui of services.guis.live) if (gui.cluster === cluster) gui.close();
  await services.clusters.remove(cluster);
}

export async function editClusters({ clusters }: Services, { cluster }: Target): Promise<void> {
  // A preset that is in use has no entry yet, and so nothing to edit.
  for (const { config } of cluster ? [cluster] : clusters.all) {
    if (clusters.isPreset(config.host)) await addClusterSetting(config.host);
  }
  const revealSetting = { key: CLUSTERS_SETTING, edit: clusters.all.length === 0 };
  await vscode.commands.executeCommand('workbench.action.openSettingsJson', { revealSetting });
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
