import * as vscode from 'vscode';
import type { ClusterList } from '../../app/clusters/clusterList';
import type { GuiList } from '../../app/gui/guiList';
import { commandId } from '../kit/commandList';
import { listHoldings } from './holdings';

const CLOCK_TICK_MS = 30_000;

/** Shows the tunnels, and every job that is held, since those cost node hours. It is hidden while there is neither. */
export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem('tunnel', vscode.StatusBarAlignment.Left);
  private readonly listeners: vscode.Disposable;
  private clock: NodeJS.Timeout | undefined;

  constructor(
    private readonly clusters: ClusterList,
    private readonly guis: GuiList,
  ) {
    this.item.name = 'Remote Profiler Jobs';
    this.item.command = commandId('showActions');
    this.listeners = vscode.Disposable.from(clusters.onDidChange(this.render), guis.onDidChange(this.render));
  }

  dispose(): void {
    clearTimeout(this.clock);
    this.listeners.dispose();
    this.item.dispose();
  }

  private readonly render = (): void => {
    clearTimeout(this.clock);
    const holdings = listHoldings(this.clusters, this.guis);
    const [first, ...others] = holdings;
    if (!first) {
      this.item.hide();
      return;
    }

    const tooltip = holdings.map(({ cluster, description }) => `${cluster.name}: ${description}`).join('\n');
    this.item.text = `$(${first.icon}) ${first.cluster.name}: ${first.brief}${others.length > 0 ? ` (+${others.length})` : ''}`;
    this.item.tooltip = tooltip;
    this.item.accessibilityInformation = { label: `Remote Profiler. ${tooltip}` };
    this.item.backgroundColor =
      first.session?.state.phase === 'lost' ? new vscode.ThemeColor('statusBarItem.errorBackground') : undefined;
    this.item.show();
    this.clock = setTimeout(this.render, CLOCK_TICK_MS);
  };
}
