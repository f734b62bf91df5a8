// The timeline of a result that nsys has traced, and the bar above it. A range of time zooms in.
import { addAt, addTo, groupBy, heaviest, sumOf } from '../../base/collections';
import { joinFacts, sentence } from '../../base/words';
import { describeRanks } from '../ending';
import { formatCount, formatShare } from '../format';
import { formatGpuSeconds } from '../gpu';
import { gpuUseOf, type GpuUse } from '../gpuUse';
import { coarsened, overlapOf, secondsIn, secondsOf } from '../trace';
import type { LaneKind, Period, Trace, TracedRun, TraceLane, TraceSpan } from '../trace';
import type { Answer, Bar, GpuActivity, Timeline, TimelineLane, ViewState } from './model';
import { LEAST_SHARE } from './table';
import { BUCKETS, inBands, labelOfBand, readRanks, writeRanks } from './timeline';

type Choices = Pick<ViewState, 'range' | 'ranks'>;
type Shown = Exclude<LaneKind, 'busy'>;

/** Events that are narrower than this part of the width share a bar. */
const LEAST_WIDTH = 1 / 200;
/** With more lanes than this, each rank has one lane until it is picked. */
const MOST_DETAILED_LANES = 24;
const DESCRIBED_NAMES = 3;

const ORDER: readonly Shown[] = ['kernels', 'copies', 'ranges'];

interface Selected {
  readonly all: readonly number[];
  readonly picked: readonly number[] | undefined;
  readonly mistake: string | undefined;
  readonly period: Period;
  /** Those of the picked ranks. */
  readonly runs: readonly TracedRun[];
}

function selectionOf({ seconds, runs }: Trace, { range, ranks }: Choices): Selected {
  const all = [...new Set(runs.map(({ rank }) => rank))];
  const { ranks: picked, mistake } = readRanks(ranks, all);
  const isPicked = new Set(picked ?? all);
  const period: Period = range && range[0] < seconds ? [range[0], Math.min(seconds, range[1])] : [0, seconds];
  return { all, picked, mistake, period, runs: runs.filter(({ rank }) => isPicked.has(rank)) };
}

function partsOf(gpus: readonly GpuUse[]): { activity: GpuActivity; share: number }[] {
  const whole = sumOf(gpus, ({ seconds }) => seconds);
  return [
    { activity: 'kernels' as const, share: sumOf(gpus, (gpu) => gpu.kernelSeconds) / whole },
    { activity: 'copies' as const, share: sumOf(gpus, (gpu) => gpu.copySeconds) / whole },
    { activity: 'idle' as const, share: sumOf(gpus, (gpu) => gpu.idleSeconds) / whole },
  ].filter(({ share }) => share > 0);
}

export function gpuBreakdownOf(trace: Trace, choices: Choices): Answer['breakdown'] {
  const { runs, period, picked } = selectionOf(trace, choices);
  const gpus = gpuUseOf(runs, period);
  const count = new Set(gpus.map(({ rank, device }) => `${rank} ${device}`)).size;
  if (count === 0) return undefined;
  return {
    caption: joinFacts([
      `Traced time ${formatGpuSeconds(sumOf(gpus, ({ seconds }) => seconds) / count)}`,
      count > 1 ? `mean of ${count} GPUs` : 'one GPU',
      choices.range !== null && 'in the range below',
      picked && describeRanks(picked),
    ]),
    parts: partsOf(gpus).map((part) => ({ ...part, name: sentence(part.activity), figures: formatShare(part.share) })),
  };
}

function barOf(span: TraceSpan, kind: Shown, period: Period): Bar {
  const { start, end, seconds, count, name, isMixed } = span;
  const [from, to] = period;
  return {
    activity: kind,
    left: Math.max(0, start - from) / (to - from),
    width: overlapOf(span, period) / (to - from),
    height: Math.min(1, seconds / (end - start) || 1),
    name: isMixed ? `${name} and others` : name,
    figures: joinFacts([formatGpuSeconds(seconds), count > 1 && formatCount(count, kind)]),
  };
}

function describeSpans(spans: readonly TraceSpan[], period: Period): string {
  const byName = new Map<string, number>();
  for (const span of spans) addTo(byName, span.name, secondsOf(span, period));
  const names = heaviest([...byName], ([, seconds]) => seconds, DESCRIBED_NAMES).filter(([, seconds]) => seconds > 0);
  if (names.length === 0) return 'nothing';
  const share = formatShare(secondsIn(spans, period) / (period[1] - period[0]));
  return `${share} of the time, most in ${joinFacts(names.map(([name]) => name))}`;
}

function nameOfLane({ kind, place, depth }: TraceLane, hasThreads: boolean): string {
  if (kind !== 'ranges') return `GPU ${place} ${kind}`;
  return ['NVTX', hasThreads && `thread ${place + 1}`, depth > 0 && `level ${depth + 1}`].filter(Boolean).join(' ');
}

/** The lanes of one rank. Its runs follow each other in the same lanes. */
function lanesOf(runs: readonly TracedRun[]): { name: string; kind: Shown; spans: TraceSpan[] }[] {
  const lanes = runs
    .flatMap((run) => run.lanes)
    .filter((lane): lane is TraceLane & { kind: Shown } => lane.kind !== 'busy');
  const isRanges = ({ kind }: TraceLane): number => Number(kind === 'ranges');
  const hasThreads = lanes.some((lane) => isRanges(lane) && lane.place > 0);
  lanes.sort(
    (a, b) =>
      isRanges(a) - isRanges(b) ||
      a.place - b.place ||
      a.depth - b.depth ||
      ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind),
  );
  return [...groupBy(lanes, (lane) => nameOfLane(lane, hasThreads))].map(([name, alike]) => ({
    name,
    kind: alike[0]?.kind ?? 'ranges',
    spans: alike.flatMap(({ spans }) => spans).sort((a, b) => a.start - b.start),
  }));
}

/** In percent of each bucket, as the mean of `count` lanes. */
function heightsOf(lanes: readonly TraceLane[], count: number, [from, to]: Period): number[] {
  const [sums, width] = [new Float64Array(BUCKETS), (to - from) / BUCKETS];
  for (const span of lanes.flatMap(({ spans }) => spans)) {
    const last = Math.min(BUCKETS - 1, Math.floor((span.end - from) / width));
    for (let bucket = Math.max(0, Math.floor((span.start - from) / width)); bucket <= last; bucket++)
      addAt(sums, bucket, secondsOf(span, [from + bucket * width, from + (bucket + 1) * width]));
  }
  return [...sums].map((seconds) => Math.min(100, Math.round((100 * seconds) / (count * width))));
}

/** How busy these runs' GPUs are or, where they have none, how much of the time is in a range. */
function overviewOf(runs: readonly TracedRun[], period: Period): Pick<TimelineLane, 'layers' | 'description'> {
  const lanes = runs.flatMap(({ rank, lanes: own }) => own.map((lane) => ({ ...lane, rank })));
  const ofKind = (wanted: LaneKind): typeof lanes => lanes.filter(({ kind }) => kind === wanted);
  const countOf = (some: typeof lanes): number => new Set(some.map(({ rank, place }) => `${rank} ${place}`)).size || 1;
  const busy = ofKind('busy');
  if (busy.length === 0) {
    const outermost = ofKind('ranges').filter(({ depth }) => depth === 0);
    const heights = heightsOf(outermost, countOf(outermost), period);
    const description = `in NVTX ranges ${formatShare(sumOf(heights, Number) / (100 * BUCKETS))}`;
    return { layers: [{ activity: 'ranges', heights }], description };
  }
  const parts = partsOf(gpuUseOf(runs, period)).filter(({ share }) => share >= LEAST_SHARE);
  return {
    layers: [
      { activity: 'copies', heights: heightsOf(busy, countOf(busy), period) },
      { activity: 'kernels', heights: heightsOf(ofKind('kernels'), countOf(busy), period) },
    ],
    description: joinFacts(parts.map(({ activity, share }) => `${activity} ${formatShare(share)}`)),
  };
}

export function traceTimelineFor(trace: Trace, choices: Choices): Timeline | undefined {
  if (trace.seconds === 0 || trace.runs.every(({ lanes }) => lanes.length === 0)) return undefined;
  const { all, picked, mistake, period, runs } = selectionOf(trace, choices);
  const byRank = groupBy(runs, ({ rank }) => rank);
  const hasRanks = all.length > 1;

  function inDetail(): TimelineLane[] | undefined {
    if (byRank.size > MOST_DETAILED_LANES) return undefined;
    const lanes = [...byRank].flatMap(([rank, own]) => lanesOf(own).map((lane) => ({ rank, ...lane })));
    if (byRank.size > 1 && lanes.length > MOST_DETAILED_LANES) return undefined;
    const step = LEAST_WIDTH * (period[1] - period[0]);
    return lanes.map(({ rank, name, kind, spans }) => ({
      label: hasRanks ? `Rank ${rank} ${name}` : name,
      description: describeSpans(spans, period),
      isPicked: picked && true,
      onPick: hasRanks ? { ranks: byRank.size > 1 ? String(rank) : '' } : undefined,
      layers: [],
      bars: coarsened(spans, period, step).map((span) => barOf(span, kind, period)),
    }));
  }
  const inOverview = (): TimelineLane[] =>
    inBands([...byRank.keys()]).map((band) => ({
      label: labelOfBand(band),
      ...overviewOf(
        band.flatMap((rank) => byRank.get(rank) ?? []),
        period,
      ),
      isPicked: undefined,
      onPick: { ranks: writeRanks(band) },
    }));

  return { seconds: trace.seconds, zoom: period, lanes: inDetail() ?? inOverview(), hasRanks, ranksMistake: mistake };
}
