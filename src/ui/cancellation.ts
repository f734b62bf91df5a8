import * as vscode from 'vscode';
import { Problem } from '../base/problem';
import { plain } from './plainText';

/** Shows progress with a Cancel button. This is the one place where VS Code's token becomes a signal. */
export async function withProgress<T>(
  place: string,
  firstStep: string,
  work: (signal: AbortSignal, report: (step: string) => void) => Promise<T>,
): Promise<T> {
  const options = { location: vscode.ProgressLocation.Notification, title: plain(place), cancellable: true };
  return vscode.window.withProgress(options, (progress, token) => {
    const controller = new AbortController();
    let step = firstStep;
    const report = (next: string): void => {
      step = next;
      progress.report({ message: `${plain(step)}…` });
    };
    token.onCancellationRequested(() => {
      controller.abort(new Problem('cancelled', { place, step }));
    });
    report(firstStep);
    return work(controller.signal, report);
  });
}
