// How the work is shared out: among ranks, among threads, and in OpenMP's regions.
import { rowsIn, type Figures } from '../figures';
import { formatMemory, nameOfThread } from '../format';
import { lineIn, workOf, type RankTime, type RegionTime, type Summary, type ThreadTime, type Work } from '../summary';
import { secondsColumn } from './columns';
import { whereIs } from './links';
import type { ViewState } from './model';
import type { Column, Table } from './table';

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
