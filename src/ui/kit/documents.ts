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

  /** The ending of `path` picks the language. */
  open(path: string, text: string): Thenable<vscode.TextDocument> {
    const query = String(++this.count);
    this.texts.set(query, text);
    return vscode.workspace.openTextDocument(vscode.Uri.from({ scheme: SCHEME, path, query }));
  }

  async show(name: string, text: string): Promise<void> {
    await vscode.window.showTextDocument(await this.open(`/${name.replaceAll('/', '-')}`, text));
  }

  dispose(): void {
    this.registrations.dispose();
  }
}
