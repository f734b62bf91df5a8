import { posix } from 'node:path';
import { getOrAdd } from '../../base/collections';
import { joinFacts, sentence } from '../../base/words';
import { rowsIn, type Figures } from '../figures';
import {
  describeCallee,
  formatAmount,
  formatMemory,
  formatSeconds,
  formatShare,
  placeOf,
  titleOf,
  titleOfCall,
} from '../format';
import { shortName } from '../names';
import type { Spread } from '../spread';
import { lineIn, workOf } from '../summary';
import type {
  FunctionTime,
  LineTime,
  MetricTotal,
  MpiCall,
  RankTime,
  RegionTime,
  Summary,
  ThreadTime,
  Work,
} from '../summary';
import { SECONDS } from '../tables';
import type { Link, ViewState } from './model';
import type { Column, Table } from './table';

const whereIs = (row: { file?: string; line?: number }): string | undefined => row.file && `${row.file}:${row.line}`;

/** For a tool that records no line of a function. */
export const searchFor = (name: string): Link | undefined => {
  const word = /(\w+)\s*(\(|\[|$)/.exec(shortName(name))?.[1];
  return word === undefined || /^(\[|func@)/.test(name) ? undefined : { name: word };
};

export const secondsColumn = <Row>(key: string, heading: string, valueOf: (row: Row) => number): Column<Row> => ({
  key,
  heading,
  valueOf,
  format: formatSeconds,
});

/** An amount in the metric's unit, and its share. */
export function costColumns<Row>(
  metric: MetricTotal,
  heading: string,
  shareOf: (row: Row) => number,
  isTotal = false,
): Column<Row>[] {
  const amountKey = metric.unit === SECONDS ? 'seconds' : metric.name;
  const keyOf = (key: string): string => (isTotal ? `total${sentence(key)}` : key);
  const column = (key: string, title: string, scale: number, format: (value: number) => string): Column<Row> => ({
    key: keyOf(key),
    heading: title,
    valueOf: (row) => shareOf(row) * scale,
    format,
    ...(isTotal ? { isTotal } : { ofShare: (share) => share * scale }),
  });
  return [
    column(amountKey, heading, metric.total, (amount) => formatAmount(metric, amount)),
    column('share', `${heading} %`, 1, formatShare),
  ];
}

function spreadColumns({ metric, wall, costs }: Figures): Column<Spread>[] {
  if (metric.unit !== SECONDS || (costs?.selection.ranks ?? wall().ranks.length) < 2) return [];
  return [
    secondsColumn('min', 'Min', ({ min }) => min),
    secondsColumn('mean', 'Mean', ({ mean }) => mean),
    secondsColumn('max', 'Max', ({ max }) => max),
    {
      key: 'slowestRank',
      heading: 'Slowest rank',
      valueOf: ({ max, slowestRank }) => (max > 0 ? slowestRank : undefined),
    },
  ];
}

function selfAndTotal({ metric }: Figures, { hasStacks, tables }: Summary): Column<FunctionTime | LineTime>[] {
  return [
    ...costColumns<FunctionTime | LineTime>(metric, 'Self', ({ share }) => share),
    ...(hasStacks && tables
      ? costColumns<FunctionTime | LineTime>(metric, 'Total', ({ totalShare }) => totalShare, true)
      : []),
  ];
}

/** The events that were counted beside the chosen metric. */
function eventColumns({ metric }: Figures, { metrics }: Summary): Column<FunctionTime | LineTime>[] {
  return metrics
    .filter(({ name, unit }) => unit !== SECONDS && name !== metric.name)
    .map(({ name }) => ({
      key: name,
      heading: name,
      valueOf: ({ counts }) => counts?.[name],
      format: (count) => Math.round(count).toLocaleString('en'),
    }));
}

export function functionTable(figures: Figures, summary: Summary): Table<FunctionTime> {
  const ratio: Column<FunctionTime> = {
    key: 'instructionsPerCycle',
    heading: 'Instructions per cycle',
    valueOf: (row) => row.instructionsPerCycle,
    format: (value) => value.toFixed(2),
  };
  return {
    kind: 'function',
    noun: 'function',
    rows: figures.functions(),
    hasNoise: true,
    labelOf: (row) => ({
      name: titleOf(row),
      detail: joinFacts([
        row.module !== row.name && row.module,
        row.isInlined && 'inlined',
        row.isWaiting && 'waiting',
      ]),
      link: summary.tables ? lineIn(row) : searchFor(row.name),
      csv: { name: row.name, where: row.module, ...(row.isWaiting && { kind: 'waiting' }) },
    }),
    columns: [
      ...selfAndTotal(figures, summary),
      ...(summary.metrics.some(({ name }) => name === 'instructions') ? [ratio] : []),
      ...eventColumns(figures, summary),
      ...spreadColumns(figures),
    ],
  };
}

export function lineTable(figures: Figures, summary: Summary): Table<LineTime> {
  const { tables } = summary;
  const paths = new Set(
    tables ? [...tables.places.ownFiles].map(({ path }) => path) : summary.lines.map(({ file }) => file),
  );
  const hasNamesake = (file: string): boolean => {
    const ending = `/${posix.basename(file)}`;
    return [...paths].some((path) => path !== file && path.endsWith(ending));
  };
  const stalls: Column<LineTime>[] = [
    { key: 'stallSamples', heading: 'Stall samples', valueOf: (row) => row.stallSamples },
    { key: 'share', heading: 'Share', valueOf: (row) => row.share, format: formatShare, ofShare: Number },
  ];
  const hasStalls = !tables && summary.lines.some(({ stallSamples }) => stallSamples > 0);
  const namesakes = new Map<string, boolean>();
  return {
    kind: 'line',
    noun: 'line',
    rows: figures.lines(),
    hasNoise: true,
    labelOf: (row) => ({
      name: `${getOrAdd(namesakes, row.file, () => hasNamesake(row.file)) ? `${posix.basename(posix.dirname(row.file))}/` : ''}${placeOf(row)}`,
      detail: joinFacts([row.text, describeCallee(row)]),
      link: lineIn(row),
      csv: { name: row.text, where: whereIs(row) },
    }),
    columns: hasStalls
      ? stalls
      : [
          ...selfAndTotal(figures, summary),
          ...eventColumns(figures, summary),
          ...(tables ? spreadColumns(figures) : []),
        ],
  };
}

export function mpiTable(figures: Figures): Table<MpiCall> {
  const { metric } = figures;
  return {
    kind: 'mpi',
    noun: 'call',
    rows: rowsIn(figures.mpiCalls(), titleOfCall, ({ share }) => share),
    hasNoise: true,
    labelOf: (row) => ({
      name: titleOfCall(row),
      link: lineIn(row),
      csv: { name: row.name, where: whereIs(row) },
    }),
    columns: [
      ...costColumns<MpiCall>(metric, metric.unit === SECONDS ? 'Time' : 'Count', ({ share }) => share),
      ...(metric.unit === SECONDS
        ? [secondsColumn<MpiCall>('waitingSeconds', 'Waiting', (row) => row.waitingSeconds)]
        : []),
      ...spreadColumns(figures),
    ],
  };
}

export function regionTable(figures: Figures): Table<RegionTime> {
  const regions = figures.regions();
  return {
    kind: 'region',
    noun: 'region',
    rows: rowsIn(
      regions,
      ({ name }) => name,
      ({ busiestSeconds }) => busiestSeconds / (regions[0]?.busiestSeconds ?? 1),
    ),
    hasNoise: false,
    labelOf: (row) => ({ name: row.name, link: lineIn(row), csv: { where: whereIs(row) } }),
    columns: [
      secondsColumn('max', 'Busiest thread', (row) => row.busiestSeconds),
      secondsColumn('mean', 'Mean', (row) => row.meanSeconds),
      { key: 'threads', heading: 'Threads', valueOf: (row) => row.threads },
      { key: 'rank', heading: 'Rank', valueOf: (row) => row.rank },
    ],
  };
}

const WORK_COLUMNS: Column<Work>[] = [
  secondsColumn('workingSeconds', 'Working', workOf),
  secondsColumn('waitingSeconds', 'Waiting', (row) => row.waitingSeconds),
  secondsColumn('seconds', 'CPU time', (row) => row.seconds),
];

/** `list` has its slowest first. */
const againstSlowest =
  (list: readonly Work[]) =>
  (row: Work): number =>
    workOf(row) / workOf(list[0] ?? row) || 0;

export function rankTable(figures: Figures, { tables }: Summary): Table<RankTime> {
  const { ranks } = figures.wall();
  const memory: Column<RankTime> = {
    key: 'peakBytes',
    heading: 'Peak memory',
    valueOf: (row) => row.peakBytes,
    format: formatMemory,
  };
  return {
    kind: 'rank',
    noun: 'rank',
    rows: rowsIn(ranks, ({ rank, node = '' }) => `rank ${rank} ${node}`, againstSlowest(ranks)),
    hasNoise: false,
    labelOf: ({ rank, node }) => ({
      name: `Rank ${rank}`,
      detail: node,
      onChoose: tables && { ranks: String(rank), threads: [], tab: 'lines' },
      csv: { name: String(rank), where: node },
    }),
    columns: [
      ...WORK_COLUMNS,
      { key: 'threads', heading: 'Threads', valueOf: (row) => row.threads || undefined },
      ...(ranks.some(({ peakBytes }) => peakBytes) ? [memory] : []),
    ],
  };
}

export const nameOfThread = (id: number): string => (id === 0 ? 'Other threads' : `Thread ${id}`);

export function threadTable(figures: Figures, { ranks }: Summary, { range }: ViewState): Table<ThreadTime> {
  const threads = figures.threads();
  return {
    kind: 'thread',
    noun: 'thread',
    rows: rowsIn(threads, ({ rank, thread }) => `${nameOfThread(thread)} rank ${rank}`, againstSlowest(threads)),
    hasNoise: false,
    labelOf: ({ rank, thread }) => ({
      name: nameOfThread(thread),
      onChoose: { ranks: ranks.length > 1 ? String(rank) : '', threads: [thread], tab: 'lines' },
      csv: { name: String(thread) },
    }),
    columns: [
      ...WORK_COLUMNS,
      // These are known only for the whole run.
      ...(range
        ? []
        : [
            secondsColumn<ThreadTime>('blockedSeconds', 'Asleep', (row) => row.blockedSeconds),
            secondsColumn<ThreadTime>('preemptedSeconds', 'Pre-empted', (row) => row.preemptedSeconds),
          ]),
      { key: 'rank', heading: 'Rank', valueOf: (row) => row.rank },
    ],
  };
}
