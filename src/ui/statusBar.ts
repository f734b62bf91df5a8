import * as vscode from 'vscode';
import { formatTimeLeft } from '../base/duration';
import type { Disposable } from '../base/emitter';
import { describeState, type GuiState } from '../workflows/guiState';
import type { Gui } from './gui';
import type { GuiList } from './guiList';

const CLOCK_TICK_MS = 30_000;

/** The tunnel indicator. It is hidden while there is no tunnel. */
export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem('tunnel', vscode.StatusBarAlignment.Left);
  private readonly listener: Disposable;
  private clock: NodeJS.Timeout | undefined;

  constructor(private readonly guis: GuiList) {
    this.item.name = 'Remote Profiler Tunnel';
    this.item.command = 'remoteProfiler.showActions';
    this.listener = guis.onDidChange(this.render);
  }

  dispose(): void {
    clearTimeout(this.clock);
    this.listener.dispose();
    this.item.dispose();
  }

  private readonly render = (): void => {
    clearTimeout(this.clock);
    const { live } = this.guis;
    const [gui] = live.toSorted((a, b) => urgency(b) - urgency(a));
    if (!gui) {
      this.item.hide();
      return;
    }

    const { state } = gui.session;
    const [icon, words] = summarise(state);
    const tooltip = live.map(describe).join('\n');
    this.item.text = `$(${icon}) ${gui.cluster.name}: ${words}${live.length > 1 ? ` (+${live.length - 1})` : ''}`;
    this.item.tooltip = tooltip;
    this.item.accessibilityInformation = { label: `Remote Profiler. ${tooltip}` };
    this.item.backgroundColor =
      state.phase === 'lost' ? new vscode.ThemeColor('statusBarItem.errorBackground') : undefined;
    this.item.show();
    this.clock = setTimeout(this.render, CLOCK_TICK_MS);
  };
}

const urgency = ({ session: { state } }: Gui): number => (state.phase === 'lost' ? 2 : state.phase === 'ready' ? 0 : 1);

function summarise({ phase, node = '', endsAt, interruption }: GuiState): [icon: string, words: string] {
  if (interruption) return ['debug-disconnect', 'reconnecting'];
  switch (phase) {
    case 'ready':
      return ['pass', endsAt === undefined ? node : `${node} · ${formatTimeLeft(endsAt)}`];
    case 'lost':
      return ['debug-disconnect', 'tunnel lost'];
    case 'queued':
      return ['clock', 'queued'];
    default:
      return ['sync~spin', phase];
  }
}

function describe({ cluster, session: { state, tool } }: Gui): string {
  const health = state.phase === 'ready' ? ` The tunnel is healthy (job ${state.job ?? ''}).` : '';
  return `${cluster.name}: ${describeState(state, tool.title)}.${state.problem ? ` ${state.problem.message}` : health}`;
}
