// The part of a profile that a filter lets through. Every figure is added up from one of these.
import { addAt } from '../base/collections';
import { graftWorkers } from './graft';
import { Places, type Place } from './places';
import type { Metric, Profile, Run } from './tables';

/** What is left out lets all through. */
export interface Filter {
  /** In seconds from the first rank's start. */
  readonly range?: readonly [from: number, to: number] | undefined;
  readonly ranks?: ReadonlySet<number> | undefined;
  /** As `threadIdOf` names them. */
  readonly threads?: ReadonlySet<number> | undefined;
}

interface PlacedRun {
  readonly run: Run;
  /** In seconds from the first rank's start. */
  readonly start: number;
  /** The index of each sample's place. */
  readonly places: readonly number[];
}

export interface SelectedRun extends PlacedRun {
  /** As much of each sample as is selected. */
  readonly values: ArrayLike<number>;
  /** The selected stretch of the run, in seconds from the first rank's start. */
  readonly from: number;
  readonly to: number;
}

/** A profile, with what each of its samples means. */
export class PlacedProfile {
  readonly profile: Profile;
  readonly places: Places;
  readonly runs: readonly PlacedRun[];
  /** From the first rank's start to the last one's end. */
  readonly seconds: number;
  /** Places that time counts alike in are of one kind. Looking that up is much quicker than reaching each sample's place. */
  readonly kinds: { readonly kindOf: readonly number[]; readonly examples: readonly Place[] };

  /** `vendored` names directories whose code is not the user's own. */
  constructor(extracted: Profile, vendored: readonly string[]) {
    this.profile = graftWorkers(extracted);
    this.places = new Places(this.profile, vendored);
    const first = this.profile.runs.reduce((earliest, { began }) => Math.min(earliest, began), Infinity);
    this.runs = this.profile.runs.map((run) => ({ run, start: run.began - first, places: this.places.ofSamples(run) }));
    this.seconds = this.runs.reduce((last, { start, run }) => Math.max(last, start + run.wallSeconds), 0);
    this.kinds = kindsOf(this.places.all);
  }
}

function kindsOf(places: readonly Place[]): PlacedProfile['kinds'] {
  const examples: Place[] = [];
  const kindOf = places.map((place) => {
    const { activity, isWaiting, isInKernel } = place;
    const kind = examples.findIndex(
      (each) => each.activity === activity && each.isWaiting === isWaiting && each.isInKernel === isInKernel,
    );
    return kind < 0 ? examples.push(place) - 1 : kind;
  });
  return { kindOf, examples };
}

/** A rank that runs alone waits for nobody. */
export const isWaitingIn = ({ size }: Run, { isWaiting, mpiCall }: Place): boolean =>
  isWaiting && (size !== 1 || mpiCall === undefined);

/** 0 stands for the threads that had next to no time, and for stacks that were too light to keep theirs. */
export function threadIdOf({ threads, samples }: Run, index: number): number {
  return (threads.length === 1 ? threads[0] : threads[samples.thread[index] ?? -1])?.id ?? 0;
}

/** Calls `visit` for each stretch of time over which a part of a sample is spread, in seconds from the first rank's start. */
export function eachSpan(
  { run: { samples, bucketSeconds, wallSeconds }, start }: PlacedRun,
  index: number,
  visit: (from: number, to: number, share: number) => void,
): void {
  const { spans } = samples;
  const first = samples.spansFrom[index] ?? 0;
  const end = samples.spansTo[index] ?? 0;
  let total = 0;
  for (let at = first; at + 2 < end; at += 3) total += spans[at + 2] ?? 0;
  for (let at = first; total > 0 && at + 2 < end; at += 3) {
    const bucket = spans[at] ?? 0;
    visit(
      start + Math.min(bucket * bucketSeconds, wallSeconds),
      start + Math.min((bucket + (spans[at + 1] ?? 0)) * bucketSeconds, wallSeconds),
      (spans[at + 2] ?? 0) / total,
    );
  }
}

function selectIn(placed: PlacedRun, { range, threads }: Filter): SelectedRun {
  const { run, start } = placed;
  const [from, to] = range ?? [0, Infinity];
  const stretch = { from: Math.max(from, start), to: Math.min(to, start + run.wallSeconds) };
  if (!range && !threads) return { ...placed, ...stretch, values: run.samples.value };

  const values = new Float64Array(run.samples.length);
  let inRange = 0;
  function addSpan(spanFrom: number, spanTo: number, share: number): void {
    if (spanFrom >= from && spanTo <= to) inRange += share;
    else if (spanFrom < to && spanTo > from)
      inRange += (share * (Math.min(to, spanTo) - Math.max(from, spanFrom))) / (spanTo - spanFrom);
  }
  for (let index = 0; index < values.length; index++) {
    if (threads && !threads.has(threadIdOf(run, index))) continue;
    inRange = range ? 0 : 1;
    if (range) eachSpan(placed, index, addSpan);
    values[index] = inRange * (run.samples.value[index] ?? 0);
  }
  return { ...placed, ...stretch, values };
}

export class Selection {
  /** By rank. */
  readonly runs: readonly SelectedRun[];
  /** How many of its ranks have been sampled. */
  readonly ranks: number;

  constructor(
    readonly source: PlacedProfile,
    readonly filter: Filter = {},
  ) {
    this.runs = source.runs
      .filter(({ run }) => filter.ranks?.has(run.rank) ?? true)
      .map((run) => selectIn(run, filter))
      .filter(({ from, to }) => from <= to);
    this.ranks = new Set(this.runs.flatMap(({ run }) => (run.ticks > 0 ? run.rank : []))).size;
  }

  /** Calls `visit` for each selected sample of the wanted metrics, with the index of its place and its own. */
  eachSample(
    { run, places, values }: SelectedRun,
    isWanted: (metric: Metric) => boolean,
    visit: (place: number, value: number, index: number) => void,
  ): void {
    const wanted = this.source.profile.metrics.map(isWanted);
    const { metric } = run.samples;
    for (let index = 0; index < places.length; index++) {
      const value = values[index] ?? 0;
      if (value > 0 && wanted[metric[index] ?? 0]) visit(places[index] ?? 0, value, index);
    }
  }

  /** The sum of these metrics at each place, without the places below it. */
  byPlace(isWanted: (metric: Metric) => boolean, runs = this.runs): Float64Array {
    const sums = new Float64Array(this.source.places.all.length);
    for (const run of runs) this.eachSample(run, isWanted, (place, value) => addAt(sums, place, value));
    return sums;
  }
}
