import * as vscode from 'vscode';
import type { CommandName } from '../kit/commandList';
import { choose, pickOne } from '../kit/quickInput';
import { runCommand } from '../kit/target';
import type { Uses } from '../services';
import { listHoldings } from './holdings';
import { StatusBar } from './statusBar';

type Deps = Uses<'clusters' | 'commands' | 'guis'>;

export function register(deps: Deps): vscode.Disposable {
  return vscode.Disposable.from(
    new StatusBar(deps.clusters, deps.guis),
    deps.commands.register({
      showActions: () => showActions(deps),
    }),
  );
}

/** What a click on the status bar offers. */
async function showActions({ clusters, guis }: Deps): Promise<void> {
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
  const actions: { label: string; command: CommandName; isOffered: boolean }[] = [
    { label: '$(plug) Reconnect', command: 'reconnect', isOffered: phase === 'lost' },
    { label: '$(window) Open GUI', command: 'openGui', isOffered: phase === 'ready' || isRunning },
    { label: '$(link-external) Open in Browser', command: 'openInBrowser', isOffered: phase === 'ready' },
    { label: '$(terminal) Open Terminal on Node', command: 'openTerminal', isOffered: isRunning },
    { label: '$(pulse) Diagnose Connection', command: 'diagnoseConnection', isOffered: phase === 'lost' },
    { label: '$(output) Show Log', command: 'showLog', isOffered: true },
    { label: '$(debug-stop) Stop', command: 'stop', isOffered: true },
  ];
  const action = await choose(
    actions.filter(({ isOffered }) => isOffered),
    { placeHolder: `${cluster.name}: ${description}` },
  );
  const target = { cluster, session, allocation, gui: item.gui };
  if (action) await runCommand(action.command, target);
}
