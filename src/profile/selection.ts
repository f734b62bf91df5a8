// The part of a profile that a filter lets through. Every figure is added up from one of these.
import { addAt } from '../base/collections';
import { graftWorkers } from './graft';
import { Places, type Place } from './places';
import { isTime, type Metric, type Profile, type Run, type Samples } from './tables';

/** The width, in buckets, that a span gets if it has none or lies past its run's end. Otherwise its time would be lost. */
export const SLIVER = 1e-3;
const ROUNDING = 1e-9;

/** A field that is left out filters nothing. */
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
  readonly places: Int32Array;
  /** The index of each sample's kind, or -1 for a sample that counts an event. */
  readonly kinds: Int8Array;
}

export interface SelectedRun extends PlacedRun {
  /** The selected part of each sample's value. */
  readonly values: Float64Array;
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
  /** One place for each kind, which is an activity with its flags. Most sums need only a sample's kind, which is quicker. */
  readonly kinds: Place[] = [];

  /** `vendored` names directories whose code is not the user's own. */
  constructor(extracted: Profile, vendored: readonly string[]) {
    this.profile = graftWorkers(extracted);
    this.places = new Places(this.profile, vendored);
    const { runs, metrics } = this.profile;
    const first = runs.reduce((earliest, { began }) => Math.min(earliest, began), Infinity);
    const placed = runs.map((run) => ({ run, start: run.began - first, places: this.places.ofSamples(run) }));
    const kindOf = this.places.column((place) => this.kindOf(place));
    const areTime = metrics.map(isTime);
    this.runs = placed.map(({ run, start, places }) => {
      const kinds = new Int8Array(places.length);
      for (let index = 0; index < kinds.length; index++)
        kinds[index] = areTime[run.samples.metric[index] ?? 0] ? (kindOf[places[index] ?? 0] ?? 0) : -1;
      return { run, start, places, kinds };
    });
    this.seconds = this.runs.reduce((last, { start, run }) => Math.max(last, start + run.wallSeconds), 0);
  }

  private kindOf(place: Place): number {
    const { activity, isWaiting, isInKernel } = place;
    const kind = this.kinds.findIndex(
      (each) => each.activity === activity && each.isWaiting === isWaiting && each.isInKernel === isInKernel,
    );
    return kind < 0 ? this.kinds.push(place) - 1 : kind;
  }
}

/** A rank that runs alone waits for nobody. */
export const isWaitingIn = ({ size }: Run, { isWaiting, mpiCall }: Place): boolean =>
  isWaiting && (size !== 1 || mpiCall === undefined);

/** 0 stands for the threads that had next to no time, and for stacks that were too light to keep theirs. */
export function threadIdOf({ threads, samples }: Run, index: number): number {
  return (threads.length === 1 ? threads[0] : threads[samples.thread[index] ?? -1])?.id ?? 0;
}

function partIn(first: number, last: number, from: number, to: number): number {
  const overlap = Math.min(to, last) - Math.max(from, first);
  return overlap > ROUNDING ? overlap / (last - first) : 0;
}

/** How much of each sample lies in a range, which is in buckets. */
function valuesIn({ value, spans, spansEnd }: Samples, from: number, to: number, lastBucket: number): Float64Array {
  const values = new Float64Array(value.length);
  const lastStart = lastBucket - SLIVER;
  for (let index = 0, at = 0; index < values.length; index++) {
    let share = 0;
    for (const end = spansEnd[index] ?? 0; at < end; at += 3) {
      const first = Math.min(spans[at] ?? 0, lastStart);
      if (first >= to - ROUNDING) continue;
      const last = Math.min(first + (spans[at + 1] ?? 0), lastBucket);
      if (first >= from && last <= to) share += spans[at + 2] ?? 0;
      else if (last > from) share += partIn(first, last, from, to) * (spans[at + 2] ?? 0);
    }
    values[index] = share * (value[index] ?? 0);
  }
  return values;
}

function selectIn({ run, start, places, kinds }: PlacedRun, filter: Filter): SelectedRun {
  const { samples, wallSeconds, bucketSeconds } = run;
  const { threads } = filter;
  // Totals cannot be cut to a range.
  const range = bucketSeconds > 0 ? filter.range : undefined;
  const [from, to] = [Math.max(range?.[0] ?? 0, start), Math.min(range?.[1] ?? Infinity, start + wallSeconds)];
  const inRange = range
    ? valuesIn(samples, (from - start) / bucketSeconds, (to - start) / bucketSeconds, wallSeconds / bucketSeconds)
    : samples.value;
  const values = threads ? inRange.map((value, index) => (threads.has(threadIdOf(run, index)) ? value : 0)) : inRange;
  return { run, start, places, kinds, from, to, values };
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

  /** The sum of these metrics at each place, without the places below it. */
  byPlace(isWanted: (metric: Metric) => boolean, runs = this.runs): Float64Array {
    const sums = new Float64Array(this.source.places.all.length);
    const wanted = this.source.profile.metrics.map(isWanted);
    for (const { run, places, values } of runs) {
      const { metric } = run.samples;
      for (let index = 0; index < places.length; index++)
        if (wanted[metric[index] ?? 0]) addAt(sums, places[index] ?? 0, values[index] ?? 0);
    }
    return sums;
  }
}
