import { posix } from 'node:path';
import * as vscode from 'vscode';
import { Problem } from '../../base/problem';
import { isUnder } from '../../profile/ownCode';
import type { LocalFile } from '../../profile/source';

/** A file, with its depth below the workspace's folder that has it. */
export interface Located extends LocalFile {
  readonly uri: vscode.Uri;
}

export function locate(uri: vscode.Uri): Located {
  const folder = vscode.workspace.workspaceFolders?.find((each) => uri.path.startsWith(`${each.uri.path}/`));
  return { uri, path: uri.path, depth: folder && uri.path.slice(folder.uri.path.length + 1).split('/').length };
}

/** It compares the URIs as text, where Windows' drive letters are always in lower case. */
export const contains = (directory: vscode.Uri, uri: vscode.Uri): boolean =>
  isUnder(`${uri.toString()}/`, directory.toString());

/** The workspace's files that have the same name as `path`. */
export function findNamesakes(path: string): Thenable<Located[]> {
  const name = posix.basename(path).replace(/[[\]{}*?]/g, '?');
  return vscode.workspace.findFiles(`**/${name}`).then((uris) => uris.map(locate));
}

/** Undefined if there is no such file. */
export const openIfPresent = (uri: vscode.Uri): Thenable<vscode.TextDocument | undefined> =>
  vscode.workspace.openTextDocument(uri).then(undefined, () => undefined);

/** In a Remote-SSH or WSL window, the workspace's files are on another machine than the extension. */
export const isOnThisComputer = (folder: vscode.WorkspaceFolder | undefined): folder is vscode.WorkspaceFolder =>
  folder?.uri.scheme === 'file';

/** A file that is not saved would be profiled as it was before. */
export async function saveEditorsIn(folder: vscode.Uri): Promise<void> {
  for (const document of vscode.workspace.textDocuments) {
    if (!document.isDirty || !contains(folder, document.uri)) continue;
    // It also answers no if VS Code has saved the file meanwhile.
    if (!(await document.save()) && (document.isDirty as boolean))
      throw new Problem('sync-unreadable', { place: folder.fsPath, detail: `${document.fileName} could not be saved` });
  }
}
