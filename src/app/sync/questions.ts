import { counted, someOf } from '../../base/words';
import type { Choice, Conflict } from './plan';

/** A sync that would send more new files than either of these asks first. */
export const LARGE_SYNC = { megabytes: 50, files: 20_000 };

export interface ConflictQuestion {
  readonly path: string;
  /** A sentence that names the path, and says what has happened to it. */
  readonly text: string;
  /** How many conflicts are left, with this one. */
  readonly count: number;
  /** Undefined where there are no two texts to compare. */
  readonly readBoth: (() => Promise<{ here: string; there: string }>) | undefined;
}

export interface Answer {
  readonly choice: Choice;
  readonly isForAll: boolean;
}

/** What a sync needs of its front end. A question that gets no answer stops it with a problem. */
export interface SyncFrontEnd {
  settle(question: ConflictQuestion): Promise<Answer | undefined>;
  confirmLarge(question: string, detail: string): Promise<boolean>;
  /** A large upload calls it each second, and at its end. */
  onProgress(bytes: number, total: number): void;
}

export const UNATTENDED: SyncFrontEnd = {
  settle: () => Promise.resolve(undefined),
  confirmLarge: () => Promise.resolve(false),
  onProgress: () => undefined,
};

/** What a sync has done, and what it has not. */
export interface SyncReport {
  readonly sent: number;
  readonly deleted: number;
  readonly overwritten: readonly string[];
  readonly kept: readonly string[];
  readonly abandoned: readonly string[];
  readonly compiled: readonly string[];
  readonly emptySubmodules: readonly string[];
  readonly unnamable: readonly string[];
}

/** A name may hold anything, even what would drive a terminal. */
export const printable = (path: string): string => (/\p{Cc}/u.test(path) ? JSON.stringify(path) : path);

export function describeConflict({ path, reason }: Conflict, place: string): string {
  const what = {
    edited: `has been edited on ${place}`,
    deleted: `is deleted here, but has been edited on ${place}`,
    unknown: `is on ${place} already, and differs`,
    obstacle: `is another kind of thing on ${place}, such as a link where you have a directory`,
  };
  return `${printable(path)} ${what[reason]}`;
}

export const describeTransfer = (bytes: number, total: number): string =>
  `${(bytes / 1e6).toFixed(1)} of ${(total / 1e6).toFixed(1)} MB`;

export const describeProgress = (bytes: number, total: number): string => `${describeTransfer(bytes, total)} sent`;

/** Such as "2 files sent, 1 deleted". */
export function describeCounts({ sent, deleted }: SyncReport): string {
  if (sent === 0) return deleted === 0 ? 'No files to send' : `${counted(deleted, 'file')} deleted`;
  return `${counted(sent, 'file')} sent${deleted === 0 ? '' : `, ${deleted} deleted`}`;
}

/** A sentence for each way in which the cluster's copy is not simply the folder. */
export function notesOf(report: SyncReport, replacedDirectory: string): string[] {
  const notes: [readonly string[], string][] = [
    [report.overwritten, `Overwritten, with the cluster's version saved under ${replacedDirectory}`],
    [report.kept, 'Kept as on the cluster, where it differs from yours'],
    [report.abandoned, 'Deleted here but left on the cluster, since no sync has sent it'],
    [report.compiled, 'Not sent, since it was compiled on this computer'],
    [report.emptySubmodules, 'Not sent, since the submodule is not checked out here'],
    [report.unnamable, 'Not sent, since its name is not UTF-8'],
  ];
  return notes.flatMap(([paths, what]) => (paths.length === 0 ? [] : `${what}: ${someOf(paths.map(printable))}.`));
}
