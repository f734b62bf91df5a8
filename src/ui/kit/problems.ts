import * as vscode from 'vscode';
import type { Cluster } from '../../app/clusters/cluster';
import type { ProblemAction } from '../../base/catalogue/explanation';
import type { Logger } from '../../base/environment';
import { describeProblem, isProblem, toProblem } from '../../base/problem';
import { withoutLinks } from '../../base/text';
import { runCommand } from './target';

const TITLES: Readonly<Record<ProblemAction['kind'], string>> = {
  useScratch: 'Use Scratch',
  editClusters: 'Edit Clusters',
  editTask: 'Edit Task',
  editSetting: 'Edit Setting',
  reserve: 'Reserve…',
  chooseResultsDirectory: 'Choose Directory…',
  copyRequest: 'Copy the Request',
  addCluster: 'Add Cluster',
  diagnose: 'Diagnose',
};

/** The command or task that has failed. */
interface Origin {
  /** Runs it again, after a button has removed the cause. */
  readonly retry?: () => unknown;
  readonly editTask?: (field: string | undefined) => unknown;
}

/** Tells the user about a failure, with the buttons that help. Being cancelled is not one. */
export function showProblem(error: unknown, log: Logger, cluster?: Cluster, { retry, editTask }: Origin = {}): void {
  if (isProblem(error, 'cancelled')) return;
  const problem = toProblem(error, 'this computer');
  const { message, remedy, actions } = problem;
  log.warn(describeProblem(problem));
  if (!isProblem(error) && error instanceof Error) log.warn(error.stack ?? '');

  async function act(action: ProblemAction): Promise<unknown> {
    switch (action.kind) {
      case 'copyRequest':
        return vscode.env.clipboard.writeText(action.text);
      case 'editTask':
        return editTask?.(action.field);
      case 'editSetting':
        return vscode.commands.executeCommand('workbench.action.openSettings', action.id);
      case 'useScratch':
        return (await runCommand('moveToScratch', { cluster, problem })) === true && retry?.();
      case 'diagnose':
        return runCommand('diagnoseConnection', { cluster });
      default:
        return runCommand(action.kind, { cluster });
    }
  }

  const offered = actions.filter(({ kind }) => kind !== 'editTask' || editTask);
  const buttons = [
    ...offered.map((action) => ({ title: TITLES[action.kind], act: () => act(action) })),
    { title: 'Show Log', act: () => runCommand('showLog') },
  ];
  const advice = actions.find((action) => action.kind === 'useScratch')?.remedy ?? remedy;
  const text = `${message}${/[.!?]$/.test(message) ? '' : '.'} Try: ${advice}`;
  void vscode.window.showErrorMessage(withoutLinks(text), ...buttons).then((button) => button?.act());
}
