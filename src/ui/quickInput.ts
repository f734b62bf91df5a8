import * as vscode from 'vscode';

/** People leave the window to fetch a one-time code, and a webview takes the focus back after the palette closes. */
const STAYS_OPEN = { ignoreFocusOut: true };

export function choose<T extends vscode.QuickPickItem>(
  items: readonly T[],
  options: vscode.QuickPickOptions,
): Thenable<T | undefined> {
  return vscode.window.showQuickPick(items, { ...options, ...STAYS_OPEN });
}

export function chooseSeveral<T extends vscode.QuickPickItem>(
  items: readonly T[],
  options: vscode.QuickPickOptions,
): Thenable<T[] | undefined> {
  return vscode.window.showQuickPick(items, { ...options, ...STAYS_OPEN, canPickMany: true });
}

export function askText(
  options: vscode.InputBoxOptions,
  token?: vscode.CancellationToken,
): Thenable<string | undefined> {
  return vscode.window.showInputBox({ ...options, ...STAYS_OPEN }, token);
}
