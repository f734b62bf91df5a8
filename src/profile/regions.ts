import { addTo, getOrAdd, largest, sumOf } from '../base/collections';
import { sourceLineOf, type FunctionKey, type LineKey } from './places';
import { isWaitingIn, type PlacedProfile, type SelectedRun, type Selection } from './selection';
import type { RegionTime } from './summary';
import { isCpuTime, type Thread } from './tables';

interface RegionWork {
  readonly line: LineKey | undefined;
  /** By thread. The key `undefined` has the time that several threads share. */
  readonly seconds: Map<Thread | undefined, number>;
  readonly preempted: Map<Thread | undefined, number>;
}

function regionsIn({ run, places, values }: SelectedRun, source: PlacedProfile): [FunctionKey, RegionTime][] {
  if (run.threads.length === 0) return [];
  const regions = new Map<FunctionKey, RegionWork>();
  const team = new Set<Thread>();
  for (let index = 0; index < places.length; index++) {
    const value = values[index];
    const place = source.places.all[places[index] ?? 0];
    if (!value || !place?.region || isWaitingIn(run, place)) continue;
    const thread = run.threads[run.samples.thread[index] ?? -1];
    const metric = source.profile.metrics[run.samples.metric[index] ?? 0];
    const { function: key, parent, line } = place.region;
    const work = getOrAdd(regions, key, (): RegionWork => ({
      line: parent?.line ?? line,
      seconds: new Map(),
      preempted: new Map(),
    }));
    if (metric && isCpuTime(metric)) addTo(work.seconds, thread, value);
    else if (place.activity === 'preempted') addTo(work.preempted, thread, value);
    if (thread) team.add(thread);
  }

  const threads = Math.max(1, team.size);
  const meanOf = (times: RegionWork['seconds']): number => sumOf(times.values(), Number) / threads;
  const timeIn = (times: RegionWork['seconds'], thread: Thread | undefined): number =>
    ((thread && times.get(thread)) ?? 0) + (times.get(undefined) ?? 0) / threads;
  return [...regions].map(([key, { line, seconds, preempted }]) => {
    const busiest = largest(team, (thread) => seconds.get(thread) ?? 0);
    const [busiestSeconds, meanSeconds] = [timeIn(seconds, busiest), meanOf(seconds)];
    // A thread that has merely had more of a shared core makes nobody wait.
    const delay = busiestSeconds - meanSeconds + Math.min(0, timeIn(preempted, busiest) - meanOf(preempted));
    const where = line && sourceLineOf(line);
    return [
      key,
      {
        name: key.name,
        ...where,
        rank: run.rank,
        threads,
        busiestSeconds,
        meanSeconds,
        lostSeconds: Math.max(0, delay),
      },
    ];
  });
}

/** Each OpenMP region, in the rank where its busiest thread works longest. The longest comes first. */
export function regionsOf(selection: Selection): RegionTime[] {
  if (!selection.source.places.all.some(({ region }) => region)) return [];
  const longest = new Map<FunctionKey, RegionTime>();
  for (const [key, region] of selection.runs.flatMap((run) => regionsIn(run, selection.source))) {
    if (region.busiestSeconds > (longest.get(key)?.busiestSeconds ?? 0)) longest.set(key, region);
  }
  return [...longest.values()].sort((a, b) => b.busiestSeconds - a.busiestSeconds);
}
