import * as vscode from 'vscode';
import { describeState } from '../../workflows/guiState';
import { inform } from '../inform';
import { choose } from '../quickInput';
import { pickGui, type Services, type Target } from './target';

/** What a click on the status bar offers. */
export async function showActions({ guis }: Services): Promise<void> {
  const gui = await pickGui(guis.live, 'Tunnel');
  if (!gui) return;

  const { state, tool } = gui.session;
  const actions = [
    { label: '$(plug) Reconnect', command: 'reconnect', isOffered: state.phase === 'lost' },
    { label: '$(window) Open GUI', command: 'openGui', isOffered: state.phase === 'ready' },
    { label: '$(link-external) Open in Browser', command: 'openInBrowser', isOffered: state.phase === 'ready' },
    { label: '$(pulse) Diagnose Connection', command: 'diagnoseConnection', isOffered: state.phase === 'lost' },
    { label: '$(output) Show Log', command: 'showLog', isOffered: true },
    { label: '$(debug-stop) Stop', command: 'stop', isOffered: true },
  ].filter(({ isOffered }) => isOffered);
  const action = await choose(actions, {
    placeHolder: `${gui.cluster.name}: ${describeState(state, tool.title)}`,
  });
  if (action) await vscode.commands.executeCommand(`remoteProfiler.${action.command}`, { cluster: gui.cluster, gui });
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
