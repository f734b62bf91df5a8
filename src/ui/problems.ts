import * as vscode from 'vscode';
import type { Logger } from '../base/environment';
import { isConnectionProblem, isProblem, toProblem, type ProblemCode } from '../base/problem';
import type { Cluster } from '../clusters/cluster';
import { plain } from './plainText';

const MOVE_TO_SCRATCH = 'remoteProfiler.moveToScratch';

const FIXED_IN_SETTINGS: readonly ProblemCode[] = [
  'job-silent',
  'route-not-allowed',
  'scheduler-missing',
  'directory-missing',
  'directory-unusable',
  'settings-invalid',
  'setup-failed',
  'state-unwritable',
  'submit-refused',
  'tool-not-found',
];

/** Tells the user about a failure, with the commands that help. Being cancelled is not one. `retry` follows a button that mends it. */
export function showProblem(error: unknown, log: Logger, cluster?: Cluster, retry?: () => unknown): void {
  if (isProblem(error, 'cancelled')) return;
  const problem = toProblem(error, 'this computer');
  const { code, message, remedy } = problem;
  log.warn(`${message} Try: ${remedy} [${code}]`);
  if (!isProblem(error) && error instanceof Error) log.warn(error.stack ?? '');

  const scratch = isProblem(problem, 'directory-unusable') ? problem.facts.scratch : undefined;
  const actions = [
    ...(scratch === undefined ? [] : [{ title: 'Use Scratch', command: MOVE_TO_SCRATCH }]),
    ...(FIXED_IN_SETTINGS.includes(code) ? [{ title: 'Edit Clusters', command: 'remoteProfiler.editClusters' }] : []),
    ...(code === 'submit-refused' || code === 'job-unrunnable'
      ? [{ title: 'Reserve…', command: 'remoteProfiler.reserve' }]
      : []),
    ...(code === 'no-space' ? [{ title: 'Choose Directory…', command: 'remoteProfiler.chooseResultsDirectory' }] : []),
    ...(code.endsWith('-forbidden') ? [{ title: 'Copy the Request', command: 'remoteProfiler.copyText' }] : []),
    ...(code === 'preset-not-configured' ? [{ title: 'Add Cluster', command: 'remoteProfiler.addCluster' }] : []),
    ...(isConnectionProblem(problem) ? [{ title: 'Diagnose', command: 'remoteProfiler.diagnoseConnection' }] : []),
    { title: 'Show Log', command: 'remoteProfiler.showLog' },
  ];
  const text = `${message}${/[.!?]$/.test(message) ? '' : '.'} Try: ${scratch === undefined ? remedy : `Keep Remote Profiler's files in ${scratch}, which works on the node.`}`;
  void vscode.window.showErrorMessage(plain(text), ...actions).then(async (action) => {
    if (!action) return;
    const outcome = await vscode.commands.executeCommand(action.command, {
      cluster,
      problem,
      text: /"(.*)"/.exec(remedy)?.[1],
    });
    if (action.command === MOVE_TO_SCRATCH && outcome === true) retry?.();
  });
}
