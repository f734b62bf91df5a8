import { sentence } from '../base/text';
import { describeRanks, describeStatus } from './ending';
import { readGpuRows, type GpuSummary } from './gpu';

/** Seconds are CPU time, added up over all ranks. Shares run from 0 to 1. */
export interface FunctionTime {
  readonly name: string;
  readonly module: string;
  readonly seconds: number;
  readonly share: number;
  /** It belongs to MPI or OpenMP, where time is mostly spent waiting for others. */
  readonly isWaiting: boolean;
  /** Over the ranks. */
  readonly min: number;
  readonly mean: number;
  readonly max: number;
  readonly slowestRank: number;
}

export interface LineTime {
  readonly file: string;
  readonly line: number;
  readonly seconds: number;
  readonly share: number;
  /** What the line and its neighbours said then, with spaces evened out. Empty when that is not known. */
  readonly text: string;
  readonly before: string;
  readonly after: string;
  /** How many of the file's lines had that text, and how many of those came before it. */
  readonly occurrences: number;
  readonly ordinal: number;
  /** Of a GPU's line, whose seconds are only the kernels' time shared out by these. Otherwise 0. */
  readonly stallSamples: number;
}

export interface RankTime {
  readonly rank: number;
  readonly seconds: number;
  readonly waitingSeconds: number;
  /** 0 when it is not known. */
  readonly threads: number;
}

/** Functions and lines are hottest first. So are ranks, by the time in which they were not waiting. */
export interface Summary extends GpuSummary {
  /** CPU time or, from a GPU tool, the kernels' time. */
  readonly seconds: number;
  readonly functions: readonly FunctionTime[];
  readonly lines: readonly LineTime[];
  readonly ranks: readonly RankTime[];
  /** Those that the launcher started and the tool was to profile, and that have left no recording. */
  readonly missingRanks: readonly number[];
  /** Those whose tool was killed, so that their last samples are lost. */
  readonly cutRanks: readonly number[];
  /** Those whose program has ended with another status than 0. */
  readonly failedRanks: readonly { readonly rank: number; readonly status: number }[];
  /** A launcher that ran under the tool. */
  readonly launcher: string | undefined;
  readonly hasStacks: boolean;
  /** The version of Nsight that its reports need. */
  readonly version: string | undefined;
  /** What the tool has complained of: a problem's code, and perhaps a detail. */
  readonly flaw: string | undefined;
}

const SUMMARY_FORMAT = 1;

export const workOf = ({ seconds, waitingSeconds }: RankTime): number => seconds - waitingSeconds;

/** Undefined for a file that is cut short, or in a format that this version does not know. */
export function parseSummary(text: string): Summary | undefined {
  if (!text.startsWith(`format\t${SUMMARY_FORMAT}\n`) || !text.endsWith('\nEND\n')) return undefined;
  const rows = text.split('\n').map((line) => line.split('\t'));
  const rowsOf = (kind: string): string[][] => rows.filter(([first]) => first === kind);
  const number = (field: string | undefined): number => Number(field) || 0;

  const ranks = rowsOf('rank').map(([, rank, seconds, waiting, threads]) => ({
    rank: number(rank),
    seconds: number(seconds),
    waitingSeconds: number(waiting),
    threads: number(threads),
  }));
  const total = ranks.reduce((sum, { seconds }) => sum + seconds, 0);
  const timeOf = (field: string | undefined): { seconds: number; share: number } => ({
    seconds: number(field),
    share: total > 0 ? Math.min(1, number(field) / total) : 0,
  });

  const functions = rowsOf('function').map(([, seconds, min, max, slowest, isWaiting, module = '', name = '']) => ({
    name,
    module,
    ...timeOf(seconds),
    isWaiting: isWaiting === '1',
    min: number(min),
    mean: number(seconds) / Math.max(1, ranks.length),
    max: number(max),
    slowestRank: number(slowest),
  }));
  const lines = rowsOf('line').map(([, seconds, file = '', line, stalls, ordinal, occurrences, ...texts]) => {
    const [before = '', text = '', after = ''] = texts;
    return {
      ...{ file, line: number(line), ...timeOf(seconds), stallSamples: number(stalls) },
      ...{ text, before, after, ordinal: number(ordinal), occurrences: number(occurrences) },
    };
  });

  const ranksIn = (kind: string): number[] => rowsOf(kind).map(([, rank]) => number(rank));
  const ascending = (list: number[]): number[] => [...new Set(list)].sort((a, b) => a - b);
  const sampled = new Set(ranks.map(({ rank }) => rank));

  const hottestFirst = (a: { seconds: number }, b: { seconds: number }): number => b.seconds - a.seconds;
  return {
    seconds: total,
    functions: functions.sort(hottestFirst),
    lines: lines.sort(hottestFirst),
    ranks: ranks.sort((a, b) => workOf(b) - workOf(a)),
    missingRanks: ascending([...ranksIn('missing'), ...ranksIn('cut')].filter((rank) => !sampled.has(rank))),
    cutRanks: ascending(ranksIn('cut').filter((rank) => sampled.has(rank))),
    failedRanks: rowsOf('exit').map(([, rank, status]) => ({ rank: number(rank), status: number(status) })),
    launcher: rowsOf('launcher')[0]?.[1],
    hasStacks: rowsOf('stacks').length > 0,
    version: rowsOf('version')[0]?.[1],
    flaw: rowsOf('flaw')[0]?.slice(1).join(' '),
    ...readGpuRows(rowsOf),
  };
}

export const isEmpty = ({ seconds, kernels, ranges, calls }: Summary): boolean =>
  seconds === 0 && kernels.length + ranges.length + calls.length === 0;

/** What a line has cost, as it was measured. */
export const costOf = ({ seconds, stallSamples }: LineTime): string =>
  stallSamples > 0 ? `${stallSamples} stall samples` : formatSeconds(seconds);

/** The rank that the others wait for, if one does clearly more than its share. */
export function describeImbalance({ ranks }: Summary): string | undefined {
  const [slowest] = ranks;
  const mean = ranks.reduce((sum, rank) => sum + workOf(rank), 0) / ranks.length;
  if (!slowest || !(workOf(slowest) > 1.2 * mean)) return undefined;
  return `Rank ${slowest.rank} is the slowest: it works for ${formatSeconds(workOf(slowest))}, against a mean of ${formatSeconds(mean)}.`;
}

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

export const formatSeconds = (seconds: number): string => `${seconds.toFixed(Math.abs(seconds) < 10 ? 3 : 1)} s`;
export const formatShare = (share: number): string => `${(share * 100).toFixed(1)}%`;
