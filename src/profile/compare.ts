// Compares two results row by row.
import { getOrAdd } from '../base/collections';
import { figuresOf } from './figures';
import { titleOf, titleOfCall } from './format';
import { lineIn, listOf, workOf, type FunctionTime, type MpiCall, type SourceLine, type Summary } from './summary';
import { isChange, judge, meanOf } from './verdict';

export interface Change {
  readonly name: string;
  /** Seconds, as the mean of each side's runs. */
  readonly before: number;
  readonly after: number;
  readonly isNoise: boolean;
  /** Its line or, where none is known, its function's name. Undefined for a row that only the earlier run has. */
  readonly source: SourceLine | string | undefined;
}

interface Row extends Pick<Change, 'name' | 'source'> {
  /** Rows with the same key are the same thing in two runs. */
  readonly key: string;
  readonly seconds: number;
}

export const BLOCKED = 'Sleep and I/O';
export const PREEMPTED = 'Waiting for a core';
/** A change of less than this share of the whole run counts as noise, even where it is certain. */
const LEAST_SHARE = 0.005;

/** A name has its parameters only in a run that has sampled an overload too, so the symbol is the safer key. */
export const keyOfFunction = (key: Pick<FunctionTime, 'name' | 'symbol' | 'module'>, isBySymbol = true): string =>
  titleOf(isBySymbol ? { name: key.symbol, module: key.module } : key);

export const keyOfCall = ({ name, text, line }: MpiCall): string => `${name} ${text === '' ? line : text}`;

/** Time in MPI is listed by call and not by function, since the functions inside MPI explain nothing. */
function rowsOf(summary: Summary, haveTables: boolean, hasCopies: boolean): Row[] {
  const { mpiCalls, ranks, kernels, copies, ranges, time } = summary;
  // A result without tables knows no inlined functions, so beside it the other's are left in their callers too.
  const costs = haveTables ? figuresOf(summary).costs : undefined;
  const functions = costs ? listOf(costs.owners()) : summary.functions;
  const named = (name: string, seconds: number, source?: string): Row => ({ key: name, name, seconds, source });
  const [slowest] = ranks;
  return [
    ...functions
      .filter(({ isWaiting, seconds, mpiSeconds }) => !isWaiting && seconds > mpiSeconds)
      .map((each) => ({
        key: keyOfFunction(each, haveTables),
        name: titleOf(each),
        seconds: each.seconds - each.mpiSeconds,
        source: lineIn(each) ?? each.name,
      })),
    ...mpiCalls.map((call) => ({
      key: keyOfCall(call),
      name: titleOfCall(call),
      seconds: call.seconds,
      source: lineIn(call),
    })),
    ...(slowest && ranks.length > 1 ? [named('Work on the slowest rank', workOf(slowest))] : []),
    ...(time?.blockedSeconds ? [named(BLOCKED, time.blockedSeconds)] : []),
    ...(time?.preemptedSeconds ? [named(PREEMPTED, time.preemptedSeconds)] : []),
    ...kernels.map(({ name, nanoseconds }) => named(name, nanoseconds / 1e9, name)),
    ...(hasCopies ? copies : []).map(({ name, nanoseconds }) => named(`${name} (copy)`, nanoseconds / 1e9)),
    ...ranges.map(({ name, nanoseconds }) => named(`${name} (range)`, nanoseconds / 1e9, name)),
  ];
}

const tickOf = (summaries: readonly Summary[]): number => Math.max(...summaries.map(({ tickSeconds }) => tickSeconds));

/** Tells whether two times, each the mean of so many runs, differ by too little to matter or for sampling to tell. */
export function samplingTestFor(summaries: readonly Summary[], runs = 1): (before: number, after: number) => boolean {
  const tick = tickOf(summaries);
  const least = LEAST_SHARE * Math.max(...summaries.map(({ seconds }) => seconds));
  return (before, after) =>
    Math.abs(after - before) <= Math.max(least, 3 * Math.sqrt((tick * (before + after)) / runs));
}

/**
 * Each side has the summaries of its runs. The largest change comes first, and noise last. Changes are in seconds,
 * since a fix raises the share of everything that it leaves alone.
 */
export function compare(before: readonly Summary[], after: readonly Summary[]): Change[] {
  const all = [...before, ...after];
  const haveTables = all.every(({ tables }) => tables !== undefined);
  // A summary with no trace has not looked for copies, which is not to say that there were none.
  const hasCopies = all.every(({ trace }) => trace !== undefined);
  const rows = new Map<string, Pick<Change, 'name' | 'source'> & { before: number[]; after: number[] }>();
  for (const [side, summaries] of [['after', after] as const, ['before', before] as const]) {
    for (const [run, summary] of summaries.entries()) {
      for (const { key, name, seconds, source } of rowsOf(summary, haveTables, hasCopies)) {
        const times = getOrAdd(rows, key, () => ({
          name,
          source: side === 'after' ? source : undefined,
          before: before.map(() => 0),
          after: after.map(() => 0),
        }))[side];
        times[run] = (times[run] ?? 0) + seconds;
      }
    }
  }
  const [tick, isSamplingError] = [tickOf(all), samplingTestFor(all, Math.min(before.length, after.length))];
  const aboveZero = (times: readonly number[]): number[] => times.map((seconds) => seconds + tick);
  const sizeOf = (change: Change): number => Math.abs(change.after - change.before);
  return [...rows.values()]
    .map((row) => {
      const means = { before: meanOf(row.before), after: meanOf(row.after) };
      const isNoise =
        isSamplingError(means.before, means.after) || !isChange(judge(aboveZero(row.before), aboveZero(row.after)));
      return { ...row, ...means, isNoise };
    })
    .sort((a, b) => Number(a.isNoise) - Number(b.isNoise) || sizeOf(b) - sizeOf(a));
}

/** The program's path, if it and the libraries of the user's that both runs have used are the same in both. */
export function sameBinaryIn(before: Summary, after: Summary): string | undefined {
  const [[path, checksum] = []] = after.binaries;
  const [earlier] = before.binaries.values();
  const hasChanged = [...after.binaries].some(([each, sum]) => (before.binaries.get(each) ?? sum) !== sum);
  return checksum === earlier && !hasChanged ? path : undefined;
}
