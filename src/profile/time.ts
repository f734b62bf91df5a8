// Where the selected time has gone: in all, and in each rank and thread.
import { addAt, sumOf } from '../base/collections';
import { ACTIVITIES, isOnCpu, type Activity } from './places';
import { isWaitingIn, type SelectedRun, type Selection } from './selection';
import { slowestFirst, type RankTime, type ThreadTime, type Time } from './summary';

export type Activities = Record<Activity, number>;

const NO_ACTIVITIES = Object.fromEntries(ACTIVITIES.map((name) => [name, 0])) as Readonly<Activities>;
const AWAKE = ACTIVITIES.filter((name) => name !== 'blocked');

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
  const scale = Math.min(1, (wallSeconds - blocked) / sumOf(AWAKE, (name) => ofThreads[name])) || 0;
  for (const name of AWAKE) wall[name] += weight * scale * ofThreads[name];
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
  const activities = { ...NO_ACTIVITIES };
  const ranks = new Map<number, RankTime>();
  const byKind = new Float64Array(source.kinds.length);

  for (const { run, kinds, values, from, to } of runs) {
    byKind.fill(0);
    for (let index = 0; index < kinds.length; index++) {
      const kind = kinds[index] ?? -1;
      if (kind >= 0) addAt(byKind, kind, values[index] ?? 0);
    }
    const ofThreads = { ...NO_ACTIVITIES };
    let [seconds, waitingSeconds] = [0, 0];
    for (const [kind, place] of source.kinds.entries()) {
      const value = byKind[kind] ?? 0;
      ofThreads[place.activity] += value;
      if (!isOnCpu(place)) continue;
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

/** The threads that have had CPU time, slowest first. Their time off the CPU is known only for the whole run. */
export function threadsOf(selection: Selection): ThreadTime[] {
  const { source, filter } = selection;
  const areOnCpu = source.kinds.map(isOnCpu);
  const threads = selection.runs.flatMap(({ run, kinds, values }) => {
    const [inRange, waiting] = [new Float64Array(run.threads.length), new Float64Array(run.threads.length)];
    const areWaiting = source.kinds.map((place) => isWaitingIn(run, place));
    const owners = run.threads.length > 1 ? run.samples.thread : undefined;
    for (let index = 0; run.threads.length > 0 && index < kinds.length; index++) {
      const kind = kinds[index] ?? -1;
      const thread = owners?.[index] ?? 0;
      if (thread < 0 || kind < 0 || !areOnCpu[kind]) continue;
      addAt(inRange, thread, values[index] ?? 0);
      if (areWaiting[kind]) addAt(waiting, thread, values[index] ?? 0);
    }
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
