import { addTo, getOrAdd } from '../base/collections';
import { linesOf } from '../base/text';
import { isCpuTime, KERNEL } from './costs';
import { titleOf } from './format';
import type { Span } from './gpu';
import type { Place } from './places';
import type { Summary } from './summary';
import { SECONDS } from './tables';

/** A spreadsheet takes a cell that starts with one of these for a formula, even in quotes. */
function cell(value: string | number): string {
  return typeof value === 'number' ? String(value) : `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
}

const COLUMNS = [
  ...['kind', 'name', 'where', 'seconds', 'share', 'min', 'mean', 'max', 'slowestRank', 'waitingSeconds'],
  ...['stallSamples', 'count', 'grid', 'block', 'compute', 'memory', 'occupancy', 'registers'],
  ...['selfSeconds', 'totalSeconds', 'totalShare', 'instructionsPerCycle', 'peakBytes'],
];

/** One table for all kinds of row, without the columns that none of them has. */
export function toCsv({ functions, lines, mpiCalls, ranks, kernels, ranges, calls, metrics }: Summary): string {
  const spans = (kind: string, list: readonly Span[]): object[] =>
    list.map((span) => ({ ...span, kind, seconds: span.nanoseconds / 1e9 }));
  const rows = [
    ...functions.map((each) => ({
      ...each.counts,
      ...each,
      kind: each.isWaiting ? 'waiting' : 'function',
      where: each.module,
    })),
    ...spans('kernel', kernels),
    ...spans('range', ranges),
    ...spans('call', calls),
    ...lines.map((each) => ({
      ...each.counts,
      ...each,
      kind: 'line',
      name: each.text,
      where: `${each.file}:${each.line}`,
    })),
    ...mpiCalls.map((each) => ({ ...each, kind: 'mpi', where: each.file && `${each.file}:${each.line}` })),
    ...ranks.map((each) => ({ ...each, kind: 'rank', name: String(each.rank) })),
  ] as Record<string, string | number | undefined>[];
  const columns = [...COLUMNS, ...metrics.map(({ name }) => name)].filter((column) =>
    rows.some((row) => row[column] !== undefined),
  );
  const table = [columns, ...rows.map((row) => columns.map((column) => row[column] ?? ''))];
  // Without the mark at the start, Excel misreads names that are not ASCII.
  return `\uFEFF${table.map((row) => `${row.map(cell).join(',')}\r\n`).join('')}`;
}

/** Weighted stacks of function names, the outermost first. */
export interface FoldedStacks {
  readonly unit: string;
  readonly stacks: readonly (readonly [weight: number, names: readonly string[]])[];
}

/** From format 1's stacks.tsv, with lines of SECONDS and ROOT;…;LEAF. */
export function readFoldedStacks(text: string): FoldedStacks {
  const rows = linesOf(text).map((line) => line.split('\t'));
  return { unit: SECONDS, stacks: rows.map(([seconds, stack = '']) => [Number(seconds) || 0, stack.split(';')]) };
}

/** Of what a summary's shares are of. Undefined for one that has no tables. */
export function foldStacks({ tables, metrics: [measured] }: Summary): FoldedStacks | undefined {
  if (!tables || !measured) return undefined;
  const [inProgram, inKernel] = [new Map<Place | undefined, number>(), new Map<Place | undefined, number>()];
  for (const { stack, metric, value } of tables.profile.runs.flatMap(({ samples }) => samples)) {
    if (measured.unit === SECONDS ? isCpuTime(metric) : metric.name === measured.name)
      addTo(metric.name === 'kernel' ? inKernel : inProgram, tables.places.of(stack), value);
  }
  const namesOf = (place: Place | undefined): string[] =>
    place ? [...namesOf(place.parent), titleOf(place.function)] : [];
  const stacks = [
    ...[...inProgram].map(([place, weight]) => [weight, namesOf(place)] as const),
    ...[...inKernel].map(([place, weight]) => [weight, [...namesOf(place), KERNEL.name]] as const),
  ];
  return { unit: measured.unit, stacks };
}

/** speedscope's own format. */
export function toSpeedscope(name: string, { unit, stacks }: FoldedStacks): unknown {
  const frames = new Map<string, number>();
  const indexOf = (frame: string): number => getOrAdd(frames, frame, () => frames.size);
  const samples = stacks.map(([, names]) => names.map(indexOf));
  const weights = stacks.map(([weight]) => weight);
  const endValue = weights.reduce((sum, weight) => sum + weight, 0);
  return {
    $schema: 'https://www.speedscope.app/file-format-schema.json',
    name,
    shared: { frames: [...frames.keys()].map((frame) => ({ name: frame })) },
    profiles: [
      { type: 'sampled', name, unit: unit === SECONDS ? unit : 'none', startValue: 0, endValue, samples, weights },
    ],
  };
}
