import * as vscode from 'vscode';
import type { Cluster } from '../../app/clusters/cluster';
import { SshHosts } from '../../app/clusters/hosts';
import type { Gui } from '../../app/gui/gui';
import type { GuiList } from '../../app/gui/guiList';
import { toolsToOpenIn, vtuneOn, vtuneViewerOn } from '../../app/gui/tools';
import { describeJob } from '../../app/jobs/describe';
import { jobListOf, listAllocations } from '../../app/jobs/listing';
import { GUI_VIEW_TYPE } from '../kit/commandList';
import { confirm, inform, offer, withProgress } from '../kit/notifications';
import { choose, pickOne } from '../kit/quickInput';
import { pickCluster, placementOf, type Target } from '../kit/target';
import type { Uses } from '../services';
import type { PanelState } from './messages';
import { openWebTool } from './webTool';

type Deps = Uses<'clusters' | 'commands' | 'guis' | 'panels'>;

export function register(deps: Deps): vscode.Disposable {
  const { clusters, guis, panels } = deps;
  return vscode.Disposable.from(
    vscode.window.registerWebviewPanelSerializer(GUI_VIEW_TYPE, {
      deserializeWebviewPanel: (panel, state: Partial<PanelState> | undefined) => restore(deps, panel, state),
    }),
    deps.commands.register({
      profileOnDevCloud: () => profileOnDevCloud(deps),
      profileOnCluster: (target) => profileOnCluster(deps, target),
      resetPassphrase: (target) => resetPassphrase(deps, target),
      viewResults: (target) => viewResults(deps, target),
      useJob: (target) => useJob(deps, target),
      reconnect: (target) => reconnect(deps, target),
      openWebTool: async (target) => panels.show(await openWebTool(clusters, guis, target)),
      openGui: async (target) => panels.show(await findOrOpen(guis, target)),
      async openInBrowser(target) {
        const gui = target.cluster ? undefined : panels.activeGui;
        await panels.show(await findOrOpen(guis, gui ? { gui } : target), 'systemBrowser');
      },
      async reloadGui() {
        const gui = panels.activeGui ?? (await pickGui(guis.live, 'GUI to reload'));
        if (gui) panels.reload(gui);
      },
      startAgain: ({ gui }) => gui && guis.startAgain(gui),
    }),
  );
}

/** Brings a panel back after a reload. It joins what is still running, and reserves nothing. */
async function restore(
  { clusters, guis, panels }: Deps,
  panel: vscode.WebviewPanel,
  state: Partial<PanelState> | undefined,
): Promise<void> {
  const { format, cluster: name = '', tool = '', allocation } = state ?? {};
  const cluster = format === 1 ? clusters.named(name) : undefined;
  const gui = cluster && allocation ? await guis.restore(cluster, tool, allocation) : undefined;
  if (gui) panels.openPanel(gui, undefined, panel);
  else panel.dispose();
}

async function profileOnDevCloud(deps: Deps): Promise<void> {
  const alias = 'devcloud';
  (await SshHosts.read()).assertHasSite(alias);
  const cluster = await deps.clusters.usePreset(alias);
  if (cluster) await profileOnCluster(deps, { cluster });
}

async function profileOnCluster({ clusters, guis, panels }: Deps, target: Target): Promise<void> {
  const cluster = await pickCluster(clusters, target, 'Cluster to profile on');
  if (cluster) await panels.show(await guis.open(cluster, vtuneOn(cluster), placementOf(target)));
}

async function resetPassphrase({ clusters, guis, panels }: Deps, target: Target): Promise<void> {
  const cluster = await pickCluster(clusters, target, "Cluster on which to reset VTune's passphrase");
  const detail =
    'VTune restarts, on a newly reserved node if you hold none, and asks for a new passphrase. ' +
    'The old one stops working, also for servers that you start by hand.';
  if (!cluster || !(await confirm(`Reset VTune's passphrase on ${cluster.name}?`, detail, 'Reset'))) return;
  await panels.show(await guis.open(cluster, vtuneOn(cluster, true), placementOf(target)));
}

async function viewResults({ clusters, guis, panels }: Deps, target: Target): Promise<void> {
  const cluster = await pickCluster(clusters, target, 'Cluster on whose login node to view results');
  if (cluster) await panels.show(await guis.open(cluster, vtuneViewerOn(cluster), { onLoginNode: true }));
}

async function useJob({ clusters, guis, panels }: Deps, target: Target): Promise<void> {
  const cluster = await pickCluster(clusters, target, 'Cluster on which you have a job');
  const job = cluster && (target.job ?? (await pickOtherJob(cluster)));
  if (cluster && job) await panels.show(await guis.open(cluster, vtuneOn(cluster), { job }));
}

async function pickOtherJob(cluster: Cluster): Promise<string | undefined> {
  await withProgress(cluster.name, 'listing jobs', (signal) => listAllocations(cluster, signal));
  const choices = jobListOf(cluster).others.map((job) => ({
    label: job.fullId,
    description: job.name,
    detail: describeJob({ ...job, endsAt: undefined }),
  }));
  if (choices.length > 0)
    return (await choose(choices, { placeHolder: 'Job to profile in. Leaving it never cancels it.' }))?.label;
  inform(`You have no other job on ${cluster.name}.`);
  return undefined;
}

async function reconnect({ guis }: Deps, target: Target): Promise<void> {
  const lost = guis.live.filter(({ session }) => session.state.phase === 'lost');
  if (lost.length === 0) inform('No tunnel is lost.');
  const gui = target.gui ?? (await pickGui(lost, 'Tunnel to reconnect'));
  if (gui) await guis.reconnect(gui);
}

/** Finds a GUI that is open in this window. Failing that, it opens one in the target's allocation. It reserves nothing. */
async function findOrOpen(guis: GuiList, { cluster, allocation, gui: wanted }: Target): Promise<Gui | undefined> {
  const candidates = guis.live.filter(
    (gui) => (!wanted || gui === wanted) && (!allocation || gui.session.state.allocationName === allocation.name),
  );
  if (candidates.length > 0) {
    const gui = await pickGui(candidates, 'GUI to open');
    return gui && guis.reopen(gui);
  }
  if (cluster && allocation) {
    const tools = await withProgress(cluster.name, 'looking for running tools', (signal) =>
      toolsToOpenIn(cluster, allocation, signal),
    );
    const choice = await pickOne(
      tools.map((tool) => ({ label: tool.title, tool })),
      'GUI to open',
    );
    return choice && guis.open(cluster, choice.tool, { allocation });
  }
  offer('information', 'No GUI is open in this window.', { 'Profile on Cluster…': 'profileOnCluster' });
  return undefined;
}

async function pickGui(candidates: readonly Gui[], placeHolder: string): Promise<Gui | undefined> {
  const items = candidates.map((gui) => ({ label: gui.title, description: gui.session.state.node ?? '', gui }));
  return (await pickOne(items, placeHolder))?.gui;
}
