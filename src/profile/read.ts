// Reads summary.tsv, in any format that has been released.
import { lazily, sumOf } from '../base/collections';
import { Costs } from './costs';
import { findingsOf, rankImbalance } from './findings';
import { gpuNotesOf, readGpuRows } from './gpu';
import { gpuFindingsOf } from './gpuFindings';
import { gpuUseOf } from './gpuUse';
import { notesOf } from './notes';
import { numberIn, readLineText, readTables, type RowsOf } from './readTables';
import { regionsOf } from './regions';
import { PlacedProfile, Selection } from './selection';
import { listOf, slowestFirst, type Attribution, type Cost, type Summary } from './summary';
import { CPU_TIME, isCpuTime, SECONDS } from './tables';
import { threadsOf, timeOf } from './time';
import { readTrace } from './trace';

const NEWEST_FORMAT = 2;
export const MOST_SUMMARY_BYTES = 100e6;
/** What one sample stands for, where a summary does not say. */
const USUAL_TICK_SECONDS = 0.001;
/** A finding names no line with less than this part of one rank's time. */
const LEAST_NAMED_SHARE = 0.01;

const formatOf = (text: string): number => numberIn(/^format\t(\d+)\n/.exec(text)?.[1]);

export const isFromNewerRelease = (text: string): boolean => formatOf(text) > NEWEST_FORMAT;

/** Why a text is no summary that this version can read. */
export function whyUnreadable(text: string): string | undefined {
  const format = formatOf(text);
  if (isFromNewerRelease(text)) return `its summary is in format ${format}, from a newer Remote Profiler`;
  return format > 0 && text.endsWith('\nEND\n') ? undefined : 'its summary is damaged';
}

/** Undefined if it is unreadable. `vendored` names directories whose code is not the user's own. */
export function parseSummary(text: string, vendored: readonly string[] = []): Summary | undefined {
  if (whyUnreadable(text) !== undefined) return undefined;
  const { profile, otherRows } = readTables(text);
  const rowsOf: RowsOf = (kind) => otherRows.filter(([first]) => first === kind);
  const attribution = profile.runs.length > 0 ? attribute(new PlacedProfile(profile, vendored)) : readFlatRows(rowsOf);

  const ranksIn = (kind: string): number[] => rowsOf(kind).map(([, rank]) => numberIn(rank));
  const ascending = (list: number[]): number[] => [...new Set(list)].sort((a, b) => a - b);
  const sampled = new Set(attribution.ranks.map(({ rank }) => rank));
  const trace = readTrace(otherRows);
  const gpus = gpuUseOf(trace?.runs ?? []);
  // A spread would call the getters of `functions` and `lines`, which are slow.
  return Object.assign(attribution, {
    missingRanks: ascending([...ranksIn('missing'), ...ranksIn('cut')].filter((rank) => !sampled.has(rank))),
    cutRanks: ascending(ranksIn('cut').filter((rank) => sampled.has(rank))),
    failedRanks: rowsOf('exit').map(([, rank, status]) => ({ rank: numberIn(rank), status: numberIn(status) })),
    binaries: new Map(rowsOf('binary').flatMap(([, checksum, path]) => (checksum && path ? [[path, checksum]] : []))),
    launcher: rowsOf('launcher')[0]?.[1],
    version: rowsOf('version')[0]?.[1],
    complaint: rowsOf('flaw')[0]?.slice(1).join(' '),
    ...readGpuRows(rowsOf),
    trace,
    gpus,
    findings: [...attribution.findings, ...(trace ? gpuFindingsOf(trace, gpus) : [])],
    notes: [...attribution.notes, ...gpuNotesOf(rowsOf)],
  });
}

const cpuMetric = (total: number): Attribution['metrics'] => (total > 0 ? [{ ...CPU_TIME, total }] : []);

function attribute(tables: PlacedProfile): Attribution {
  const { profile } = tables;
  const selection = new Selection(tables);
  const { time, ranks } = timeOf(selection);
  const seconds = time.userSeconds + time.systemSeconds;
  const events = profile.metrics.filter(({ unit }) => unit !== SECONDS);
  const totals = events.map((event) => ({
    ...event,
    total: sumOf(
      selection.byPlace((metric) => metric === event),
      Number,
    ),
  }));
  // Shares are of CPU time or, where no clock was sampled, of the first event.
  const costs = new Costs(selection, (profile.metrics.some(isCpuTime) ? undefined : events[0]) ?? CPU_TIME);
  const [functions, lines] = [lazily(() => listOf(costs.symbols())), lazily(() => listOf(costs.lines()))];

  const figures = { seconds, time, ranks, regions: regionsOf(selection), mpiCalls: costs.mpiCalls() };
  const tick = time.userSeconds / sumOf(profile.runs, ({ ticks }) => ticks);
  const notableLines = lazily(() => listOf(costs.lines(), LEAST_NAMED_SHARE / Math.max(1, ranks.length)));
  return {
    ...figures,
    ...notesOf(selection),
    get functions() {
      return functions();
    },
    get lines() {
      return lines();
    },
    threads: threadsOf(selection),
    metrics: [...cpuMetric(seconds), ...totals],
    findings: tick > 0 ? findingsOf({ ...figures, lines: notableLines, profile, selection, tick }) : [],
    tickSeconds: tick > 0 ? tick : USUAL_TICK_SECONDS,
    hasStacks: profile.runs.some(({ stacks }) => stacks !== 'none'),
    tables,
  };
}

/** Reads the totals of format 1 or of a GPU's tool. With no callers known, a total is a row's own time. */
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
    name,
    symbol: name,
    module,
    ...costIn(seconds, min, max, slowest),
    selfSeconds: numberIn(seconds),
    mpiSeconds: 0,
    isInlined: false,
    isWaiting: isWaiting === '1',
  }));
  const lines = rowsOf('line').map(([, seconds, file = '', line, stalls, ...text]) => ({
    file,
    line: numberIn(line),
    ...costIn(seconds),
    ...readLineText(text),
    stallSamples: numberIn(stalls),
    spentIn: [],
    kernelSeconds: 0,
    waitingSeconds: 0,
  }));
  const hottestFirst = (a: Cost, b: Cost): number => b.seconds - a.seconds;
  const figures = { ranks: ranks.sort(slowestFirst), lines: lines.sort(hottestFirst) };
  // A GPU's kernels are timed, and not sampled.
  const tick = functions.length > 0 ? USUAL_TICK_SECONDS : 1e-9;
  const imbalance = rankImbalance({ ranks, lines: () => lines, tick });
  return {
    ...figures,
    seconds: total,
    functions: functions.sort(hottestFirst),
    mpiCalls: [],
    regions: [],
    threads: [],
    notes: [],
    metrics: cpuMetric(total),
    findings: imbalance ? [imbalance] : [],
    tickSeconds: tick,
    hasStacks: rowsOf('stacks').length > 0,
  };
}
