import * as vscode from 'vscode';
import { ClusterList } from './app/clusters/clusterList';
import { GuiList } from './app/gui/guiList';
import { LastRequests } from './app/jobs/lastRequests';
import { ClusterWatches } from './app/jobs/watches';
import { TaskRunner } from './app/profiling/taskRunner';
import { ResultList } from './app/results/resultList';
import { ShownResult } from './app/results/shownResult';
import { SavedState, sharingAs } from './app/state';
import { Stopper } from './app/stop';
import { WindowSyncs } from './app/sync/windowSyncs';
import { fileStore } from './app/userFiles';
import * as agentsFeature from './ui/agents';
import * as clustersFeature from './ui/clusters';
import * as diagnosisFeature from './ui/diagnosis';
import * as guiFeature from './ui/gui';
import { GuiPanels } from './ui/gui/panels';
import * as jobsFeature from './ui/jobs';
import { Commands } from './ui/kit/commands';
import { Documents } from './ui/kit/documents';
import { editorFrontEnd, editorPrompter, editorSettings } from './ui/kit/frontEnd';
import * as profilingFeature from './ui/profiling';
import * as reserveFeature from './ui/reserve';
import * as resultsFeature from './ui/results';
import type { Services } from './ui/services';
import * as sharedSettingsFeature from './ui/sharedSettings';
import * as sidebarFeature from './ui/sidebar';
import * as statusBarFeature from './ui/statusBar';
import * as walkthroughFeature from './ui/walkthrough';

const FEATURES = [
  agentsFeature,
  clustersFeature,
  diagnosisFeature,
  guiFeature,
  jobsFeature,
  profilingFeature,
  reserveFeature,
  resultsFeature,
  sharedSettingsFeature,
  sidebarFeature,
  statusBarFeature,
  walkthroughFeature,
];

export function activate(context: vscode.ExtensionContext): void {
  const { extension, extensionUri, globalStorageUri, secrets } = context;
  const log = vscode.window.createOutputChannel('Remote Profiler', { log: true });
  const frontEnd = editorFrontEnd(log);
  const panels = new GuiPanels(extension);
  const documents = new Documents();

  const state = new SavedState(context.globalState, context.workspaceState);
  const environment = {
    log,
    prompter: editorPrompter,
    secrets,
    shared: fileStore(),
    sharing: sharingAs('window'),
    clientName: state.windowName(),
  };
  const clusters = new ClusterList(environment, editorSettings, state, frontEnd);
  const watches = new ClusterWatches(clusters, state);
  const requests = new LastRequests(state);
  const guis = new GuiList(frontEnd, panels, requests);
  const results = new ResultList(clusters, state, guis, frontEnd);
  const storage = (context.storageUri ?? globalStorageUri).fsPath;
  const shown = new ShownResult({ results, state, settings: editorSettings, storage, log });
  const stopper = new Stopper(guis, frontEnd);
  const syncs = new WindowSyncs(storage);
  const runner = new TaskRunner(guis, requests, results, syncs);
  const commands = new Commands(clusters, log);

  const services: Services = {
    clusters,
    commands,
    documents,
    extensionUri,
    frontEnd,
    globalStorageUri,
    guis,
    log,
    panels,
    requests,
    results,
    runner,
    shown,
    state,
    stopper,
    syncs,
    watches,
  };

  // They are disposed in this order, so the log is still there while the others close.
  context.subscriptions.push(
    commands.register({ showLog: () => log.show() }),
    ...FEATURES.map((feature) => feature.register(services)),
    watches,
    shown,
    results,
    documents,
    requests,
    guis,
    clusters,
    log,
  );
}
