import * as vscode from 'vscode';
import { showProblem } from '../problems';
import { reconnect, reloadGui, showActions } from './actions';
import { keep, releaseWhenIdle, reserveFollowOn, showJobLog } from './allocation';
import { addCluster, editClusters, refresh, removeCluster } from './clusters';
import { copyDiagnosisReport, diagnoseAgain, diagnoseConnection } from './diagnose';
import { filterNodes, profileOnNodes } from './nodes';
import { openGui, openInBrowser, profileOnCluster, profileOnDevCloud, resetPassphrase, startAgain } from './open';
import { reserve, useJob, viewResults } from './reserve';
import { stop } from './stop';
import type { Services, Target } from './target';
import { openTerminal } from './terminal';
import { openWebTool } from './webTool';

type Handler = (services: Services, target: Target) => unknown;

const HANDLERS: Readonly<Record<string, Handler>> = {
  addCluster,
  copyDiagnosisReport,
  diagnoseAgain,
  diagnoseConnection,
  editClusters,
  filterNodes,
  keep,
  openGui,
  openInBrowser,
  openTerminal,
  openWebTool,
  profileOnCluster,
  profileOnDevCloud,
  profileOnKind: profileOnNodes,
  profileOnNode: profileOnNodes,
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
        showProblem(error, services.log, target?.cluster);
        return undefined;
      }
    }),
  );
}
