import * as vscode from 'vscode';
import { isProblem, Problem } from '../../base/problem';
import { Allocation } from '../../clusters/allocation';
import type { Cluster } from '../../clusters/cluster';
import { DEVCLOUD } from '../../clusters/presets';
import { listAliases } from '../../clusters/hosts';
import type { Placement } from '../../clusters/placement';
import type { LiveAllocation } from '../../clusters/status';
import { runningTools, vtuneOn, vtuneViewerOn } from '../../workflows/tools';
import { withProgress } from '../cancellation';
import type { Gui } from '../gui';
import { confirm } from '../prompter';
import { pickCluster, pickGui, pickOne, placementOf, type Services, type Target } from './target';

export async function profileOnDevCloud(services: Services): Promise<void> {
  const { alias, name } = DEVCLOUD;
  if (!(await listAliases()).includes(alias)) throw new Problem('preset-not-configured', { place: name, alias });
  const cluster = await services.clusters.usePreset(alias);
  if (cluster) await profileOnCluster(services, { cluster });
}

export async function profileOnCluster(services: Services, target: Target): Promise<void> {
  await (await openVtune(services, target))?.show();
}

export async function openGui(services: Services, target: Target): Promise<void> {
  await (await findOrOpen(services, target))?.show();
}

export async function openInBrowser(services: Services, target: Target): Promise<void> {
  const gui = target.cluster ? undefined : services.guis.active;
  await (await findOrOpen(services, gui ? { gui } : target))?.show('systemBrowser');
}

export async function startAgain({ guis }: Services, { gui }: Target): Promise<void> {
  if (!gui) return;
  const { tool } = gui.session;
  await guis.open(gui.cluster, tool.needsRestart ? vtuneOn(gui.cluster) : tool, placementAgain(gui));
}

/** Undefined where one click's usual request should decide. */
function placementAgain({
  session: { cluster, tool, placement, state },
  hasNewerSettings,
}: Gui): Placement | undefined {
  // A tool that has crashed leaves its node to be used again.
  if (state.allocationName !== undefined && isProblem(state.problem, 'tool-exited'))
    return { resume: state.allocationName };
  if (tool.id === vtuneViewerOn(cluster).id) return { onLoginNode: true };

  const hasEnded = state.phase === 'ended' || isProblem(state.problem, 'job-ended');
  if ('allocation' in placement || 'resume' in placement) return hasEnded ? undefined : placement;
  const hasFailed = isProblem(state.problem, 'submit-refused', 'job-unrunnable', 'cancelled');
  return 'request' in placement && (hasNewerSettings || hasFailed) ? undefined : placement;
}

export async function resetPassphrase(services: Services, target: Target): Promise<void> {
  const cluster = await pickCluster(services, target, "Cluster on which to reset VTune's passphrase");
  const detail =
    'VTune restarts, on a newly reserved node if you hold none, and asks for a new passphrase. ' +
    'The old one stops working, also for servers that you start by hand.';
  if (!cluster || !(await confirm(`Reset VTune's passphrase on ${cluster.name}?`, detail, 'Reset'))) return;
  await (await services.guis.open(cluster, vtuneOn(cluster, true), placementOf(target)))?.show();
}

async function openVtune(services: Services, target: Target): Promise<Gui | undefined> {
  const cluster = await pickCluster(services, target, 'Cluster to profile on');
  return cluster && services.guis.open(cluster, vtuneOn(cluster), placementOf(target));
}

/** A GUI that is open already or, in an allocation that the user points at, VTune. It reserves nothing. */
async function findOrOpen(services: Services, target: Target): Promise<Gui | undefined> {
  const { allocation, cluster } = target;
  const candidates = services.guis.live.filter(
    (gui) =>
      (!target.gui || gui === target.gui) &&
      (!allocation || gui.session.state.allocationName === allocation.record.name),
  );
  if (candidates.length > 0) {
    const gui = await pickGui(candidates, 'GUI to open');
    // Opening it again mends a lost tunnel, and waits for nothing when it is still starting.
    return gui && services.guis.open(gui.cluster, { ...gui.session.tool, needsRestart: false });
  }
  if (allocation && cluster) return joinOrStart(services, cluster, allocation);

  void vscode.window
    .showInformationMessage('No GUI is open in this window.', 'Profile on Cluster…')
    .then((choice) => choice && vscode.commands.executeCommand('remoteProfiler.profileOnCluster'));
  return undefined;
}

/** A GUI that another window or laptop has started there, or else VTune. */
async function joinOrStart({ guis }: Services, cluster: Cluster, allocation: LiveAllocation): Promise<Gui | undefined> {
  const running = await withProgress(cluster.name, 'looking for running tools', async (signal) => {
    await cluster.connect(signal);
    return runningTools(new Allocation(cluster, allocation), signal);
  });
  const isLoginNode = allocation.record.scheduler !== cluster.scheduler.id;
  const tools = running.length > 0 ? running : [isLoginNode ? vtuneViewerOn(cluster) : vtuneOn(cluster)];
  const choice = await pickOne(
    tools.map((tool) => ({ label: tool.title, tool })),
    'GUI to open',
  );
  return choice && guis.open(cluster, choice.tool, { allocation });
}
