// What ranks and threads were doing along the run, from the first rank's start to the last one's end.
import { addAt, getOrAdd } from '../base/collections';
import { ACTIVITIES, type Activity } from './places';
import { SLIVER, type PlacedProfile } from './selection';
import type { Run } from './tables';

/** For each activity that a lane has, the seconds in each bucket, added up over its threads. */
export type Lane = Partial<Record<Activity, number[]>>;

/** Fewer seconds than this are an error of rounding. */
const NOTHING = 1e-9;

/**
 * One lane for each member, which is a rank or a thread. A lane is stored as the steps from each bucket to the next, so
 * adding a long span costs no more than adding a short one.
 */
export class Lanes {
  private readonly steps = new Map<number, Float64Array>();
  /** How many steps one activity takes up. */
  private readonly width: number;
  private readonly activities: readonly Activity[];

  /** `memberOf` gets a sample's run and index. */
  constructor(
    source: PlacedProfile,
    private readonly buckets: number,
    memberOf: (run: Run, index: number) => number,
    runs = source.runs,
  ) {
    this.width = buckets + 2;
    this.activities = ACTIVITIES.filter((name) => source.kinds.some(({ activity }) => activity === name));
    const perSecond = buckets / source.seconds;
    const rows = source.kinds.map(({ activity }) => this.activities.indexOf(activity) * this.width);
    const newSteps = (): Float64Array => new Float64Array(this.activities.length * this.width);

    for (const { run, start, kinds } of Number.isFinite(perSecond) ? runs : []) {
      const { value, spans, spansEnd } = run.samples;
      const [offset, scale] = [start * perSecond, run.bucketSeconds * perSecond];
      const end = Math.min(buckets, offset + run.wallSeconds * perSecond);
      for (let index = 0; index < kinds.length; index++) {
        const row = rows[kinds[index] ?? -1];
        if (row === undefined) continue;
        const steps = getOrAdd(this.steps, memberOf(run, index), newSteps);
        for (let at = index > 0 ? (spansEnd[index - 1] ?? 0) : 0; at < (spansEnd[index] ?? 0); at += 3) {
          const from = Math.max(0, Math.min(offset + (spans[at] ?? 0) * scale, end - SLIVER));
          const to = Math.max(from + SLIVER, Math.min(from + (spans[at + 1] ?? 0) * scale, end));
          const height = ((value[index] ?? 0) * (spans[at + 2] ?? 0)) / (to - from);
          addStep(steps, row + from, height);
          addStep(steps, row + to, -height);
        }
      }
    }
  }

  get members(): number[] {
    return [...this.steps.keys()];
  }

  /** The sum of these members' lanes. */
  of(members: readonly number[]): Lane {
    const { buckets, width } = this;
    const sums = new Float64Array(this.activities.length * width);
    for (const steps of members.map((member) => this.steps.get(member)))
      for (let at = 0; steps && at < steps.length; at++) addAt(sums, at, steps[at] ?? 0);

    const lane: Lane = {};
    for (const [row, activity] of this.activities.entries()) {
      let level = 0;
      const seconds = [...sums.subarray(row * width, row * width + buckets)].map((step) =>
        (level += step) > NOTHING ? level : 0,
      );
      if (seconds.some(Boolean)) lane[activity] = seconds;
    }
    return lane;
  }
}

/** The bucket that `at` falls in gets the part of the step that lies after it. */
function addStep(steps: Float64Array, at: number, height: number): void {
  const bucket = Math.floor(at);
  addAt(steps, bucket, height * (bucket + 1 - at));
  addAt(steps, bucket + 1, height * (at - bucket));
}

export const rankOf = ({ rank }: Run): number => rank;

export function timelineOf(
  source: PlacedProfile,
  buckets: number,
): { bucketSeconds: number; ranks: { rank: number; seconds: Lane }[] } {
  const lanes = new Lanes(source, buckets, rankOf);
  return {
    bucketSeconds: source.seconds / buckets,
    ranks: lanes.members.map((rank) => ({ rank, seconds: lanes.of([rank]) })),
  };
}
