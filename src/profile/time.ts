// Where a profile's time has gone: in all, in each rank, and along the run.
import { addTo, getOrAdd, sumOf } from '../base/collections';
import { isCpuTime } from './costs';
import { ACTIVITIES, activityOf, isInKernel, isWaiting, type Activity, type Places } from './places';
import type { RankTime, ThreadTime, Time } from './summary';
import { SECONDS, spansOf, type Profile, type Run, type Thread } from './tables';

export type Activities = Record<Activity, number>;

export interface Timeline {
  readonly bucketSeconds: number;
  /** For each activity that a rank has, the seconds in each bucket, added up over its threads. */
  readonly ranks: readonly { readonly rank: number; readonly seconds: Partial<Record<Activity, number[]>> }[];
}

const noActivities = (): Activities => Object.fromEntries(ACTIVITIES.map((name) => [name, 0])) as Activities;

/** How long at least one rank has run. */
function wallSecondsOf(runs: readonly Run[]): number {
  let [sum, last] = [0, -Infinity];
  for (const { began, wallSeconds } of runs.toSorted((a, b) => a.began - b.began)) {
    sum += Math.max(0, wallSeconds - Math.max(0, last - began));
    last = Math.max(last, began + wallSeconds);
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

export function timeOf({ runs }: Profile, places: Places): { time: Time; ranks: RankTime[] } {
  const wallSeconds = wallSecondsOf(runs);
  // One rank's programs may run at once too.
  const weight =
    Math.min(1 / new Set(runs.map(({ rank }) => rank)).size, wallSeconds / sumOf(runs, (run) => run.wallSeconds)) || 0;
  const time = { wallSeconds, userSeconds: 0, systemSeconds: 0, blockedSeconds: 0, preemptedSeconds: 0 };
  const activities = noActivities();
  const ranks = new Map<number, RankTime>();

  for (const run of runs) {
    const ofThreads = noActivities();
    let [seconds, waitingSeconds] = [0, 0];
    for (const sample of run.samples) {
      const { metric, value } = sample;
      if (metric.unit !== SECONDS) continue;
      const place = places.of(sample.stack);
      ofThreads[activityOf(sample, place)] += value;
      if (!isCpuTime(metric)) continue;
      seconds += value;
      if (isWaiting(place, run.size)) waitingSeconds += value;
      time[isInKernel(sample, place) ? 'systemSeconds' : 'userSeconds'] += value;
    }
    time.blockedSeconds += ofThreads.blocked;
    time.preemptedSeconds += ofThreads.preempted;
    addWallTime(activities, ofThreads, run.wallSeconds, weight);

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
  activities.unseen += Math.max(0, wallSeconds - sumOf(ACTIVITIES, (name) => activities[name]));
  return { time: { ...time, activities }, ranks: [...ranks.values()] };
}

/** Those that have had CPU time. */
export function threadsOf({ runs }: Profile, places: Places): ThreadTime[] {
  return runs.flatMap(({ rank, size, threads, samples }) => {
    const waiting = new Map<Thread | undefined, number>();
    for (const { thread, stack, metric, value } of samples)
      if (isCpuTime(metric) && isWaiting(places.of(stack), size)) addTo(waiting, thread, value);
    return threads
      .filter(({ seconds }) => seconds > 0)
      .map((thread) => ({
        rank,
        thread: thread.id,
        seconds: thread.seconds,
        waitingSeconds: Math.min(thread.seconds, waiting.get(thread) ?? 0),
        blockedSeconds: thread.asleepSeconds,
        preemptedSeconds: thread.preemptedSeconds,
      }));
  });
}

/** It runs from the first rank's start to the last one's end. */
export function timelineOf({ runs }: Profile, places: Places, buckets: number): Timeline {
  const start = runs.reduce((first, { began }) => Math.min(first, began), Infinity);
  const end = runs.reduce((last, { began, wallSeconds }) => Math.max(last, began - start + wallSeconds), 0);
  const bucketSeconds = end / buckets;
  const ranks = new Map<number, Partial<Record<Activity, number[]>>>();

  for (const run of end > 0 ? runs : []) {
    const seconds = getOrAdd(ranks, run.rank, (): Partial<Record<Activity, number[]>> => ({}));
    const bucketAt = (time: number): number => (run.began - start + Math.min(time, run.wallSeconds)) / bucketSeconds;
    for (const sample of run.samples.filter(({ metric }) => metric.unit === SECONDS)) {
      const row = (seconds[activityOf(sample, places.of(sample.stack))] ??= Array<number>(buckets).fill(0));
      spansOf(sample, run, (from, to, part) => spreadOver(row, bucketAt(from), bucketAt(to), part));
    }
  }
  return { bucketSeconds, ranks: [...ranks].map(([rank, seconds]) => ({ rank, seconds })) };
}

function spreadOver(row: number[], from: number, to: number, value: number): void {
  const first = Math.min(Math.floor(from), row.length - 1);
  const last = Math.max(first, Math.min(Math.ceil(to), row.length) - 1);
  for (let bucket = first; bucket <= last; bucket++) {
    const part = first === last ? 1 : (Math.min(to, bucket + 1) - Math.max(from, bucket)) / (to - from);
    row[bucket] = (row[bucket] ?? 0) + value * part;
  }
}
