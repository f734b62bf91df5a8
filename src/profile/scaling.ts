// A study's speed-up and efficiency, and what keeps it from the ideal.
import { sumOf } from '../base/collections';
import { BLOCKED, keyOfCall, keyOfFunction, PREEMPTED, samplingTestFor, type Change } from './compare';
import { figuresOf } from './figures';
import { titleOf, titleOfCall } from './format';
import { middleOf, pointsOf, typicalTimeOf, wholeByTime, type Result } from './result';
import { titleOfPoint, type Position } from './series';
import { lineIn, listOf, type Summary } from './summary';
import { isChange, judge } from './verdict';

export interface Point {
  readonly parameters: Position['parameters'];
  /** The path of its median run or, failing that, of one that has a profile. */
  readonly result: string | undefined;
  readonly state: Result['state'] | 'skipped';
  /** These are known only for a point that has a whole run. Speed-up is against the first such point. */
  readonly wallSeconds?: number | undefined;
  readonly speedUp?: number | undefined;
  /** Where the variable's values are numbers, this is the ratio of this point's value to the first point's. */
  readonly idealSpeedUp?: number | undefined;
  readonly efficiency?: number | undefined;
}

/** A function or an MPI call that takes longer at the last point than it would if it scaled. */
export interface Bottleneck {
  readonly name: string;
  readonly source: Change['source'];
  /** At each point. Null where that has no profile. */
  readonly seconds: readonly (number | null)[];
  readonly lostSeconds: number;
}

export interface Study {
  readonly points: readonly Point[];
  /** The worst first. */
  readonly bottlenecks: readonly Bottleneck[];
}

type Row = Pick<Bottleneck, 'name' | 'source'> & { readonly seconds: number };

/** A row that loses less of the last point's time than this is not named. */
const LEAST_LOST_SHARE = 0.02;

/** The busiest thread's time in each row, by key. In a sum over all threads, a serial part would seem to scale. */
function rowsOf(summary: Summary): Map<string, Row> {
  const { tables, threads, ranks, mpiCalls, kernels, time } = summary;
  const [slowest] = threads;
  const functions =
    tables && slowest
      ? listOf(figuresOf(summary, { ranks: new Set([slowest.rank]), threads: new Set([slowest.thread]) }).functions())
      : summary.functions.map((row) => ({ ...row, seconds: row.max / Math.max(1, ranks[0]?.threads ?? 1) }));
  const rows = new Map<string, Row>();
  function add(key: string, row: Row): void {
    rows.set(key, { ...row, seconds: row.seconds + (rows.get(key)?.seconds ?? 0) });
  }
  for (const row of functions.filter(({ isWaiting }) => !isWaiting))
    add(keyOfFunction(row), {
      name: titleOf(row),
      source: lineIn(row) ?? row.name,
      seconds: row.seconds - row.mpiSeconds,
    });
  // The slowest rank hardly waits, so MPI's time is that of the mean rank.
  for (const call of mpiCalls)
    add(keyOfCall(call), { name: titleOfCall(call), source: lineIn(call), seconds: call.mean });
  for (const [name, activity] of [[BLOCKED, 'blocked'] as const, [PREEMPTED, 'preempted'] as const])
    add(name, { name, source: undefined, seconds: time?.activities[activity] ?? 0 });
  for (const { name, nanoseconds } of kernels)
    add(name, { name, source: name, seconds: nanoseconds / 1e9 / Math.max(1, ranks.length) });
  return rows;
}

function bottlenecksOf(points: readonly Point[], summaries: readonly (Summary | undefined)[]): Bottleneck[] {
  const measured = points.flatMap(({ idealSpeedUp: ideal }, index) => {
    const summary = summaries[index];
    return summary && ideal !== undefined ? { ideal, summary, index } : [];
  });
  const [least, most] = [0, -1].map((end) => measured.toSorted((a, b) => a.ideal - b.ideal).at(end));
  if (!least || !most || least === most) return [];

  const tables = summaries.map((summary) => summary && rowsOf(summary));
  const rows = [...(tables[most.index] ?? [])];
  const isNoise = samplingTestFor([most.summary]);
  const total = sumOf(rows, ([, { seconds }]) => seconds);
  return rows
    .flatMap(([key, { name, source, seconds }]) => {
      const ideal = ((tables[least.index]?.get(key)?.seconds ?? 0) * least.ideal) / most.ideal;
      const lostSeconds = seconds - ideal;
      if (
        lostSeconds < LEAST_LOST_SHARE * total ||
        isNoise(ideal, seconds) ||
        !isChange(judge([ideal + most.summary.tickSeconds], [seconds]))
      )
        return [];
      return {
        name,
        source,
        lostSeconds,
        seconds: tables.map((table) => (table ? (table.get(key)?.seconds ?? 0) : null)),
      };
    })
    .sort((a, b) => b.lostSeconds - a.lostSeconds);
}

/** `summaries` has the summary of each point's median run, by the run's path. */
export function studyOf(result: Result, summaries: ReadonlyMap<string, Summary>): Study {
  const { name = '', values = [] } = result.record?.vary ?? {};
  const hasIdeal = values.every((value) => Number(value) > 0);
  const trialsByPoint = pointsOf(result);
  const timed = values.map((value) => {
    const parameters = { [name]: value };
    const trials = trialsByPoint.get(titleOfPoint(parameters)) ?? [];
    const whole = wholeByTime(trials);
    const run = middleOf(whole) ?? trials.find(({ hasSummary }) => hasSummary);
    const state = (run ?? trials[0])?.state ?? ('skipped' as const);
    return { value, parameters, result: run?.path, state, wallSeconds: typicalTimeOf(whole) };
  });

  const first = timed.find(({ wallSeconds }) => wallSeconds !== undefined);
  const points = timed.map(({ value, ...point }): Point => {
    if (first?.wallSeconds === undefined || point.wallSeconds === undefined) return point;
    const speedUp = first.wallSeconds / point.wallSeconds;
    const idealSpeedUp = Number(value) / Number(first.value);
    return { ...point, speedUp, ...(hasIdeal && { idealSpeedUp, efficiency: speedUp / idealSpeedUp }) };
  });
  const profiles = points.map(({ result: path = '', wallSeconds }) =>
    wallSeconds === undefined ? undefined : summaries.get(path),
  );
  return { points, bottlenecks: bottlenecksOf(points, profiles) };
}
