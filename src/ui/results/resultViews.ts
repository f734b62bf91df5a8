import * as vscode from 'vscode';
import type { Cluster } from '../../clusters/cluster';
import { toCsv } from '../../results/export';
import { nameOf, predecessorOf, type Result } from '../../results/result';
import { flawOf } from '../../workflows/results/problems';
import { listResults, readSummary, readSummaryFile } from '../../workflows/results/store';
import { withProgress } from '../cancellation';
import { showProblem } from '../problems';
import { resourceUrl } from '../resourceUrl';
import { reach } from '../walkthrough';
import { showFlameGraph } from './flameGraph';
import { Heat } from './heat';
import type { FromResultPage, ResultAction } from './messages';
import { pageFor, type Loaded } from './page';

interface Shown extends Loaded {
  readonly cluster: Cluster;
  readonly baseline: Loaded | undefined;
}

/** The window's result view, and the heat that goes with it. One panel serves, so that fifty runs leave one tab. */
export class ResultViews implements vscode.Disposable {
  readonly heat = new Heat();
  private panel: vscode.WebviewPanel | undefined;
  private shown: Shown | undefined;

  constructor(private readonly extensionUri: vscode.Uri) {}

  /** Shows a result that has just been made, beside the run before. Resolves with whether it is whole and has samples. */
  async showNew(cluster: Cluster, result: Result, signal: AbortSignal): Promise<boolean> {
    if (result.hasSummary)
      await this.show(cluster, result, predecessorOf(result, await listResults(cluster, signal)), signal);
    const flaw = flawOf(result, result.hasSummary ? this.shown?.summary : undefined, cluster.name);
    if (flaw) showProblem(flaw, cluster.environment.log, cluster);
    else reach('profile');
    return !flaw;
  }

  async show(cluster: Cluster, result: Result, earlier: Result | undefined, signal: AbortSignal): Promise<void> {
    const load = async (each: Result): Promise<Loaded> => ({
      result: each,
      summary: await readSummary(cluster, each, signal),
    });
    const [loaded, baseline] = await Promise.all([load(result), earlier && load(earlier)]);
    this.shown = { ...loaded, cluster, baseline };
    this.heat.show(loaded.summary.lines);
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
    if (this.shown)
      void this.panel?.webview.postMessage(pageFor(this.shown.cluster.name, this.shown, this.shown.baseline));
  }

  private createPanel(): vscode.WebviewPanel {
    const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const panel = vscode.window.createWebviewPanel('remoteProfiler.result', 'Profile', place, {
      enableScripts: true,
      localResourceRoots: [this.extensionUri],
    });
    const { webview } = panel;
    const url = (path: string): string => resourceUrl(webview, this.extensionUri, path);
    panel.iconPath = vscode.Uri.joinPath(this.extensionUri, 'media', 'icon.png');
    webview.html = `<!doctype html>
<html lang="en">
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}">
  <link rel="stylesheet" href="${url('media/panel.css')}">
  <link rel="stylesheet" href="${url('media/result.css')}">
  <body class="result"><script src="${url('dist/result.js')}"></script></body>
</html>`;
    webview.onDidReceiveMessage((message: FromResultPage) => {
      const { shown } = this;
      if (shown)
        this.receive(message, shown).catch((error: unknown) =>
          showProblem(error, shown.cluster.environment.log, shown.cluster),
        );
    });
    panel.onDidDispose(() => (this.panel = undefined));
    return panel;
  }

  private async receive(message: FromResultPage, shown: Shown): Promise<void> {
    if (message.type === 'started') this.post();
    else if (message.type === 'action') await this.act(message.action, shown);
    else {
      const hot = shown.summary.lines[message.index];
      const { One, Two } = vscode.ViewColumn;
      if (hot) await this.heat.reveal(hot, this.panel?.viewColumn === One ? Two : One);
    }
  }

  private async act(action: ResultAction, { cluster, result, summary }: Shown): Promise<void> {
    if (action === 'flameGraph') {
      const stacks = await withProgress(cluster.name, 'reading the stacks', async (signal) => {
        await cluster.connect(signal);
        return readSummaryFile(cluster, result, 'stacks.tsv', signal);
      });
      showFlameGraph(nameOf(result), stacks, this.extensionUri, this.panel?.viewColumn);
    } else if (action === 'exportCsv') {
      const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
      const uri = await vscode.window.showSaveDialog({
        filters: { CSV: ['csv'] },
        ...(folder && { defaultUri: vscode.Uri.joinPath(folder, `${nameOf(result)}.csv`) }),
      });
      if (uri) await vscode.workspace.fs.writeFile(uri, Buffer.from(toCsv(summary)));
    } else {
      await vscode.commands.executeCommand(`remoteProfiler.${action}`, { cluster, result });
    }
  }
}
