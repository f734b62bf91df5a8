import * as vscode from 'vscode';
import { Problem } from '../../base/problem';
import { withoutLinks } from '../../base/text';
import type { CommandName } from './commandList';
import { runCommand, type Target } from './target';

/** Shows progress with a Cancel button. This is the one place where VS Code's token becomes a signal. */
export async function withProgress<T>(
  place: string,
  firstStep: string,
  work: (signal: AbortSignal, report: (step: string) => void) => Promise<T>,
): Promise<T> {
  const options = { location: vscode.ProgressLocation.Notification, title: withoutLinks(place), cancellable: true };
  return vscode.window.withProgress(options, (progress, token) => {
    const controller = new AbortController();
    let step = firstStep;
    const report = (next: string): void => {
      step = next;
      progress.report({ message: `${withoutLinks(step)}…` });
    };
    token.onCancellationRequested(() => {
      controller.abort(new Problem('cancelled', { place, step }));
    });
    report(firstStep);
    return work(controller.signal, report);
  });
}

/** A notification that needs no answer. */
export function inform(text: string): void {
  void vscode.window.showInformationMessage(withoutLinks(text));
}

export async function confirm(question: string, detail: string, yes: string): Promise<boolean> {
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, yes)) === yes;
}

/** A notification whose buttons, given by their titles, run commands on `target`. */
export function offer(
  level: 'information' | 'warning',
  text: string,
  buttons: Readonly<Record<string, CommandName>>,
  target?: Target,
): void {
  const show = level === 'warning' ? vscode.window.showWarningMessage : vscode.window.showInformationMessage;
  const items = Object.entries(buttons).map(([title, command]) => ({ title, command }));
  void show(withoutLinks(text), ...items).then((item) => item && runCommand(item.command, target));
}
