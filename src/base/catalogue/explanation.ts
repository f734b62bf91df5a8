/** Why something failed, and what to do about it. */
export interface Explanation {
  readonly cause: string;
  readonly remedy: string;
  /** What a front end can offer to do, the most useful first. */
  readonly actions?: readonly ProblemAction[];
}

export type ProblemAction =
  | { readonly kind: 'editClusters' | 'addCluster' | 'reserve' | 'chooseResultsDirectory' | 'diagnose' }
  /** Opens the task that has failed, at the field to correct. It is offered only where a task was run. */
  | { readonly kind: 'editTask'; readonly field?: string | undefined }
  /** Opens a setting other than the list of clusters. */
  | { readonly kind: 'editSetting'; readonly id: string }
  /** A message to send to the site's administrator. */
  | { readonly kind: 'copyRequest'; readonly text: string }
  /** `remedy` is for a front end that offers this, in the place of the one that says how to do it by hand. */
  | { readonly kind: 'useScratch'; readonly remedy: string };

export const EDIT_CLUSTERS = { kind: 'editClusters' } as const;

export const editTask = (field?: string): ProblemAction => ({ kind: 'editTask', field });

/** For what only the site can change. `opening` is the remedy up to the word "this". */
export const askAdministrator = (text: string, opening = 'Send'): Omit<Explanation, 'cause'> => ({
  remedy: `${opening} this to your administrator: "${text}"`,
  actions: [{ kind: 'copyRequest', text }],
});

export const sysctlRequest = (place: string, tool: string, sysctl: string): string =>
  `To profile my own programs with ${tool} on ${place}, I need the sysctl ${sysctl}. Could you set it, or name a queue that has it?`;

/** Where it happened: a hop, a cluster, a node or a setting. */
export interface At {
  readonly place: string;
}

/** The other program's own words. */
export interface Said extends At {
  readonly detail: string;
}

export const quoting = (sentence: string, detail: string): string =>
  detail === '' ? `${sentence}.` : `${sentence}:${detail.includes('\n') ? '\n' : ' '}${detail}`;
