import * as vscode from 'vscode';
import type { Cluster } from '../../app/clusters/cluster';
import type { Shown } from '../../app/results/shownResult';
import { findResult } from '../../app/results/store';
import { NO_FILTER } from '../../profile/view/model';
import { RESULT_VIEW_TYPE } from '../kit/commandList';
import { withProgress } from '../kit/notifications';
import { showProblem } from '../kit/problems';
import { runCommand } from '../kit/target';
import { createPanel, refillPanel, tabsOf, type Page } from '../kit/webview';
import type { Uses } from '../services';
import { exportResult } from './export';
import { headerFor } from './header';
import type { FromResultPage, ResultPage } from './messages';
import { clusterOf, type Sources } from './sources';

const PAGE: Page = { styles: ['dist/result.css'], scripts: [{ path: 'dist/result.js' }] };

type Deps = Uses<'clusters' | 'extensionUri' | 'log' | 'shown'>;

async function openPath(cluster: Cluster, path: string): Promise<void> {
  const result = await withProgress(cluster.name, 'looking for the result', async (signal) =>
    findResult(await cluster.connect(signal), path, signal),
  );
  await runCommand('openResult', { cluster, result });
}

/** The window's result view. It reuses one panel, so that fifty runs leave one tab. */
export class ResultPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  /** The editor that a link has opened, until the page has lost the focus to it. */
  private linkedEditor: Promise<vscode.TextEditor | undefined> | undefined;
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly deps: Deps,
    private readonly sources: Sources,
  ) {
    this.listeners = vscode.Disposable.from(
      deps.shown.onDidChange(() => this.post()),
      // The focus stays in the editor, where the next edit is made.
      deps.shown.onDidOpen(() => (this.panel ?? this.create()).reveal(undefined, true)),
      vscode.window.registerWebviewPanelSerializer(RESULT_VIEW_TYPE, {
        deserializeWebviewPanel: (panel) => this.restore(panel),
      }),
    );
  }

  /** The panel stays, so that VS Code restores it. */
  dispose(): void {
    this.listeners.dispose();
  }

  private post(): void {
    const { current } = this.deps.shown;
    if (!current) this.panel?.dispose();
    else if (this.panel) {
      const page: ResultPage = { header: headerFor(current), view: current.view.render(current.state) };
      void this.panel.webview.postMessage(page);
    }
  }

  private create(): vscode.WebviewPanel {
    // The new panel takes the place of a tab that has not been shown since a reload.
    const hidden = tabsOf(RESULT_VIEW_TYPE);
    const viewColumn = hidden[0]?.group.viewColumn ?? vscode.ViewColumn.Beside;
    const panel = createPanel(
      this.deps.extensionUri,
      RESULT_VIEW_TYPE,
      'Profile',
      { viewColumn, preserveFocus: true },
      PAGE,
    );
    void vscode.window.tabGroups.close(hidden, true);
    return this.adopt(panel);
  }

  private async restore(panel: vscode.WebviewPanel): Promise<void> {
    const { shown, extensionUri } = this.deps;
    await shown.restored;
    if (this.panel || !shown.current) panel.dispose();
    else this.adopt(refillPanel(panel, extensionUri, PAGE));
  }

  private adopt(panel: vscode.WebviewPanel): vscode.WebviewPanel {
    const { shown, clusters, log } = this.deps;
    panel.webview.onDidReceiveMessage((message: FromResultPage) => {
      const { current } = shown;
      if (current)
        this.receive(message, current).catch((error: unknown) =>
          showProblem(error, log, clusters.named(current.place)),
        );
    });
    panel.onDidDispose(() => {
      this.panel = undefined;
      // Without the panel, nothing would tell the user that the marks are filtered.
      shown.choose(NO_FILTER);
    });
    return (this.panel = panel);
  }

  private async receive(message: FromResultPage, current: Shown): Promise<void> {
    const { shown, clusters, extensionUri } = this.deps;
    if (message.type === 'started') this.post();
    else if (message.type === 'choose') shown.choose(message.choice);
    else if (message.type === 'blurred') await this.reactivateLinkedEditor();
    else if (message.type === 'follow') await (this.linkedEditor = this.sources.open(message.link));
    else if (message.type === 'open') await openPath(clusterOf(clusters, current), message.path);
    else if (message.action === 'export') await exportResult(current, extensionUri);
    else await runCommand(message.action, { cluster: clusterOf(clusters, current), result: current.report.result });
  }

  /**
   * VS Code polls a webview's focus, so it may hear of a click only after the link's editor has opened. It then takes
   * the panel for active while the cursor is in the source. The page's "blurred" always comes after that news.
   */
  private async reactivateLinkedEditor(): Promise<void> {
    // A link that has failed has been reported already.
    const opening = this.linkedEditor?.catch(() => undefined);
    this.linkedEditor = undefined;
    const editor = await opening;
    if (editor && this.panel?.active) await vscode.window.showTextDocument(editor.document, editor.viewColumn);
  }
}
