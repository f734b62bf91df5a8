import * as vscode from 'vscode';
import { onAbort } from '../../base/abort';
import { messageOf } from '../../base/problem';

/** A question must survive a loss of focus: people leave to fetch a one-time code, and a webview can take the focus. */
const STAYS_OPEN = { ignoreFocusOut: true };

export function choose<T extends vscode.QuickPickItem>(
  items: readonly T[],
  options: vscode.QuickPickOptions,
  token?: vscode.CancellationToken,
): Thenable<T | undefined> {
  return vscode.window.showQuickPick(items, { ...options, ...STAYS_OPEN }, token);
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

/** Takes a question away when `signal` aborts. */
export async function untilAborted<T>(
  signal: AbortSignal,
  ask: (token: vscode.CancellationToken) => PromiseLike<T>,
): Promise<T> {
  const cancellation = new vscode.CancellationTokenSource();
  const stopListening = onAbort(signal, () => cancellation.cancel());
  try {
    return await ask(cancellation.token);
  } finally {
    stopListening();
    cancellation.dispose();
  }
}

/** Skips the question when there is only one answer. */
export async function pickOne<T extends vscode.QuickPickItem>(
  items: readonly T[],
  placeHolder: string,
): Promise<T | undefined> {
  return items.length <= 1 ? items[0] : choose(items, { placeHolder });
}

/** Asks for a text, and resolves with what `read` makes of it. While `read` throws, its error is shown in the box. */
export async function askAndRead<T>(
  options: vscode.InputBoxOptions,
  read: (text: string) => T,
): Promise<T | undefined> {
  const text = await askText({
    ...options,
    validateInput(typed) {
      try {
        read(typed);
        return undefined;
      } catch (error) {
        return messageOf(error);
      }
    },
  });
  return text === undefined ? undefined : read(text);
}
