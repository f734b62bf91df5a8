// Reads summary.tsv, in any format that has been released.
import { addTo, sumOf } from '../base/collections';
import { Costs, isCpuTime } from './costs';
import { findingsOf, rankImbalance } from './findings';
import { readGpuRows } from './gpu';
import { graftWorkers } from './graft';
import { notesOf } from './notes';
import { Places } from './places';
import { regionsOf } from './regions';
import { workOf, type Attribution, type Cost, type Summary, type Work } from './summary';
import { numberIn, readLineText, readTables, SECONDS, type Metric, type Profile } from './tables';
import { threadsOf, timeOf } from './time';

const NEWEST_FORMAT = 2;
export const MOST_SUMMARY_BYTES = 100e6;
/** What one sample stands for, where a summary does not say. */
const USUAL_TICK_SECONDS = 0.001;

type RowsOf = (kind: string) => string[][];

const slowestFirst = (a: Work, b: Work): number => workOf(b) - workOf(a);

/** Why a text is no summary that this version can read. */
export function whyUnreadable(text: string): string | undefined {
  const format = numberIn(/^format\t(\d+)\n/.exec(text)?.[1]);
  if (format > NEWEST_FORMAT) return `its summary is in format ${format}, from a newer Remote Profiler`;
  return format > 0 && text.endsWith('\nEND\n') ? undefined : 'its summary is damaged';
}

/** Undefined if it is unreadable. `vendored` names directories whose code is not the user's own. */
export function parseSummary(text: string, vendored: readonly string[] = []): Summary | undefined {
  if (whyUnreadable(text) !== undefined) return undefined;
  const { profile, otherRows } = readTables(text.split('\n'));
  const rowsOf: RowsOf = (kind) => otherRows.filter(([first]) => first === kind);
  const attribution = profile.runs.length > 0 ? attribute(graftWorkers(profile), vendored) : readFlatRows(rowsOf);

  const ranksIn = (kind: string): number[] => rowsOf(kind).map(([, rank]) => numberIn(rank));
  const ascending = (list: number[]): number[] => [...new Set(list)].sort((a, b) => a - b);
  const sampled = new Set(attribution.ranks.map(({ rank }) => rank));
  return {
    ...attribution,
    missingRanks: ascending([...ranksIn('missing'), ...ranksIn('cut')].filter((rank) => !sampled.has(rank))),
    cutRanks: ascending(ranksIn('cut').filter((rank) => sampled.has(rank))),
    failedRanks: rowsOf('exit').map(([, rank, status]) => ({ rank: numberIn(rank), status: numberIn(status) })),
    launcher: rowsOf('launcher')[0]?.[1],
    version: rowsOf('version')[0]?.[1],
    complaint: rowsOf('flaw')[0]?.slice(1).join(' '),
    ...readGpuRows(rowsOf),
  };
}

const cpuMetric = (total: number): Attribution['metrics'] =>
  total > 0 ? [{ name: 'time', unit: SECONDS, total }] : [];

function attribute(profile: Profile, vendored: readonly string[]): Attribution {
  const { runs, metrics } = profile;
  const places = new Places(profile, vendored);
  const { time, ranks } = timeOf(profile, places);
  const totals = new Map<Metric, number>();
  for (const { samples } of runs) for (const { metric, value } of samples) addTo(totals, metric, value);
  const seconds = sumOf(metrics.filter(isCpuTime), (metric) => totals.get(metric) ?? 0);
  const events = metrics
    .filter(({ unit }) => unit !== SECONDS)
    .map((metric) => ({ ...metric, total: totals.get(metric) ?? 0 }));

  const figures = {
    seconds,
    time,
    ranks: ranks.sort(slowestFirst),
    regions: regionsOf(profile, places),
    ...new Costs(profile, places, ranks.length).tables,
  };
  const tick = time.userSeconds / sumOf(runs, ({ ticks }) => ticks);
  return {
    ...figures,
    ...notesOf(profile, places),
    threads: threadsOf(profile, places).sort(slowestFirst),
    metrics: [...cpuMetric(seconds), ...events],
    findings: tick > 0 ? findingsOf({ ...figures, profile, places, tick }) : [],
    hasStacks: runs.some(({ stacks }) => stacks !== 'none'),
    tables: { profile, places },
  };
}

/** Those of format 1, and of a tool that has no call stacks. With no callers known, a total is a row's own time. */
function readFlatRows(rowsOf: RowsOf): Attribution {
  const ranks = rowsOf('rank').map(([, rank, seconds, waiting, threads]) => ({
    rank: numberIn(rank),
    seconds: numberIn(seconds),
    waitingSeconds: numberIn(waiting),
    threads: numberIn(threads),
  }));
  const total = sumOf(ranks, ({ seconds }) => seconds);
  function costIn(...fields: (string | undefined)[]): Cost {
    const [seconds = 0, min = 0, max = 0, slowestRank = 0] = fields.map(numberIn);
    const share = total > 0 ? Math.min(1, seconds / total) : 0;
    return {
      seconds,
      share,
      totalSeconds: seconds,
      totalShare: share,
      min,
      mean: seconds / Math.max(1, ranks.length),
      max,
      slowestRank,
    };
  }

  const functions = rowsOf('function').map(([, seconds, min, max, slowest, isWaiting, module = '', name = '']) => ({
    ...{ name, symbol: name, module, ...costIn(seconds, min, max, slowest) },
    ...{ selfSeconds: numberIn(seconds), mpiSeconds: 0, isInlined: false, isWaiting: isWaiting === '1' },
  }));
  const lines = rowsOf('line').map(([, seconds, file = '', line, stalls, ...text]) => ({
    ...{ file, line: numberIn(line), ...costIn(seconds), ...readLineText(text) },
    ...{ stallSamples: numberIn(stalls), spentIn: [], kernelSeconds: 0, waitingSeconds: 0 },
  }));
  const hottestFirst = (a: Cost, b: Cost): number => b.seconds - a.seconds;
  const figures = { ranks: ranks.sort(slowestFirst), lines: lines.sort(hottestFirst) };
  // A GPU's kernels are timed, and not sampled.
  const imbalance = rankImbalance({ ...figures, tick: functions.length > 0 ? USUAL_TICK_SECONDS : 1e-9 });
  return {
    ...figures,
    seconds: total,
    functions: functions.sort(hottestFirst),
    ...{ mpiCalls: [], regions: [], threads: [], notes: [] },
    metrics: cpuMetric(total),
    findings: imbalance ? [imbalance] : [],
    hasStacks: rowsOf('stacks').length > 0,
  };
}
