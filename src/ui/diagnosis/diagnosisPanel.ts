import * as vscode from 'vscode';
import type { Cluster } from '../../clusters/cluster';
import type { JobRequest } from '../../clusters/inventory';
import { Diagnosis } from '../../workflows/diagnosis/diagnosis';
import { resourceUrl } from '../resourceUrl';
import { reach } from '../walkthrough';
import type { DiagnosisPage } from './messages';
import { ACTIONS, diagnosisHtml, pageFor } from './page';

/** Shows the window's latest diagnosis as it runs. Closing the panel ends it. */
export class DiagnosisPanel implements vscode.Disposable {
  latest: Diagnosis | undefined;
  private panel: vscode.WebviewPanel | undefined;
  private page: DiagnosisPage | undefined;
  private running: AbortController | undefined;

  constructor(private readonly extensionUri: vscode.Uri) {}

  async run(cluster: Cluster, inJob?: JobRequest): Promise<void> {
    const earlier = this.running;
    this.running = new AbortController();
    const { signal } = this.running;
    const diagnosis = new Diagnosis(cluster, signal, inJob);
    this.latest = diagnosis;
    earlier?.abort();

    const panel = (this.panel ??= this.createPanel());
    panel.title = `Diagnosis of ${cluster.name}`;
    panel.reveal();
    const show = (isDone: boolean): void => {
      if (!signal.aborted) void panel.webview.postMessage((this.page = pageFor(diagnosis, isDone)));
    };

    diagnosis.checks.onDidChange(() => show(false));
    try {
      await diagnosis.run();
      show(true);
      if (!diagnosis.hasFailed) reach('diagnose');
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private createPanel(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel('remoteProfiler.diagnosis', '', vscode.ViewColumn.Active, {
      enableCommandUris: Object.keys(ACTIONS),
      enableScripts: true,
      localResourceRoots: [this.extensionUri],
    });
    const { webview } = panel;
    webview.html = diagnosisHtml(webview.cspSource, (path) => resourceUrl(webview, this.extensionUri, path));
    // The page starts again whenever its tab is shown.
    webview.onDidReceiveMessage(() => this.page && webview.postMessage(this.page));
    panel.onDidDispose(() => {
      this.running?.abort();
      this.panel = undefined;
    });
    return panel;
  }
}
