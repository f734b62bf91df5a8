import * as vscode from 'vscode';

/** A webview takes the focus back a moment after the palette closes, which would dismiss whatever is asked next. */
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
