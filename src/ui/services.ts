import type * as vscode from 'vscode';
import type { ClusterList } from '../app/clusters/clusterList';
import type { FrontEnd } from '../app/frontEnd';
import type { GuiList } from '../app/gui/guiList';
import type { LastRequests } from '../app/jobs/lastRequests';
import type { ClusterWatches } from '../app/jobs/watches';
import type { TaskRunner } from '../app/profiling/taskRunner';
import type { ResultList } from '../app/results/resultList';
import type { ShownResult } from '../app/results/shownResult';
import type { SavedState } from '../app/state';
import type { Stopper } from '../app/stop';
import type { WindowSyncs } from '../app/sync/windowSyncs';
import type { Logger } from '../base/environment';
import type { GuiPanels } from './gui/panels';
import type { Commands } from './kit/commands';
import type { Documents } from './kit/documents';

/** The objects that a window has one of, and that its features share. extension.ts makes them. */
export interface Services {
  readonly clusters: ClusterList;
  readonly commands: Commands;
  readonly documents: Documents;
  readonly extensionUri: vscode.Uri;
  readonly frontEnd: FrontEnd;
  readonly globalStorageUri: vscode.Uri;
  readonly guis: GuiList;
  readonly log: Logger;
  readonly panels: GuiPanels;
  readonly requests: LastRequests;
  readonly results: ResultList;
  readonly runner: TaskRunner;
  readonly shown: ShownResult;
  readonly state: SavedState;
  readonly stopper: Stopper;
  readonly syncs: WindowSyncs;
  readonly watches: ClusterWatches;
}

/** The services that one feature or file uses. */
export type Uses<Name extends keyof Services> = Pick<Services, Name>;
