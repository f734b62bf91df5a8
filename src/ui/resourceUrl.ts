import * as vscode from 'vscode';

/** The URL by which a webview loads a file under `root`. */
export const resourceUrl = (webview: vscode.Webview, root: vscode.Uri, path: string): string =>
  webview.asWebviewUri(vscode.Uri.joinPath(root, path)).toString();
