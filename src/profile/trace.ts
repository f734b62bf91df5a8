// What nsys has traced along a run. Times are in seconds from the first rank's start.
import { getOrAdd, largest, sumOf } from '../base/collections';
import { numberIn } from './readTables';

/** One event, or several short ones under the name of the longest. */
export interface TraceSpan {
  readonly start: number;
  readonly end: number;
  /** The time of its events, without the gaps between them. */
  readonly seconds: number;
  readonly count: number;
  readonly name: string;
  /** Its events have more than one name. */
  readonly isMixed: boolean;
}

/** A `busy` lane has a GPU's kernels and copies together. */
const LANE_KINDS = ['busy', 'kernels', 'copies', 'ranges'] as const;
export type LaneKind = (typeof LANE_KINDS)[number];

export interface TraceLane {
  readonly kind: LaneKind;
  /** A GPU's number or, for ranges, the thread's among those that have any, from 0. */
  readonly place: number;
  /** How deeply its ranges are nested. */
  readonly depth: number;
  /** In order. No two overlap. */
  readonly spans: TraceSpan[];
}

/** One report. A rank that reaches the mark again has another. */
export interface TracedRun {
  readonly rank: number;
  readonly start: number;
  readonly end: number;
  readonly lanes: readonly TraceLane[];
}

export interface Trace {
  readonly seconds: number;
  /** By rank. */
  readonly runs: readonly TracedRun[];
}

export type Period = readonly [from: number, to: number];

const NANOSECOND = 1e-9;
const MICROSECOND = 1e-6;

/** Undefined for a summary that has no trace. A `lane` row belongs to the `trace` before it, and a `span` to its `lane`. */
export function readTrace(rows: readonly string[][]): Trace | undefined {
  const origin = numberIn(
    largest(
      rows.filter(([kind, , began]) => kind === 'trace' && numberIn(began) > 0),
      ([, , began]) => -numberIn(began),
    )?.[2],
  );
  const labels: string[] = [];
  const runs: (TracedRun & { lanes: TraceLane[] })[] = [];
  const threads = new Map<string | undefined, number>();

  for (const [kind, ...fields] of rows) {
    const run = runs.at(-1);
    if (kind === 'label') labels.push(fields[0] ?? '');
    else if (kind === 'trace') {
      const [rank = 0, began = 0, length = 0] = fields.map(numberIn);
      // Some reports do not say when they began.
      const start = Math.max(0, began - origin) * MICROSECOND;
      runs.push({ rank, start, end: start + length * NANOSECOND, lanes: [] });
      threads.clear();
    } else if (kind === 'lane') {
      const [name, id, depth] = fields;
      const place = name === 'ranges' ? getOrAdd(threads, id, () => threads.size) : numberIn(id);
      const known = LANE_KINDS.find((each) => each === name) ?? 'ranges';
      run?.lanes.push({ kind: known, place, depth: numberIn(depth), spans: [] });
    } else if (kind === 'span' && run) {
      const [from = 0, length = 0, busy = 0, count = 0, isMixed, label = 0] = fields.map(numberIn);
      run.lanes.at(-1)?.spans.push({
        start: run.start + from * NANOSECOND,
        end: run.start + (from + length) * NANOSECOND,
        seconds: busy * NANOSECOND,
        count,
        name: labels[label - 1] ?? '',
        isMixed: isMixed === 1,
      });
    }
  }
  const last = largest(runs, ({ end }) => end);
  return last && { seconds: last.end, runs: runs.sort((a, b) => a.rank - b.rank || a.start - b.start) };
}

export const overlapOf = ({ start, end }: Pick<TraceSpan, 'start' | 'end'>, [from, to]: Period): number =>
  Math.max(0, Math.min(end, to) - Math.max(start, from));

/** A span that is cut by the period's end counts in proportion. */
export const secondsOf = (span: TraceSpan, period: Period): number =>
  (span.seconds * overlapOf(span, period)) / (span.end - span.start) || 0;

export const secondsIn = (spans: readonly TraceSpan[], period: Period): number =>
  sumOf(spans, (span) => secondsOf(span, period));

export const spansOf = ({ lanes }: TracedRun, wanted: LaneKind, device: number): readonly TraceSpan[] =>
  lanes.find(({ kind, place }) => kind === wanted && place === device)?.spans ?? [];

/** The GPUs that it has given work. */
export const devicesOf = ({ lanes }: TracedRun): number[] =>
  lanes.flatMap(({ kind, place }) => (kind === 'busy' ? place : [])).sort((a, b) => a - b);

/** The spans that reach into the period, with neighbours that are shorter than `step` joined. */
export function coarsened(spans: readonly TraceSpan[], [from, to]: Period, step: number): TraceSpan[] {
  const joined: TraceSpan[] = [];
  let longest = 0;
  for (const span of spans) {
    if (span.end < from || span.start > to) continue;
    const last = joined.at(-1);
    if (!last || span.end - span.start >= step || span.start - last.start >= step) {
      joined.push(span);
      longest = span.seconds;
      continue;
    }
    joined[joined.length - 1] = {
      start: last.start,
      end: Math.max(last.end, span.end),
      seconds: last.seconds + span.seconds,
      count: last.count + span.count,
      name: span.seconds > longest ? span.name : last.name,
      isMixed: last.isMixed || span.isMixed || span.name !== last.name,
    };
    longest = Math.max(longest, span.seconds);
  }
  return joined;
}

/** For other programs: each lane in about `steps` spans. */
export function outlineOf({ seconds, runs }: Trace, steps: number): { seconds: number; lanes: object[] } {
  const lanes = runs.flatMap(({ rank, lanes: own }) =>
    own
      .filter(({ kind }) => kind !== 'busy')
      .map(({ kind, place, depth, spans }) => ({
        rank,
        kind,
        ...(kind === 'ranges' ? { thread: place, depth } : { device: place }),
        spans: coarsened(spans, [0, seconds], seconds / steps),
      })),
  );
  return { seconds, lanes };
}
