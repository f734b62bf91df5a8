import * as vscode from 'vscode';

const SCHEME = 'remote-profiler';

/** Shows text in a read-only editor, which closes without asking to be saved. */
export class Documents implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private count = 0;
  private readonly registrations = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ query }) => this.texts.get(query),
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === SCHEME && this.texts.delete(uri.query)),
  );

  /** The ending of `name` picks the language. */
  async show(name: string, text: string): Promise<void> {
    const query = String(++this.count);
    this.texts.set(query, text);
    await vscode.window.showTextDocument(
      vscode.Uri.from({ scheme: SCHEME, path: `/${name.replaceAll('/', '-')}`, query }),
    );
  }

  dispose(): void {
    this.registrations.dispose();
  }
}
