// What each function, line and MPI call has cost.
import { posix } from 'node:path';
import { addTo } from '../../base/collections';
import { joinFacts, sentence } from '../../base/words';
import { rowsIn, type Figures } from '../figures';
import { describeCallee, formatSeconds, formatShare, placeOf, titleOf, titleOfCall } from '../format';
import type { Spread } from '../spread';
import { lineIn, type FunctionTime, type LineTime, type MpiCall, type Summary } from '../summary';
import { CPU_SECONDS, hasTimeline, MEMORY_BOUND_TIME, SECONDS } from '../tables';
import { costColumns, secondsColumn } from './columns';
import { searchFor, whereIs } from './links';
import type { Column, Table } from './table';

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

const MEMORY_BOUND: Column<FunctionTime | LineTime> = {
  key: 'memoryBound',
  heading: 'Memory bound',
  valueOf: ({ counts, seconds }) => (seconds > 0 ? (counts?.[MEMORY_BOUND_TIME] ?? 0) / seconds : undefined),
  format: formatShare,
};

const CPI: Column<FunctionTime | LineTime> = {
  key: 'cyclesPerInstruction',
  heading: 'CPI',
  valueOf: ({ counts: { cycles, instructions } = {} }) => (cycles && instructions ? cycles / instructions : undefined),
  format: (value) => value.toFixed(2),
};

/** The events that were counted beside the chosen metric. */
function eventColumns({ metric }: Figures, { metrics }: Summary): Column<FunctionTime | LineTime>[] {
  return metrics
    .filter(({ name, unit }) => unit !== SECONDS && name !== metric.name)
    .sort((a, b) => a.name.localeCompare(b.name))
    .map(({ name, unit }): Column<FunctionTime | LineTime> => {
      if (name === MEMORY_BOUND_TIME && metric.unit === SECONDS) return MEMORY_BOUND;
      return {
        key: name,
        heading: unit === CPU_SECONDS ? sentence(name) : name,
        valueOf: ({ counts }) => counts?.[name],
        format: unit === CPU_SECONDS ? formatSeconds : (count) => Math.round(count).toLocaleString('en'),
      };
    });
}

const countsInstructions = ({ metrics }: Summary): boolean => metrics.some(({ name }) => name === 'instructions');

/** VTune, which has no timeline, reports cycles per instruction where perf reports the inverse. The view follows each. */
const hasCpi = (summary: Summary): boolean =>
  countsInstructions(summary) && summary.tables !== undefined && !hasTimeline(summary.tables.profile);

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
      ...(countsInstructions(summary) ? [hasCpi(summary) ? CPI : ratio] : []),
      ...eventColumns(figures, summary),
      ...spreadColumns(figures),
    ],
  };
}

/** A file's name, with its directory where another has that name too. */
function namerOfLines({ tables, lines }: Summary): (line: LineTime) => string {
  const paths = new Set(tables ? [...tables.places.ownFiles].map(({ path }) => path) : lines.map(({ file }) => file));
  const counts = new Map<string, number>();
  for (const path of paths) addTo(counts, posix.basename(path), 1);
  return (line) => {
    const hasNamesake = (counts.get(posix.basename(line.file)) ?? 0) > 1;
    return hasNamesake ? `${posix.basename(posix.dirname(line.file))}/${placeOf(line)}` : placeOf(line);
  };
}

export function lineTable(figures: Figures, summary: Summary): Table<LineTime> {
  const { tables } = summary;
  const nameOf = namerOfLines(summary);
  const stalls: Column<LineTime>[] = [
    { key: 'stallSamples', heading: 'Stall samples', valueOf: (row) => row.stallSamples },
    { key: 'share', heading: 'Share', valueOf: (row) => row.share, format: formatShare, ofShare: Number },
  ];
  const hasStalls = !tables && summary.lines.some(({ stallSamples }) => stallSamples > 0);
  return {
    kind: 'line',
    noun: 'line',
    rows: figures.lines(),
    hasNoise: true,
    labelOf: (row) => ({
      name: nameOf(row),
      detail: joinFacts([row.text, describeCallee(row)]),
      link: lineIn(row),
      csv: { name: row.text, where: whereIs(row) },
    }),
    columns: hasStalls
      ? stalls
      : [
          ...selfAndTotal(figures, summary),
          ...(hasCpi(summary) ? [CPI] : []),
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
