// The lanes of a result's timeline, and the filter that picking them makes.
import { largest, sumOf } from '../../base/collections';
import { describeActivities, nameOfThread } from '../format';
import { Lanes, rankOf, type Lane } from '../lanes';
import { ACTIVITIES } from '../places';
import { threadIdOf, type Filter, type PlacedProfile } from '../selection';
import { hasTimeline } from '../tables';
import type { Activities } from '../time';
import type { Timeline, TimelineLane, ViewState } from './model';

export const BUCKETS = 120;
/** With more ranks or threads than this, neighbours share a lane. */
const MOST_LANES = 16;
/** A thread with less of the busiest one's time is a helper, and gets no lane of its own. */
const LEAST_THREAD_SHARE = 0.01;

const ranksOf = ({ runs }: PlacedProfile): number[] => [...new Set(runs.map(({ run }) => run.rank))];

/** The ranks that a text such as 0-3,7 picks, or why it picks none. */
export function readRanks(text: string, known: readonly number[]): { ranks?: number[]; mistake?: string } {
  const words = text
    .replace(/\s*[-–]\s*/g, '-')
    .split(/[\s,;]+/)
    .filter(Boolean);
  if (words.length === 0) return {};
  if (!words.every((word) => /^\d+(-\d+)?$/.test(word))) return { mistake: 'Give ranks as in 0-3,7.' };
  const ranges = words.map((word) => word.split('-').map(Number));
  const ranks = known.filter((rank) => ranges.some((ends) => rank >= Math.min(...ends) && rank <= Math.max(...ends)));
  return ranks.length > 0 ? { ranks } : { mistake: `This result has ranks ${writeRanks(known)}.` };
}

export function writeRanks(ranks: readonly number[]): string {
  const parts = ranks.map((rank, index) => {
    const [follows, isFollowed] = [ranks[index - 1] === rank - 1, ranks[index + 1] === rank + 1];
    return follows ? (isFollowed ? '' : `-${rank}`) : `,${rank}`;
  });
  return parts.join('').slice(1);
}

export function filterOf(source: PlacedProfile | undefined, { range, ranks, threads }: ViewState): Filter {
  if (!source) return {};
  const picked = readRanks(ranks, ranksOf(source)).ranks;
  return {
    range: range ?? undefined,
    ranks: picked && new Set(picked),
    threads: threads.length > 0 ? new Set(threads) : undefined,
  };
}

export function inBands(members: readonly number[]): number[][] {
  const size = Math.ceil(members.length / MOST_LANES);
  return Array.from({ length: Math.ceil(members.length / size) }, (_, band) =>
    members.slice(band * size, (band + 1) * size),
  );
}

export const labelOfBand = (band: readonly number[]): string =>
  band.length > 1 ? `Ranks ${band[0]}–${band.at(-1)}` : `Rank ${band[0]}`;

/** With `band` added, or taken away if all of it is there. */
function toggled(picked: readonly number[], band: readonly number[]): number[] {
  const others = picked.filter((member) => !band.includes(member));
  return others.length === picked.length - band.length ? others : [...others, ...band].sort((a, b) => a - b);
}

/** `capacity` is the seconds that fill a bucket. Where threads have spent more, they share its height. */
function drawingOf(lane: Lane, capacity: number): Pick<TimelineLane, 'layers' | 'description'> {
  const present = ACTIVITIES.filter((activity) => lane[activity]);
  const tops = Array<number>(BUCKETS).fill(0);
  const stacked = present.map((activity) => ({
    activity,
    reach: tops.map((top, bucket) => (tops[bucket] = top + (lane[activity]?.[bucket] ?? 0))),
  }));
  const layers = stacked.map(({ activity, reach }) => ({
    activity,
    heights: reach.map((seconds, bucket) => Math.round((100 * seconds) / Math.max(capacity, tops[bucket] ?? 0))),
  }));
  const activities = Object.fromEntries(
    ACTIVITIES.map((name) => [name, sumOf(lane[name] ?? [], Number)]),
  ) as Activities;
  const wallSeconds = Math.max(capacity * BUCKETS, sumOf(Object.values(activities), Number));
  return { layers: layers.reverse(), description: describeActivities({ activities, wallSeconds }) };
}

export const lanesOfRanks = (source: PlacedProfile): Lanes => new Lanes(source, BUCKETS, rankOf);

/** While there are too many for a lane each, picking some shows those alone, and so in more detail. */
function rankLanes(source: PlacedProfile, lanes: Lanes, picked: readonly number[] | undefined): TimelineLane[] {
  const all = ranksOf(source);
  const isCrowded = all.length > MOST_LANES;
  const bands = inBands((isCrowded ? picked : undefined) ?? all);
  const isPicked = new Set(picked);
  return bands.map((band) => ({
    label: labelOfBand(band),
    ...drawingOf(lanes.of(band), (band.length * source.seconds) / BUCKETS),
    isPicked: picked && band.every((rank) => isPicked.has(rank)),
    onPick: { ranks: writeRanks(isCrowded && bands.length > 1 ? band : toggled(picked ?? [], band)), threads: [] },
  }));
}

function threadLanes(source: PlacedProfile, rank: number, picked: readonly number[]): TimelineLane[] {
  const runs = source.runs.filter(({ run }) => run.rank === rank);
  const threads = runs.flatMap(({ run }) => run.threads);
  const least = LEAST_THREAD_SHARE * (largest(threads, ({ seconds }) => seconds)?.seconds ?? 0);
  const busy = new Set(threads.filter(({ id, seconds }) => id !== 0 && seconds >= least).map(({ id }) => id));
  const others = [...new Set([0, ...threads.map(({ id }) => id)])].filter((id) => !busy.has(id));
  if (busy.size < 2) return [];

  const bands = [...inBands([...busy].sort((a, b) => a - b)), others];
  const lanes = new Lanes(source, BUCKETS, threadIdOf, runs);
  return bands
    .map((band) => ({
      label: band === others || band.length === 1 ? nameOfThread(band[0] ?? 0) : `Threads ${band[0]}–${band.at(-1)}`,
      ...drawingOf(lanes.of(band), ((band === others ? 1 : band.length) * source.seconds) / BUCKETS),
      isPicked: picked.length > 0 ? band.some((id) => picked.includes(id)) : undefined,
      onPick: { threads: toggled(picked, band) },
    }))
    .filter(({ description }, index) => description !== '' || bands[index] !== others);
}

/** One rank, whether it is the only one or the only one picked, shows its threads. Samples without times give no lanes. */
export function timelineFor(
  source: PlacedProfile,
  ofRanks: Lanes,
  state: Pick<ViewState, 'ranks' | 'threads'>,
): Timeline | undefined {
  const all = ranksOf(source);
  const { ranks: picked, mistake } = readRanks(state.ranks, all);
  const filter = { seconds: source.seconds, hasRanks: all.length > 1, ranksMistake: mistake };
  if (!hasTimeline(source.profile))
    return filter.hasRanks || picked || state.threads.length > 0 ? { ...filter, lanes: [] } : undefined;

  const [only, another] = picked ?? all;
  const threads = only !== undefined && another === undefined ? threadLanes(source, only, state.threads) : [];
  const ranks = all.length > 1 || threads.length === 0 ? rankLanes(source, ofRanks, picked) : [];
  const lanes = [...ranks, ...threads];
  if (lanes.every(({ layers }) => layers.length === 0) && !picked) return undefined;
  return { ...filter, lanes };
}
