// What a result says. Seconds are CPU time, added up over all ranks, and shares run from 0 to 1.
import { sentence } from '../base/words';
import { describeRanks, describeStatus } from './ending';
import type { GpuSummary } from './gpu';
import type { GpuUse } from './gpuUse';
import type { Activity } from './places';
import type { PlacedProfile } from './selection';
import type { Spread } from './spread';
import type { LineText, Metric } from './tables';
import type { Trace } from './trace';

export interface SourceLine {
  readonly file: string;
  readonly line: number;
}

export interface MetricTotal extends Metric {
  readonly total: number;
}

export interface Callee {
  readonly name: string;
  readonly seconds: number;
  readonly share: number;
}

/** Rows in no order, each made only when it is asked for. */
export interface Rows<Row> {
  readonly length: number;
  readonly shareAt: (index: number) => number;
  readonly totalShareAt: (index: number) => number;
  /** The text that a search looks through, in lower case. */
  readonly searchTextAt: (index: number) => string;
  readonly make: (indexes: readonly number[]) => Row[];
}

export interface Cost extends Spread {
  readonly seconds: number;
  readonly share: number;
  /** With all that it calls. */
  readonly totalSeconds: number;
  readonly totalShare: number;
  /** The count of each event, such as cycles, by the event's name. */
  readonly counts?: Readonly<Record<string, number>>;
}

/** Its seconds are the symbol's own, with what is inlined into it. Its line is its hottest, or one that leads to it. */
export interface FunctionTime extends Cost, Partial<SourceLine> {
  readonly name: string;
  /** As the binary has it. */
  readonly symbol: string;
  readonly module: string;
  /** Its own code's time, wherever that is inlined, and without the functions that are inlined into it. */
  readonly selfSeconds: number;
  /** The part of its seconds that is inside a call to MPI. */
  readonly mpiSeconds: number;
  /** It has no symbol of its own. */
  readonly isInlined: boolean;
  /** Most of its time is spent waiting for other ranks or threads. */
  readonly isWaiting: boolean;
  readonly instructionsPerCycle?: number;
}

/** Its seconds are those whose innermost frame in the user's code is this line. */
export interface LineTime extends Cost, LineText, SourceLine {
  /** The functions outside the user's code that it spends most in. */
  readonly spentIn: readonly Callee[];
  readonly kernelSeconds: number;
  readonly waitingSeconds: number;
  /** 0 except on a GPU's line, whose seconds are the kernels' time shared out by these samples. */
  readonly stallSamples: number;
}

export interface MpiCall extends Spread {
  readonly name: string;
  readonly file?: string;
  readonly line?: number;
  readonly text?: string;
  readonly seconds: number;
  readonly share: number;
  readonly waitingSeconds: number;
}

/** An OpenMP region in one rank. */
export interface RegionTime {
  readonly name: string;
  readonly file?: string;
  readonly line?: number;
  readonly rank: number;
  readonly threads: number;
  readonly busiestSeconds: number;
  readonly meanSeconds: number;
  /** The wall time that an even share would save. */
  readonly lostSeconds: number;
}

export interface Work {
  readonly seconds: number;
  /** The part of its seconds that it has spent spinning for other ranks or threads. */
  readonly waitingSeconds: number;
}

export interface RankTime extends Work {
  readonly rank: number;
  /** 0 when it is not known. */
  readonly threads: number;
  readonly node?: string | undefined;
  readonly peakBytes?: number | undefined;
}

export interface ThreadTime extends Work {
  readonly rank: number;
  readonly thread: number;
  readonly blockedSeconds: number;
  readonly preemptedSeconds: number;
}

export interface Time {
  /** How long at least one rank has run. */
  readonly wallSeconds: number;
  readonly userSeconds: number;
  readonly systemSeconds: number;
  /** The time in which no thread of a rank ran or could run. */
  readonly blockedSeconds: number;
  readonly preemptedSeconds: number;
  /** The mean rank's wall time by activity. These add up to `wallSeconds`. */
  readonly activities: Readonly<Record<Activity, number>>;
}

export interface Finding {
  readonly kind: string;
  readonly text: string;
  readonly file?: string;
  readonly line?: number | undefined;
}

/** Where the time has gone. Each list has its largest first. Ranks and threads are sorted by their time without waiting. */
export interface Attribution {
  /** CPU time or, from a GPU tool, the kernels' time. */
  readonly seconds: number;
  /** These two are worked out when they are first read, which takes a while for a large profile. */
  readonly functions: readonly FunctionTime[];
  readonly lines: readonly LineTime[];
  readonly ranks: readonly RankTime[];
  readonly mpiCalls: readonly MpiCall[];
  readonly regions: readonly RegionTime[];
  readonly threads: readonly ThreadTime[];
  /** Shares are of the first. */
  readonly metrics: readonly MetricTotal[];
  readonly findings: readonly Finding[];
  /** What is missing from it, and why. */
  readonly notes: readonly string[];
  readonly hasStacks: boolean;
  /** The time that one sample stands for. */
  readonly tickSeconds: number;
  // Only a result that has tables has the rest.
  readonly time?: Time;
  /** The share of user-mode samples that have a line of the user's. */
  readonly ownShare?: number;
  readonly tables?: PlacedProfile;
}

export interface Summary extends Attribution, GpuSummary {
  /** Only nsys has these two. */
  readonly trace: Trace | undefined;
  readonly gpus: readonly GpuUse[];
  /** The ranks that should have been profiled, but have left no recording. */
  readonly missingRanks: readonly number[];
  /** The ranks whose tool was killed, so that their last samples are lost. */
  readonly cutRanks: readonly number[];
  /** The ranks whose program has ended with a status other than 0. */
  readonly failedRanks: readonly { readonly rank: number; readonly status: number }[];
  /** The checksum of each binary that is the user's, by its path. The program's comes first. */
  readonly binaries: ReadonlyMap<string, string>;
  /** A launcher that ran under the tool. */
  readonly launcher: string | undefined;
  /** The version of Nsight that its reports need. */
  readonly version: string | undefined;
  /** What the tool has complained of: a problem's code, and perhaps a detail. */
  readonly complaint: string | undefined;
}

export const workOf = ({ seconds, waitingSeconds }: Work): number => seconds - waitingSeconds;

/** The line of a row that has one. */
export function lineIn(row: { file?: string | undefined; line?: number | undefined } = {}): SourceLine | undefined {
  const { file, line } = row;
  return file === undefined || line === undefined ? undefined : { file, line };
}

export const slowestFirst = (a: Work, b: Work): number => workOf(b) - workOf(a);

/** The rows with a total of at least `leastShare`, the largest first. */
export function listOf<Row extends Cost>(rows: Rows<Row>, leastShare = 0): Row[] {
  const indexes: number[] = [];
  for (let index = 0; index < rows.length; index++) if (rows.totalShareAt(index) >= leastShare) indexes.push(index);
  return rows
    .make(indexes)
    .filter(({ totalShare, counts }) => totalShare > 0 || counts)
    .sort((a, b) => b.share - a.share || b.totalShare - a.totalShare);
}

export const hasLines = (summary: Summary): boolean => (summary.tables?.places.lines ?? summary.lines).length > 0;

export function isEmpty(summary: Summary): boolean {
  const { ranks, seconds, kernels, copies, apiCalls, ranges, calls } = summary;
  const hasSamples = ranks.length > 0 && (seconds > 0 || summary.functions.length > 0);
  return !hasSamples && [kernels, copies, apiCalls, ranges, calls].every(({ length }) => length === 0);
}

type RankTrouble = Pick<Summary, 'missingRanks' | 'cutRanks' | 'failedRanks'>;

/** Sentences on the ranks that are missing, cut short or have failed. */
export function describeRankTrouble({ missingRanks, cutRanks, failedRanks }: RankTrouble): string[] {
  const statuses = [...new Set(failedRanks.map(({ status }) => status))];
  const ranksWith = (wanted: number): number[] =>
    [...new Set(failedRanks.filter(({ status }) => status === wanted).map(({ rank }) => rank))].sort((a, b) => a - b);
  return [
    ...statuses.map((status) => sentence(`${describeRanks(ranksWith(status))} ${describeStatus(status)}.`)),
    ...(missingRanks.length > 0 ? [`No samples were kept of ${describeRanks(missingRanks)}.`] : []),
    ...(cutRanks.length > 0
      ? [`The last samples of ${describeRanks(cutRanks)} are missing, as the tool was killed.`]
      : []),
  ];
}
