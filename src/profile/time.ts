// Where the selected time has gone: in all, in each rank and thread, and along the run.
import { addAt, getOrAdd, sumOf } from '../base/collections';
import { ACTIVITIES, type Activity } from './places';
import { eachSpan, isWaitingIn, Selection, type PlacedProfile, type SelectedRun } from './selection';
import { slowestFirst, type RankTime, type ThreadTime, type Time } from './summary';
import { isCpuTime, SECONDS, type Metric, type Run } from './tables';

export type Activities = Record<Activity, number>;

/** For each activity that a lane has, the seconds in each bucket, added up over its threads. */
export type Lane = Partial<Record<Activity, number[]>>;

/** Of a bucket. */
const SLIVER = 1e-3;
/** Fewer seconds than this are an error of rounding. */
const NOTHING = 1e-9;

const isTime = ({ unit }: Metric): boolean => unit === SECONDS;
const noActivities = (): Activities => Object.fromEntries(ACTIVITIES.map((name) => [name, 0])) as Activities;

/** How long at least one rank has run. */
function wallSecondsOf(runs: readonly SelectedRun[]): number {
  let [sum, last] = [0, -Infinity];
  for (const { from, to } of runs.toSorted((a, b) => a.from - b.from)) {
    sum += Math.max(0, to - Math.max(from, last));
    last = Math.max(last, to);
  }
  return sum;
}

/** Threads run at once, so the time in which a rank was not blocked is shared out as theirs was. */
function addWallTime(wall: Activities, ofThreads: Activities, wallSeconds: number, weight: number): void {
  const blocked = Math.min(ofThreads.blocked, wallSeconds);
  const awake = ACTIVITIES.filter((name) => name !== 'blocked');
  const scale = Math.min(1, (wallSeconds - blocked) / sumOf(awake, (name) => ofThreads[name])) || 0;
  for (const name of awake) wall[name] += weight * scale * ofThreads[name];
  wall.blocked += weight * blocked;
}

/** The ranks come slowest first. */
export function timeOf(selection: Selection): { time: Time; ranks: RankTime[] } {
  const { runs, source } = selection;
  const wallSeconds = wallSecondsOf(runs);
  // One rank's programs may run at once too.
  const weight =
    Math.min(
      1 / new Set(runs.map(({ run }) => run.rank)).size,
      wallSeconds / sumOf(runs, ({ from, to }) => to - from),
    ) || 0;
  const time = { wallSeconds, userSeconds: 0, systemSeconds: 0, blockedSeconds: 0, preemptedSeconds: 0 };
  const activities = noActivities();
  const ranks = new Map<number, RankTime>();
  const { examples, kindOf } = source.kinds;

  for (const selected of runs) {
    const { run, from, to } = selected;
    const byKind = new Float64Array(examples.length);
    selection.eachSample(selected, isTime, (place, value) => addAt(byKind, kindOf[place] ?? 0, value));
    const ofThreads = noActivities();
    let [seconds, waitingSeconds] = [0, 0];
    for (const [kind, place] of examples.entries()) {
      const value = byKind[kind] ?? 0;
      ofThreads[place.activity] += value;
      if (!place.isSampled && !place.isInKernel) continue;
      seconds += value;
      if (isWaitingIn(run, place)) waitingSeconds += value;
      time[place.isInKernel ? 'systemSeconds' : 'userSeconds'] += value;
    }
    time.blockedSeconds += ofThreads.blocked;
    time.preemptedSeconds += ofThreads.preempted;
    addWallTime(activities, ofThreads, to - from, weight);

    if (run.ticks === 0) continue;
    const earlier = ranks.get(run.rank);
    ranks.set(run.rank, {
      rank: run.rank,
      seconds: seconds + (earlier?.seconds ?? 0),
      waitingSeconds: waitingSeconds + (earlier?.waitingSeconds ?? 0),
      threads: run.sampledThreads + (earlier?.threads ?? 0),
      node: run.node || undefined,
      peakBytes: Math.max(run.peakBytes ?? 0, earlier?.peakBytes ?? 0) || undefined,
    });
  }
  // A thread that sleeps while another runs has no samples.
  const rest = selection.filter.threads ? 'blocked' : 'unseen';
  activities[rest] += Math.max(0, wallSeconds - sumOf(ACTIVITIES, (name) => activities[name]));
  return { time: { ...time, activities }, ranks: [...ranks.values()].sort(slowestFirst) };
}

/** Those that have had CPU time, slowest first. The time in which one did not run is known only for the whole run. */
export function threadsOf(selection: Selection): ThreadTime[] {
  const { source, filter } = selection;
  const { examples, kindOf } = source.kinds;
  const threads = selection.runs.flatMap((selected) => {
    const { run } = selected;
    const [inRange, waiting] = [new Float64Array(run.threads.length), new Float64Array(run.threads.length)];
    selection.eachSample(selected, isCpuTime, (place, value, index) => {
      const thread = run.threads.length === 1 ? 0 : (run.samples.thread[index] ?? -1);
      const example = examples[kindOf[place] ?? 0];
      if (thread < 0) return;
      addAt(inRange, thread, value);
      if (example && isWaitingIn(run, example)) addAt(waiting, thread, value);
    });
    return run.threads.map((thread, index) => {
      const seconds = filter.range ? (inRange[index] ?? 0) : thread.seconds;
      return {
        rank: run.rank,
        thread: thread.id,
        seconds,
        waitingSeconds: Math.min(seconds, waiting[index] ?? 0),
        blockedSeconds: thread.asleepSeconds,
        preemptedSeconds: thread.preemptedSeconds,
      };
    });
  });
  return threads
    .filter(({ seconds, thread }) => seconds > 0 && (filter.threads?.has(thread) ?? true))
    .sort(slowestFirst);
}

/** They run from the first rank's start to the last one's end. `laneOf` gets a sample's run and index. */
export function lanesOf(
  selection: Selection,
  buckets: number,
  laneOf: (run: Run, index: number) => number,
): Map<number, Lane> {
  const { examples, kindOf } = selection.source.kinds;
  const perSecond = buckets / selection.source.seconds;
  /** For each lane and kind of place, by how much each bucket differs from the one before. So a long span costs no more. */
  const steps = new Map<number, Float64Array[]>();
  let [row, value]: [Float64Array, number] = [new Float64Array(), 0];

  function addEdge(at: number, height: number): void {
    const bucket = Math.floor(at);
    addAt(row, bucket, height * (bucket + 1 - at));
    addAt(row, bucket + 1, height * (at - bucket));
  }
  function addSpan(fromSeconds: number, toSeconds: number, share: number): void {
    // A span of no length gets a sliver, so that its time is not lost.
    const from = Math.min(fromSeconds * perSecond, buckets - SLIVER);
    const to = Math.max(Math.min(toSeconds * perSecond, buckets), from + SLIVER);
    addEdge(from, (value * share) / (to - from));
    addEdge(to, (value * share) / (from - to));
  }
  for (const selected of Number.isFinite(perSecond) ? selection.runs : []) {
    selection.eachSample(selected, isTime, (place, sampled, index) => {
      const rows = getOrAdd(steps, laneOf(selected.run, index), () => []);
      row = rows[kindOf[place] ?? 0] ??= new Float64Array(buckets + 2);
      value = sampled;
      eachSpan(selected, index, addSpan);
    });
  }

  function laneFrom(rows: readonly (Float64Array | undefined)[]): Lane {
    const lane: Lane = {};
    for (const [kind, { activity }] of examples.entries()) {
      const differences = rows[kind];
      let level = 0;
      if (differences)
        lane[activity] = Array.from({ length: buckets }, (_, bucket) => {
          level += differences[bucket] ?? 0;
          return (lane[activity]?.[bucket] ?? 0) + (level > NOTHING ? level : 0);
        });
    }
    return lane;
  }
  return new Map([...steps].map(([lane, rows]) => [lane, laneFrom(rows)]));
}

export function timelineOf(
  source: PlacedProfile,
  buckets: number,
): { bucketSeconds: number; ranks: { rank: number; seconds: Lane }[] } {
  const lanes = lanesOf(new Selection(source), buckets, ({ rank }) => rank);
  return { bucketSeconds: source.seconds / buckets, ranks: [...lanes].map(([rank, seconds]) => ({ rank, seconds })) };
}
