// A view's figures, as files for other programs.
import { getOrAdd } from '../../base/collections';
import type { Costs } from '../costs';
import { titleOf } from '../format';
import type { FunctionKey, Place } from '../places';
import { SECONDS } from '../tables';
import type { ViewState } from './model';
import { treeColumns, type TreeRow } from './tree';
import { indexesIn, type Column, type Table, type Value } from './table';

export type CsvRow = Readonly<Record<string, Value>>;

/** A spreadsheet takes a cell that starts with one of these for a formula, even in quotes. */
function cell(value: Value = ''): string {
  if (typeof value === 'number') return String(Number(value.toPrecision(12)));
  return `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
}

const valuesOf = <Row>(columns: readonly Column<Row>[], row: Row): CsvRow =>
  Object.fromEntries(columns.map(({ key, valueOf }) => [key, valueOf(row)]));

/** All of a table's rows that match the search, with none folded. */
export function csvRowsOf<Row>(table: Table<Row>, state: ViewState): CsvRow[] {
  const { kind, rows, columns, labelOf } = table;
  return rows.make(indexesIn(table, state).sort((a, b) => rows.shareAt(b) - rows.shareAt(a))).map((row) => {
    const { name, csv } = labelOf(row);
    return { kind, name, ...csv, ...valuesOf(columns, row) };
  });
}

/** A row's `where` is the path of calls that leads to it. */
export function csvRowsOfTree(kind: string, rows: readonly TreeRow[], costs: Costs): CsvRow[] {
  const [path, columns] = [[] as string[], treeColumns(costs)];
  return rows.map((row) => {
    path.splice(row.depth ?? 0, Infinity, row.name);
    const shown = columns.filter((_, index) => row.cells[index] !== '');
    return { kind, name: row.name, where: path.slice(0, -1).join(' > '), ...valuesOf(shown, row) };
  });
}

/** One table for all kinds of row, without the columns that none of them has. */
export function toCsv(rows: readonly CsvRow[]): string {
  const columns = new Set(['kind', 'name', 'where', 'seconds', 'share']);
  for (const row of rows) for (const [key, value] of Object.entries(row)) if (value !== undefined) columns.add(key);
  const table = [[...columns], ...rows.map((row) => [...columns].map((column) => row[column]))];
  // Without the mark at the start, Excel misreads names that are not ASCII.
  return `\uFEFF${table.map((row) => `${row.map((value) => cell(value)).join(',')}\r\n`).join('')}`;
}

/** speedscope's own format. Equal stacks are merged, so its Time Order view says nothing. */
export function toSpeedscope(name: string, costs: Costs): unknown {
  const frames = new Map<FunctionKey, number>();
  const stackOf = (place: Place | undefined): number[] =>
    place ? [...stackOf(place.parent), getOrAdd(frames, place.function, () => frames.size)] : [];
  const places = costs.places.all.filter(({ index }) => costs.self[index]);
  const samples = places.map(stackOf);
  const weights = places.map(({ index }) => costs.self[index]);
  const unit = costs.metric.unit === SECONDS ? SECONDS : 'none';
  return {
    $schema: 'https://www.speedscope.app/file-format-schema.json',
    name,
    shared: { frames: [...frames.keys()].map((key) => ({ name: titleOf(key), ...costs.sourceOf(key.places) })) },
    profiles: [{ type: 'sampled', name, unit, startValue: 0, endValue: costs.sum, samples, weights }],
  };
}
