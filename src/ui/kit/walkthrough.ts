import * as vscode from 'vscode';

const WALKTHROUGH = 'remote-profiler.remote-profiler#start';

type Step = 'cluster' | 'diagnose' | 'profile' | 'heat';

const reached = new Set<Step>();

/** Ticks a step of the walkthrough, on real success: running its command is not enough. */
export function completeStep(step: Step): void {
  if (reached.has(step)) return;
  reached.add(step);
  void vscode.commands.executeCommand('setContext', `remoteProfiler.reached.${step}`, true);
  // VS Code misses a context key that is set before the walkthrough is first opened.
  vscode.commands.executeCommand('welcome.markStepComplete', `${WALKTHROUGH}#${step}`).then(undefined, () => undefined);
}
