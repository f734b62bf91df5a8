import * as vscode from 'vscode';
import type { Cluster } from '../../app/clusters/cluster';
import { nameOf } from '../../app/results/describe';
import type { Comparison } from '../../app/results/report';
import { readStacks } from '../../app/results/store';
import { toCsv } from '../../profile/export';
import { withProgress } from '../kit/notifications';
import { showProblem } from '../kit/problems';
import { runCommand } from '../kit/target';
import { createPanel, type Page } from '../kit/webview';
import { showFlameGraph } from './flameGraph';
import { Heat } from './heat';
import type { FromResultPage, ResultAction } from './messages';
import { pageFor } from './page';

const PAGE: Page = {
  styles: ['media/panel.css', 'media/result.css'],
  scripts: [{ path: 'dist/result.js' }],
  bodyClass: 'result',
};

interface Shown extends Comparison {
  readonly cluster: Cluster;
}

/** The window's result view, and the heat that goes with it. One panel serves, so that fifty runs leave one tab. */
export class ResultView implements vscode.Disposable {
  readonly heat = new Heat();
  private panel: vscode.WebviewPanel | undefined;
  private shown: Shown | undefined;

  constructor(private readonly extensionUri: vscode.Uri) {}

  show(cluster: Cluster, comparison: Comparison): void {
    this.shown = { ...comparison, cluster };
    this.heat.show(comparison.report.summary);
    this.panel ??= this.createPanel();
    // The focus stays in the editor, where the next edit is made.
    this.panel.reveal(undefined, true);
    this.post();
  }

  dispose(): void {
    this.panel?.dispose();
    this.heat.dispose();
  }

  private post(): void {
    if (this.shown) void this.panel?.webview.postMessage(pageFor(this.shown));
  }

  private createPanel(): vscode.WebviewPanel {
    const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const panel = createPanel(this.extensionUri, 'remoteProfiler.result', 'Profile', place, PAGE);
    panel.webview.onDidReceiveMessage((message: FromResultPage) => {
      const { shown } = this;
      if (shown)
        this.receive(message, shown).catch((error: unknown) => showProblem(error, shown.cluster.log, shown.cluster));
    });
    panel.onDidDispose(() => (this.panel = undefined));
    return panel;
  }

  private async receive(message: FromResultPage, shown: Shown): Promise<void> {
    if (message.type === 'started') this.post();
    else if (message.type === 'action') await this.act(message.action, shown);
    else {
      const hot = shown.report.summary.lines[message.index];
      const { One, Two } = vscode.ViewColumn;
      if (hot) await this.heat.reveal(hot, this.panel?.viewColumn === One ? Two : One);
    }
  }

  private async act(action: ResultAction, { cluster, report: { result, summary } }: Shown): Promise<void> {
    if (action === 'flameGraph') {
      const stacks = await withProgress(cluster.name, 'reading the stacks', (signal) =>
        readStacks(() => cluster.connect(signal), { result, summary }, signal),
      );
      showFlameGraph(nameOf(result), stacks, this.extensionUri, this.panel?.viewColumn);
    } else if (action === 'exportCsv') {
      const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
      const uri = await vscode.window.showSaveDialog({
        filters: { CSV: ['csv'] },
        ...(folder && { defaultUri: vscode.Uri.joinPath(folder, `${nameOf(result)}.csv`) }),
      });
      if (uri) await vscode.workspace.fs.writeFile(uri, Buffer.from(toCsv(summary)));
    } else {
      await runCommand(action, { cluster, result });
    }
  }
}
