import * as vscode from 'vscode';

/** The context keys on which the walkthrough's steps tick, so that running a command is not enough. */
type Milestone = 'hasCluster' | 'hasDiagnosed' | 'hasProfiled' | 'hasSeenHeat';

export function reach(milestone: Milestone): void {
  void vscode.commands.executeCommand('setContext', `remoteProfiler.${milestone}`, true);
}
