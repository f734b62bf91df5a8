import * as vscode from 'vscode';
import { shareSettings } from '../../app/sharedSettings';
import { messageOf } from '../../base/problem';
import { editorSettings } from '../kit/frontEnd';
import { isOnThisComputer } from '../kit/workspaceFiles';
import type { Uses } from '../services';

type Deps = Uses<'clusters' | 'globalStorageUri' | 'log'>;

/** Keeps the command line's copy of the settings up to date. */
export function register({ clusters, globalStorageUri, log }: Deps): vscode.Disposable {
  let sharing = Promise.resolve();
  function share(): void {
    sharing = sharing
      .then(() =>
        shareSettings({
          // This path tells the installation from the user's other editors.
          editor: globalStorageUri.fsPath,
          settings: editorSettings,
          clusters: clusters.entries,
          folders: (vscode.workspace.workspaceFolders ?? []).filter(isOnThisComputer).map(({ uri }) => uri.fsPath),
          isTrusted: vscode.workspace.isTrusted,
        }),
      )
      .catch((error: unknown) => log.warn(`The command line has not been given your clusters. ${messageOf(error)}`));
  }

  // A known site joins the list with no change of the settings.
  const names = (): string => JSON.stringify(clusters.all.map(({ name }) => name));
  let sharedNames = names();
  share();
  return vscode.Disposable.from(
    clusters.onDidChange(() => {
      const current = names();
      if (current !== sharedNames) share();
      sharedNames = current;
    }),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration('remoteProfiler')) share();
    }),
    vscode.workspace.onDidChangeWorkspaceFolders(share),
    vscode.workspace.onDidGrantWorkspaceTrust(share),
  );
}
