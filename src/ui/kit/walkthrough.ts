// The walkthrough's steps are declared in package.json, and their pictures are in media/walkthrough.
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';

const WALKTHROUGH = 'remote-profiler.remote-profiler#start';

/** VS Code waits up to 5 s for its experiment service before it registers a walkthrough. */
const REGISTRATION_MS = 6000;
const RETRY_MS = 50;

type Step = 'cluster' | 'diagnose' | 'profile' | 'heat' | 'verdict';

const reached = new Set<Step>();

/** Resolves with false if VS Code does not know the step yet. */
function setTick(step: Step, isTicked: boolean): Thenable<boolean> {
  const command = isTicked ? 'welcome.markStepComplete' : 'welcome.markStepIncomplete';
  return vscode.commands.executeCommand(command, `${WALKTHROUGH}#${step}`).then(
    () => true,
    () => false,
  );
}

/** Ticks a step once it has really succeeded. Running its command is not enough. */
export function completeStep(step: Step): void {
  if (reached.has(step)) return;
  reached.add(step);
  void vscode.commands.executeCommand('setContext', `remoteProfiler.reached.${step}`, true);
  // VS Code misses a context key that is set before the walkthrough is first opened.
  void setTick(step, true);
}

/**
 * VS Code starts to register the extensions' walkthroughs only when one is first needed. Its page does not wait for
 * that, and in a new profile shows VS Code's own walkthrough instead. So this waits until ours is known.
 */
export async function openWalkthrough(): Promise<void> {
  // No command tells whether it is known, but clearing a tick fails until it is. This tick is one that we can put back.
  const deadline = Date.now() + REGISTRATION_MS;
  while (!(await setTick('cluster', false)) && Date.now() < deadline) await delay(RETRY_MS);
  if (reached.has('cluster')) await setTick('cluster', true);
  await vscode.commands.executeCommand('workbench.action.openWalkthrough', WALKTHROUGH);
}
