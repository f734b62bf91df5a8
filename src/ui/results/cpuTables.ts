import { joinFacts } from '../../base/words';
import {
  costOf,
  describeCallee,
  formatMemory,
  formatPart,
  formatSeconds,
  formatShare,
  placeOf,
  titleOf,
  titleOfCall,
} from '../../profile/format';
import type { Spread } from '../../profile/spread';
import { workOf, type FunctionTime, type Summary } from '../../profile/summary';
import type { Table } from './messages';

/** A heading, its cell for a row, and whether the table has it. */
type Column<Row> = readonly [heading: string, cellOf: (row: Row) => string, isShown?: boolean];

function tableOf<Row>(
  title: string,
  rows: readonly Row[],
  shareOf: (row: Row) => number,
  all: readonly Column<Row>[],
): Table {
  const columns = all.filter(([, , isShown = true]) => isShown);
  return {
    title,
    headings: columns.map(([heading]) => heading),
    rows: rows.map((row) => [shareOf(row), ...columns.map(([, cellOf]) => cellOf(row))]),
  };
}

function spreadColumns({ ranks, seconds }: Summary): Column<Spread>[] {
  const isShown = ranks.length > 1 && seconds > 0;
  return [
    ['Min', ({ min }) => formatSeconds(min), isShown],
    ['Mean', ({ mean }) => formatSeconds(mean), isShown],
    ['Max', ({ max }) => formatSeconds(max), isShown],
    ['Slowest rank', ({ slowestRank }) => String(slowestRank), isShown],
  ];
}

export function functionTable(title: string, summary: Summary, isWaiting: boolean): Table {
  const { functions, seconds, hasStacks, tables, metrics } = summary;
  const rows = functions.filter((each) => each.isWaiting === isWaiting);
  // An inlined function has no symbol, and so no time of its own but this.
  const shareOf = (each: FunctionTime): number => (each.isInlined ? each.selfSeconds / seconds || 0 : each.share);
  const events = seconds > 0 ? metrics.filter(({ unit }) => !['seconds', 'cycles', 'instructions'].includes(unit)) : [];
  return tableOf(
    title,
    rows.sort((a, b) => shareOf(b) - shareOf(a)),
    shareOf,
    [
      ['Function', (each) => `${titleOf(each)}${each.isInlined ? ' (inlined)' : ''}`],
      [seconds > 0 ? 'Time' : 'Count', (each) => formatPart(summary, shareOf(each))],
      ['Share', (each) => formatShare(shareOf(each))],
      ['Total', ({ totalShare }) => formatShare(totalShare), hasStacks && tables !== undefined],
      [
        'Instructions per cycle',
        (each) => each.instructionsPerCycle?.toFixed(2) ?? '',
        rows.some((each) => each.instructionsPerCycle),
      ],
      ...events.map(({ name }): Column<FunctionTime> => [
        name,
        ({ counts }) => counts?.[name]?.toLocaleString('en') ?? '',
      ]),
      ...spreadColumns(summary),
    ],
  );
}

export function lineTable(summary: Summary): Table {
  const { lines } = summary;
  const table = tableOf('Lines', lines, ({ share }) => share, [
    ['Line', (hot) => `${joinFacts([placeOf(hot), describeCallee(hot)])}  ${hot.text}`],
    ['Cost', (hot) => costOf(summary, hot)],
    ['Share', ({ share }) => formatShare(share)],
    [
      'Total',
      ({ totalShare }) => formatShare(totalShare),
      lines.some(({ share, totalShare }) => totalShare > share + 1e-9),
    ],
  ]);
  return { ...table, hasLinks: true };
}

export function mpiTable(summary: Summary): Table {
  return tableOf('MPI calls', summary.seconds > 0 ? summary.mpiCalls : [], ({ share }) => share, [
    ['Call', titleOfCall],
    ['Time', ({ seconds }) => formatSeconds(seconds)],
    ['Waiting', ({ waitingSeconds }) => formatSeconds(waitingSeconds)],
    ...spreadColumns(summary),
  ]);
}

export function regionTable({ regions, ranks }: Summary): Table {
  const longest = regions[0]?.busiestSeconds ?? 1;
  return tableOf('OpenMP regions', regions, ({ busiestSeconds }) => busiestSeconds / longest, [
    ['Region', ({ name }) => name],
    ['Busiest thread', ({ busiestSeconds }) => formatSeconds(busiestSeconds)],
    ['Mean', ({ meanSeconds }) => formatSeconds(meanSeconds)],
    ['Threads', ({ threads }) => String(threads)],
    ['Rank', ({ rank }) => String(rank), ranks.length > 1],
  ]);
}

export function rankTable({ ranks }: Summary): Table {
  const most = ranks.reduce((largest, rank) => Math.max(largest, workOf(rank)), 1e-9);
  return tableOf('Ranks', ranks.length > 1 ? ranks : [], (rank) => workOf(rank) / most, [
    ['Rank', ({ rank }) => String(rank)],
    ['Working', (rank) => formatSeconds(workOf(rank))],
    ['Waiting', ({ waitingSeconds }) => formatSeconds(waitingSeconds)],
    ['Threads', ({ threads }) => String(threads || '')],
    [
      'Peak memory',
      ({ peakBytes }) => (peakBytes ? formatMemory(peakBytes) : ''),
      ranks.some(({ peakBytes }) => peakBytes),
    ],
  ]);
}
