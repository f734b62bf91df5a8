import * as vscode from 'vscode';
import { ClusterList } from './ui/clusterList';
import { registerCommands } from './ui/commands';
import { DiagnosisPanel } from './ui/diagnosis/diagnosisPanel';
import { Documents } from './ui/documents';
import { GuiList } from './ui/guiList';
import { JobNews } from './ui/jobNews';
import { LastRequests } from './ui/lastRequests';
import { registerRestorer } from './ui/panel/restore';
import { ProfileTasks } from './ui/profile/tasks';
import { editorPrompter } from './ui/prompter';
import { ResultList } from './ui/results/resultList';
import { ResultViews } from './ui/results/resultViews';
import { StatusBar } from './ui/statusBar';
import { ClusterTree } from './ui/tree/clusterTree';
import { windowName } from './ui/windowName';

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('Remote Profiler', { log: true });
  const environment = {
    log,
    prompter: editorPrompter,
    secrets: context.secrets,
    clientName: windowName(context.workspaceState),
  };
  const clusters = new ClusterList(environment, context.globalState);
  const requests = new LastRequests(context.globalState);
  const guis = new GuiList(context.extension, requests);
  const results = new ResultList(clusters, context.globalState);
  const views = new ResultViews(context.extensionUri);
  const tree = new ClusterTree(clusters, requests, results);
  const documents = new Documents();
  const diagnoses = new DiagnosisPanel(context.extensionUri);
  const tasks: ProfileTasks = new ProfileTasks(() => services, context.workspaceState);
  const services = { clusters, guis, tree, diagnoses, documents, requests, results, views, tasks, log };

  // Disposed in this order, so the log is still there while the others close.
  context.subscriptions.push(
    ...registerCommands(services),
    new StatusBar(clusters, guis),
    registerRestorer(clusters, guis),
    new JobNews(clusters, guis, tree),
    tasks,
    views,
    results,
    documents,
    diagnoses,
    tree,
    requests,
    guis,
    clusters,
    log,
  );
}
