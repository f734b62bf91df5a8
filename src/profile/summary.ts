// What a result says. Seconds are CPU time, added up over all ranks, and shares run from 0 to 1.
import { sentence } from '../base/words';
import { describeRanks, describeStatus } from './ending';
import type { GpuSummary } from './gpu';
import type { Activity, Places } from './places';
import type { Spread } from './spread';
import type { LineText, Profile } from './tables';

export interface Cost extends Spread {
  readonly seconds: number;
  readonly share: number;
  /** With all that it calls. */
  readonly totalSeconds: number;
  readonly totalShare: number;
  /** By the name of each event that is no time. */
  readonly counts?: Readonly<Record<string, number>>;
}

/** Its seconds are the symbol's own, with what is inlined into it. */
export interface FunctionTime extends Cost {
  readonly name: string;
  /** As the binary has it. */
  readonly symbol: string;
  readonly module: string;
  /** Without what is inlined into it, and with where it is inlined itself. */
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
export interface LineTime extends Cost, LineText {
  readonly file: string;
  readonly line: number;
  /** The functions outside the user's code that it spends most in. */
  readonly spentIn: readonly { readonly name: string; readonly seconds: number; readonly share: number }[];
  readonly kernelSeconds: number;
  readonly waitingSeconds: number;
  /** Of a GPU's line, whose seconds are only the kernels' time shared out by these. Otherwise 0. */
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
  /** While no thread of a rank ran or could run. */
  readonly blockedSeconds: number;
  readonly preemptedSeconds: number;
  /** The mean rank's wall time. They add up to `wallSeconds`. */
  readonly activities: Readonly<Record<Activity, number>>;
}

export interface Finding {
  readonly kind: string;
  readonly text: string;
  readonly file?: string;
  readonly line?: number | undefined;
}

/** What is known of the time. Each list has its largest first, and ranks and threads go by the time in which they were not waiting. */
export interface Attribution {
  /** CPU time or, from a GPU tool, the kernels' time. */
  readonly seconds: number;
  readonly functions: readonly FunctionTime[];
  readonly lines: readonly LineTime[];
  readonly ranks: readonly RankTime[];
  readonly mpiCalls: readonly MpiCall[];
  readonly regions: readonly RegionTime[];
  readonly threads: readonly ThreadTime[];
  /** Shares are of the first. */
  readonly metrics: readonly { readonly name: string; readonly unit: string; readonly total: number }[];
  readonly findings: readonly Finding[];
  /** What is missing from it, and why. */
  readonly notes: readonly string[];
  readonly hasStacks: boolean;
  // Only a result that has tables has the rest.
  readonly time?: Time;
  /** The share of user-mode samples that have a line of the user's. */
  readonly ownShare?: number;
  readonly tables?: { readonly profile: Profile; readonly places: Places };
}

export interface Summary extends Attribution, GpuSummary {
  /** Those that the launcher started and the tool was to profile, and that have left no recording. */
  readonly missingRanks: readonly number[];
  /** Those whose tool was killed, so that their last samples are lost. */
  readonly cutRanks: readonly number[];
  /** Those whose program has ended with another status than 0. */
  readonly failedRanks: readonly { readonly rank: number; readonly status: number }[];
  /** A launcher that ran under the tool. */
  readonly launcher: string | undefined;
  /** The version of Nsight that its reports need. */
  readonly version: string | undefined;
  /** What the tool has complained of: a problem's code, and perhaps a detail. */
  readonly complaint: string | undefined;
}

export const workOf = ({ seconds, waitingSeconds }: Work): number => seconds - waitingSeconds;

export const isEmpty = ({ ranks, functions, seconds, kernels, ranges, calls }: Summary): boolean =>
  (ranks.length === 0 || (seconds === 0 && functions.length === 0)) &&
  kernels.length + ranges.length + calls.length === 0;

/** Sentences on the ranks that are missing, cut short or have failed. */
export function describeRankTrouble({ missingRanks, cutRanks, failedRanks }: Summary): string[] {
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
