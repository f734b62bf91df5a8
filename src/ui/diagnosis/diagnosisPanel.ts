import * as vscode from 'vscode';
import type { Cluster } from '../../app/clusters/cluster';
import { Diagnosis } from '../../app/diagnosis/diagnosis';
import type { JobRequest } from '../../base/batch';
import { completeStep } from '../kit/walkthrough';
import { createPanel } from '../kit/webview';
import type { DiagnosisPage } from './messages';
import { DIAGNOSIS_PAGE, pageFor } from './page';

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

    const panel = (this.panel ??= this.create());
    panel.title = `Diagnosis of ${cluster.name}`;
    panel.reveal();
    const show = (isDone: boolean): void => {
      if (!signal.aborted) void panel.webview.postMessage((this.page = pageFor(diagnosis, isDone)));
    };

    diagnosis.checks.onDidChange(() => show(false));
    try {
      await diagnosis.run();
      show(true);
      if (!diagnosis.hasFailed) completeStep('diagnose');
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private create(): vscode.WebviewPanel {
    const panel = createPanel(
      this.extensionUri,
      'remoteProfiler.diagnosis',
      '',
      vscode.ViewColumn.Active,
      DIAGNOSIS_PAGE,
    );
    const { webview } = panel;
    // The page starts again whenever its tab is shown.
    webview.onDidReceiveMessage(() => this.page && webview.postMessage(this.page));
    panel.onDidDispose(() => {
      this.running?.abort();
      this.panel = undefined;
    });
    return panel;
  }
}
