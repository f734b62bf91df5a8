import { linesOf } from '../base/text';
import type { Span } from './gpu';
import type { Summary } from './summary';

/** A spreadsheet takes a cell that starts with one of these for a formula, even in quotes. */
function cell(value: string | number): string {
  return typeof value === 'number' ? String(value) : `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
}

const COLUMNS = [
  ...['kind', 'name', 'where', 'seconds', 'share', 'min', 'mean', 'max', 'slowestRank', 'waitingSeconds'],
  ...['stallSamples', 'count', 'grid', 'block', 'compute', 'memory', 'occupancy', 'registers'],
];

/** One table for all kinds of row, without the columns that none of them has. */
export function toCsv({ functions, lines, ranks, kernels, ranges, calls }: Summary): string {
  const spans = (kind: string, list: readonly Span[]): object[] =>
    list.map((span) => ({ ...span, kind, seconds: span.nanoseconds / 1e9 }));
  const rows = [
    ...functions.map((each) => ({ ...each, kind: each.isWaiting ? 'waiting' : 'function', where: each.module })),
    ...spans('kernel', kernels),
    ...spans('range', ranges),
    ...spans('call', calls),
    ...lines.map((each) => ({ ...each, kind: 'line', name: each.text, where: `${each.file}:${each.line}` })),
    ...ranks.map((each) => ({ ...each, kind: 'rank', name: String(each.rank) })),
  ] as Record<string, string | number | undefined>[];
  const columns = COLUMNS.filter((column) => rows.some((row) => row[column] !== undefined));
  const table = [columns, ...rows.map((row) => columns.map((column) => row[column] ?? ''))];
  // Without the mark at the start, Excel misreads names that are not ASCII.
  return `\uFEFF${table.map((row) => `${row.map(cell).join(',')}\r\n`).join('')}`;
}

/** speedscope's own format, from lines of SECONDS and ROOT;…;LEAF. */
export function toSpeedscope(name: string, stacks: string): unknown {
  const frames = new Map<string, number>();
  const indexOf = (frame: string): number => frames.get(frame) ?? frames.set(frame, frames.size).size - 1;
  const rows = linesOf(stacks).map((line) => line.split('\t'));
  const samples = rows.map(([, stack = '']) => stack.split(';').map(indexOf));
  const weights = rows.map(([seconds]) => Number(seconds) || 0);
  const endValue = weights.reduce((sum, weight) => sum + weight, 0);
  return {
    $schema: 'https://www.speedscope.app/file-format-schema.json',
    name,
    shared: { frames: [...frames.keys()].map((frame) => ({ name: frame })) },
    profiles: [{ type: 'sampled', name, unit: 'seconds', startValue: 0, endValue, samples, weights }],
  };
}
