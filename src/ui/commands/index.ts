import * as vscode from 'vscode';
import { isProblem } from '../../base/problem';
import { showProblem } from '../problems';
import { reconnect, reloadGui, showActions } from './actions';
import { addCluster } from './addCluster';
import { keep, releaseWhenIdle, reserveFollowOn, showJobLog } from './allocation';
import { editClusters, moveToScratch, refresh, removeCluster } from './clusters';
import { copyDiagnosisReport, diagnoseAgain, diagnoseConnection, diagnoseInJob, diagnoseThisInJob } from './diagnose';
import { downloadResult, openInNsight } from './download';
import { filterNodes, profileOnNodes } from './nodes';
import { openGui, openInBrowser, profileOnCluster, profileOnDevCloud, resetPassphrase, startAgain } from './open';
import { attachNcu, profileAgain, profileProgram } from './profile';
import { reserve, useJob, viewResults } from './reserve';
import * as results from './results';
import { stop } from './stop';
import type { Services, Target } from './target';
import { openTerminal } from './terminal';
import { openWebTool } from './webTool';

type Handler = (services: Services, target: Target) => unknown;

const HANDLERS: Readonly<Record<string, Handler>> = {
  ...results,
  addCluster,
  attachNcu,
  copyDiagnosisReport,
  copyText: (_services, { text }) => vscode.env.clipboard.writeText(text ?? ''),
  diagnoseAgain,
  diagnoseConnection,
  diagnoseInJob,
  diagnoseThisInJob,
  downloadResult,
  editClusters,
  filterNodes,
  keep,
  moveToScratch,
  openGui,
  openInBrowser,
  openInNsight,
  openTerminal,
  openWebTool,
  profileAgain,
  profileOnCluster,
  profileOnDevCloud,
  profileOnKind: profileOnNodes,
  profileOnNode: profileOnNodes,
  profileProgram,
  reconnect,
  refresh,
  releaseWhenIdle,
  reloadGui,
  removeCluster,
  reserve,
  reserveFollowOn,
  resetPassphrase,
  showActions,
  showJobLog,
  showLog: ({ log }) => {
    log.show();
  },
  startAgain,
  stop,
  useJob,
  viewResults,
};

export function registerCommands(services: Services): vscode.Disposable[] {
  return Object.entries(HANDLERS).map(([name, handler]) =>
    vscode.commands.registerCommand(`remoteProfiler.${name}`, async (target?: Target | null) => {
      try {
        return await handler(services, target ?? {});
      } catch (error) {
        const cluster =
          target?.cluster ?? services.clusters.all.find((each) => isProblem(error) && each.name === error.place);
        showProblem(error, services.log, cluster, () =>
          vscode.commands.executeCommand(`remoteProfiler.${name}`, { ...target, cluster }),
        );
        return undefined;
      }
    }),
  );
}
