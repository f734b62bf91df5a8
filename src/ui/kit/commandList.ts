// Every command. `npm run generate` writes the manifest's commands and menus, and the docs' table, from this.

export const SIDEBAR_VIEW = 'remoteProfiler.clusters';
export const GUI_VIEW_TYPE = 'remoteProfiler.gui';
export const RESULT_VIEW_TYPE = 'remoteProfiler.result';

/** The rows of the sidebar that have a menu. */
export type RowKind =
  | 'cluster'
  | 'allocation.kept'
  | 'allocation.unkept'
  | 'job'
  | 'queue'
  | 'nodes'
  | 'nodeKind'
  | 'node'
  | 'results'
  | 'result.web'
  | 'result.desktop'
  | 'result.plain';

interface CommandDeclaration {
  readonly title: string;
  /** The name of a codicon. */
  readonly icon?: string;
  /** For the docs, in Markdown. */
  readonly help: string;
  /** The rows that offer it, each with its menu groups. `allocation` and `result` stand for all kinds that start so. */
  readonly rows?: Partial<Record<RowKind | 'allocation' | 'result', readonly string[]>>;
  /** Its menu group in the sidebar's title bar. */
  readonly sidebarTitle?: string;
  /** Its menu group in the title bar of a GUI's panel. */
  readonly panelTitle?: string;
  /** It makes sense only on a row, and so is left out of the palette. */
  readonly needsRow?: true;
  readonly key?: string;
  /** A second key, which works while a terminal has the focus. A terminal passes on chords, and keys with Cmd. */
  readonly terminalKey?: { readonly key: string; readonly mac: string };
}

export const COMMANDS = {
  profileOnDevCloud: {
    title: 'Profile on DevCloud',
    help: 'Opens VTune through the ssh alias `devcloud`, on `nodes=1:gpu:ppn=2`. It writes no setting.',
  },
  profileOnCluster: {
    title: 'Profile on Cluster…',
    icon: 'play',
    help: "Opens VTune, with your last request or the cluster's. A live job for the same request is used again.",
    rows: { cluster: ['1_open@1'] },
  },
  reserve: {
    title: 'Reserve…',
    icon: 'add',
    help: "[Chooses what to reserve](reserving.md#reserve), from the cluster's queues, a preset or a pasted command.",
    rows: { cluster: ['1_open@3'], queue: ['inline', '1_open'] },
  },
  profileOnNode: {
    title: 'Profile on This Node',
    icon: 'play',
    help: 'Opens VTune on that node.',
    rows: { node: ['inline', '1_open'] },
    needsRow: true,
  },
  profileOnKind: {
    title: 'Profile on This Kind of Node',
    icon: 'play',
    help: 'Opens VTune on any node of that kind.',
    rows: { nodeKind: ['inline', '1_open'] },
    needsRow: true,
  },
  useJob: {
    title: 'Profile in My Own Job…',
    icon: 'play',
    help: 'Opens VTune in [a job that you have made](reserving.md#your-own-job).',
    rows: { cluster: ['1_open@4'], job: ['inline', '1_open'] },
  },
  viewResults: {
    title: 'View Results on the Login Node',
    icon: 'eye',
    help: 'Opens VTune there, able to show results but not to run programs. It reserves nothing.',
    rows: { cluster: ['1_open@5'] },
  },
  keep: {
    title: 'Keep Until Walltime',
    icon: 'pin',
    help: "Turns a job's idle release off.",
    rows: { 'allocation.unkept': ['inline@0', '2_manage@0'] },
    needsRow: true,
  },
  releaseWhenIdle: {
    title: 'Release When Idle',
    icon: 'pinned',
    help: "Turns a job's idle release on again.",
    rows: { 'allocation.kept': ['inline@0', '2_manage@0'] },
    needsRow: true,
  },
  reserveFollowOn: {
    title: 'Reserve a Follow-on',
    icon: 'add',
    help: 'Submits another job with the same request, which Profile finds once this one is over.',
    rows: { allocation: ['2_manage@0'] },
    needsRow: true,
  },
  filterNodes: {
    title: 'Filter Nodes…',
    icon: 'filter',
    help: 'Shows only the nodes with these words in their name, state, features, queues or note.',
    rows: { nodes: ['inline', '1_open'] },
  },
  showJobLog: {
    title: 'Show Job Log',
    icon: 'output',
    help: 'Shows the last lines of each tool in a job, also after it has ended.',
    rows: { allocation: ['2_manage@0'] },
    needsRow: true,
  },
  openWebTool: {
    title: 'Open Web Tool…',
    icon: 'globe',
    help: 'Opens [another web GUI](web-tools.md), in the same job.',
    rows: { cluster: ['inline@1', '1_open@2'], allocation: ['1_open@3'] },
  },
  openGui: {
    title: 'Open GUI',
    icon: 'window',
    help: 'Shows a GUI that is open. On a job in the sidebar, joins one that runs there, or starts VTune.',
    rows: { allocation: ['inline@1', '1_open@1'] },
  },
  openInBrowser: {
    title: 'Open in Browser',
    icon: 'link-external',
    help: "Shows a GUI that is open in the system's browser.",
    rows: { allocation: ['1_open@2'] },
    panelTitle: 'navigation@2',
  },
  reloadGui: {
    title: 'Reload GUI',
    icon: 'refresh',
    help: "Loads the panel's current page again.",
    panelTitle: 'navigation@1',
  },
  reconnect: { title: 'Reconnect', help: 'Mends a lost tunnel now, with prompts if the login needs them.' },
  stop: {
    title: 'Stop',
    icon: 'debug-stop',
    help: 'Frees the node. It asks first if a collection, another client, a second tool or a program in a terminal would end too.',
    rows: { allocation: ['inline@3', '2_manage@1'] },
    panelTitle: 'navigation@3',
  },
  resetPassphrase: {
    title: 'Reset VTune Passphrase…',
    help: 'Restarts VTune so that it asks for a new passphrase. Refused during a collection.',
    rows: { cluster: ['2_manage@1'] },
  },
  profileProgram: {
    title: 'Profile Program…',
    icon: 'flame',
    help: 'Saves and runs a [profiling task](profiling.md).',
    rows: { cluster: ['inline@0', '1_open@0'], results: ['inline'] },
  },
  profileAgain: {
    title: 'Profile Again',
    icon: 'debug-rerun',
    help: 'Runs the last task again, and compares.',
    key: 'ctrl+shift+f6',
    // On macOS, a chord with Cmd+K would take Clear from the terminal.
    terminalKey: { key: 'ctrl+k a', mac: 'ctrl+cmd+r' },
  },
  openResult: {
    title: 'Open Result…',
    icon: 'flame',
    help: 'Shows a result in [its view](result-view.md), and marks its hot lines.',
  },
  nameResult: {
    title: 'Name Result…',
    icon: 'edit',
    help: 'Gives a result a name of your own, which is kept with it on the cluster.',
    rows: { result: ['2_manage@0'] },
  },
  showOutput: {
    title: 'Show Program Output…',
    icon: 'output',
    help: 'Shows what the build, the tool and the program have printed in a collection.',
    rows: { result: ['1_open@3'] },
  },
  compareResults: {
    title: 'Compare Results…',
    icon: 'diff',
    help: 'Shows a result beside another.',
    rows: { result: ['inline@2', '1_open@2'] },
  },
  pinBaseline: {
    title: 'Pin as Baseline…',
    icon: 'pin',
    help: 'Makes a result the one that [later runs of its task are compared with](comparing.md#the-baseline).',
    rows: { result: ['2_manage@0'] },
  },
  unpinBaseline: {
    title: 'Unpin Baseline…',
    icon: 'pinned',
    help: 'Lets runs be compared with the run before again.',
  },
  showChanges: {
    title: 'What Did I Change?',
    icon: 'git-compare',
    help: "Shows [how the code of the open result differs](comparing.md#what-did-i-change) from its baseline's.",
  },
  openInVtune: {
    title: 'Open in VTune',
    icon: 'window',
    help: "Opens VTune's GUI at that result.",
    rows: { 'result.web': ['inline@1', '1_open@1'] },
  },
  downloadResult: {
    title: 'Download Result…',
    icon: 'cloud-download',
    help: 'Copies a result here, with resume and checksums.',
    rows: { result: ['2_manage@1'] },
  },
  deleteResult: {
    title: 'Delete Result…',
    icon: 'trash',
    help: 'Removes a result from the cluster, after asking.',
    rows: { result: ['2_manage@2'] },
  },
  chooseResultsDirectory: {
    title: 'Choose Results Directory…',
    icon: 'folder',
    help: 'Sets where new results go.',
    rows: { results: ['2_manage'] },
  },
  nextHotLine: {
    title: 'Go to Next Hot Line',
    help: 'Goes to the hottest line, or from a hot line to the next cooler one.',
  },
  previousHotLine: { title: 'Go to Previous Hot Line', help: 'Goes from a hot line to the next hotter one.' },
  clearHeat: { title: 'Clear Hot Lines', icon: 'clear-all', help: 'Removes the marks from the editor.' },
  openInNsight: {
    title: 'Download and Open in Nsight…',
    icon: 'link-external',
    help: 'Opens a report in your own [Nsight](nsight.md#collect).',
    rows: { 'result.desktop': ['inline@1', '1_open@1'] },
  },
  attachNcu: {
    title: 'Attach Nsight Compute…',
    help: 'Starts a program for your own Nsight Compute to [attach to](nsight.md#attach).',
    rows: { cluster: ['1_open@9'] },
  },
  openTerminal: {
    title: 'Open Terminal on Node',
    icon: 'terminal',
    help: "Your shell on a job's node, with the job's environment and set-up lines. It reserves nothing.",
    rows: { allocation: ['inline@2', '1_open@4'] },
  },
  diagnoseConnection: {
    title: 'Diagnose Connection',
    icon: 'pulse',
    help: '[Checks each link](connecting.md#diagnosis) from your computer to the node.',
    rows: { cluster: ['2_manage@0'] },
  },
  diagnoseInJob: {
    title: 'Diagnose in a Job…',
    help: 'Asks, and then [checks what only a compute node can tell](connecting.md#diagnosis-in-a-job).',
    rows: { cluster: ['2_manage@0'] },
  },
  addCluster: {
    title: 'Add Cluster',
    icon: 'add',
    help: 'Adds a host from your ssh config, or [makes the entry from an ssh command](connecting.md#with-no-ssh-config).',
    sidebarTitle: 'navigation@1',
  },
  editClusters: {
    title: 'Edit Clusters',
    icon: 'gear',
    help: 'Opens `remoteProfiler.clusters` in your settings.',
    rows: { cluster: ['2_manage@2'] },
    sidebarTitle: 'more@1',
  },
  removeCluster: {
    title: 'Remove Cluster',
    help: 'Deletes its settings, and offers to stop its jobs first. Results stay.',
    rows: { cluster: ['2_manage@3'] },
  },
  refresh: {
    title: 'Refresh',
    icon: 'refresh',
    help: 'Lists jobs and nodes again.',
    rows: { cluster: ['inline@2'] },
    sidebarTitle: 'navigation@2',
  },
  showLog: {
    title: 'Show Log',
    icon: 'output',
    help: 'Shows each step, and the exact submission command.',
    sidebarTitle: 'more@2',
  },
  openWalkthrough: {
    title: 'Open Walkthrough',
    help: 'Shows the steps from adding a cluster to your first verdict.',
    sidebarTitle: 'more@3',
  },
} satisfies Record<string, CommandDeclaration>;

/** The commands that only our own buttons run. The manifest does not list them. */
export const BUTTON_COMMANDS = [
  'compareAnyway',
  'copyDiagnosisReport',
  'diagnoseAgain',
  'diagnoseThisInJob',
  'moveToScratch',
  'openTutorial',
  'repeatShown',
  'showActions',
  'startAgain',
] as const;

export type CommandName = keyof typeof COMMANDS | (typeof BUTTON_COMMANDS)[number];

export const commandId = (name: CommandName): string => `remoteProfiler.${name}`;
