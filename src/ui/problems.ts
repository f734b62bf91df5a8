import * as vscode from 'vscode';
import type { Logger } from '../base/environment';
import { isConnectionProblem, isProblem, toProblem, type ProblemCode } from '../base/problem';
import type { Cluster } from '../clusters/cluster';
import { plain } from './plainText';

const FIXED_IN_SETTINGS: readonly ProblemCode[] = [
  'job-silent',
  'route-not-allowed',
  'scheduler-missing',
  'directory-missing',
  'settings-invalid',
  'state-unwritable',
  'submit-refused',
  'tool-not-found',
];

/** Tells the user about a failure, with the commands that help. Being cancelled is not one. */
export function showProblem(error: unknown, log: Logger, cluster?: Cluster): void {
  if (isProblem(error, 'cancelled')) return;
  const problem = toProblem(error, 'this computer');
  const { code, message, remedy } = problem;
  log.warn(`${message} Try: ${remedy} [${code}]`);
  if (!isProblem(error) && error instanceof Error) log.warn(error.stack ?? '');

  const actions = [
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
  const text = `${message}${/[.!?]$/.test(message) ? '' : '.'} Try: ${remedy}`;
  void vscode.window
    .showErrorMessage(plain(text), ...actions)
    .then(
      (action) =>
        action && vscode.commands.executeCommand(action.command, { cluster, text: /"(.*)"/.exec(remedy)?.[1] }),
    );
}
