/** Why something failed, and what to do about it. */
export interface Explanation {
  readonly cause: string;
  readonly remedy: string;
}

/** Where it happened: a hop, a cluster, a node or a setting. */
export interface At {
  readonly place: string;
}

/** The other program's own words. */
export interface Said extends At {
  readonly words: string;
}

export const quoting = (sentence: string, words: string): string =>
  words === '' ? `${sentence}.` : `${sentence}:${words.includes('\n') ? '\n' : ' '}${words}`;
