import * as vscode from 'vscode';
import { listHoldings } from '../holdings';
import { inform } from '../inform';
import { choose } from '../quickInput';
import { pickGui, pickOne, type Services, type Target } from './target';

/** What a click on the status bar offers. */
export async function showActions({ clusters, guis }: Services): Promise<void> {
  const items = listHoldings(clusters, guis).map((holding) => {
    const gui = guis.live.find(({ session }) => session === holding.session);
    const job = holding.allocation?.job ?? holding.session?.state.job ?? '';
    return { label: gui?.title ?? `Job ${job} on ${holding.cluster.name}`, description: holding.brief, holding, gui };
  });
  const item = await pickOne(items, 'GUI or job');
  if (!item) return;

  const { cluster, session, allocation, description } = item.holding;
  const phase = session?.state.phase;
  const isRunning = allocation?.state === 'running';
  const actions = [
    { label: '$(plug) Reconnect', command: 'reconnect', isOffered: phase === 'lost' },
    { label: '$(window) Open GUI', command: 'openGui', isOffered: phase === 'ready' || isRunning },
    { label: '$(link-external) Open in Browser', command: 'openInBrowser', isOffered: phase === 'ready' },
    { label: '$(terminal) Open Terminal on Node', command: 'openTerminal', isOffered: isRunning },
    { label: '$(pulse) Diagnose Connection', command: 'diagnoseConnection', isOffered: phase === 'lost' },
    { label: '$(output) Show Log', command: 'showLog', isOffered: true },
    { label: '$(debug-stop) Stop', command: 'stop', isOffered: true },
  ].filter(({ isOffered }) => isOffered);
  const action = await choose(actions, { placeHolder: `${cluster.name}: ${description}` });
  const target = { cluster, session, allocation, gui: item.gui };
  if (action) await vscode.commands.executeCommand(`remoteProfiler.${action.command}`, target);
}

export async function reconnect({ guis }: Services, target: Target): Promise<void> {
  const lost = guis.live.filter(({ session }) => session.state.phase === 'lost');
  if (lost.length === 0) inform('No tunnel is lost.');
  const gui = target.gui ?? (await pickGui(lost, 'Tunnel to reconnect'));
  if (gui) await guis.reconnect(gui);
}

export async function reloadGui({ guis }: Services): Promise<void> {
  (guis.active ?? (await pickGui(guis.live, 'GUI to reload')))?.reload();
}
