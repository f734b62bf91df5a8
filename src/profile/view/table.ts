// Turns a list of rows into the few that are worth showing: searched, sorted, and with the noise folded into one.
import { heaviest, itemAt, sumOf } from '../../base/collections';
import { counted, sentence } from '../../base/words';
import type { Rows } from '../summary';
import type { Choice, Grid, GridRow, Link, ViewState } from './model';

/** A row with less than this is noise, unless the rows above it add up to too little. */
export const LEAST_SHARE = 0.005;
export const ENOUGH_SHARE = 0.9;
export const MOST_ROWS = 50;
/** Noise is shown only to fill this many. */
const FEW_ROWS = 15;
const MORE_ROWS = 200;

export type Value = number | string | undefined;

export interface Column<Row> {
  /** Its name in a CSV file. */
  readonly key: string;
  readonly heading: string;
  readonly valueOf: (row: Row) => Value;
  /** What it is sorted by, if not its value. */
  readonly orderOf?: (row: Row) => number;
  readonly format?: (value: number) => string;
  /** Its value for folded rows that have this share together. */
  readonly ofShare?: (share: number) => number;
  /** When a table is sorted by this column, it picks its rows by their total and not by their self. */
  readonly isTotal?: boolean;
}

interface RowLabel {
  readonly name: string;
  readonly detail?: string | undefined;
  readonly link?: Link | undefined;
  readonly opens?: string | undefined;
  readonly onChoose?: Choice | undefined;
  /** What a CSV file says in the place of the name, and besides it. */
  readonly csv?: Readonly<Record<string, Value>>;
}

export interface Table<Row> {
  /** What a row is, which is also its kind in a CSV file. */
  readonly kind: string;
  readonly noun: string;
  readonly caption?: string;
  readonly rows: Rows<Row>;
  /** Whether the shares are parts of one whole, so that light rows are noise. Otherwise they only scale the bars. */
  readonly hasNoise: boolean;
  /** For a table that decides itself which rows are noise, whatever their shares. */
  readonly isNoiseAt?: (index: number) => boolean;
  /** Its rows stay in their order until the user sorts them. */
  readonly isOrdered?: boolean;
  readonly isProse?: boolean;
  readonly labelOf: (row: Row) => RowLabel;
  /** The first is the one that it is usually sorted by, largest first. */
  readonly columns: readonly Column<Row>[];
}

/** The matcher takes a row's search text, which is in lower case. Undefined while nothing is searched for. */
export function matcherFor({ search }: ViewState): ((searchText: string) => boolean) | undefined {
  const wanted = search.trim().toLowerCase();
  return wanted === '' ? undefined : (searchText) => searchText.includes(wanted);
}

/** The indexes of the rows that match the search, and have a cost where rows can have none. */
export function indexesIn<Row>({ rows, hasNoise }: Table<Row>, state: ViewState): number[] {
  const isMatch = matcherFor(state);
  const indexes: number[] = [];
  for (let index = 0; index < rows.length; index++)
    if ((!hasNoise || rows.totalShareAt(index) > 0) && (isMatch?.(rows.searchTextAt(index)) ?? true))
      indexes.push(index);
  return indexes;
}

/** The items that are no noise, the heaviest first. Lighter ones follow until their weights add up to `enough`. */
export function withoutNoise<Item>(
  items: readonly Item[],
  weightOf: (item: Item) => number,
  enough: number,
  extra = 0,
): Item[] {
  const candidates = heaviest(items, weightOf, MOST_ROWS + extra + 1);
  let [count, sum] = [0, 0];
  for (const weight of candidates.slice(0, MOST_ROWS).map(weightOf)) {
    if (weight < LEAST_SHARE && (count >= FEW_ROWS || sum >= enough || (weight === 0 && enough < Infinity))) break;
    [count, sum] = [count + 1, sum + weight];
  }
  // One folded row would take the room that it saves.
  return candidates.slice(0, count + extra === items.length - 1 ? undefined : count + extra);
}

export function foldedRow(id: string, count: number, noun: string, { extraRows }: ViewState): Omit<GridRow, 'cells'> {
  return {
    id: `${id} folded`,
    name: counted(count, `more ${noun}`),
    share: 0,
    isFolded: true,
    onChoose: { extraRows: { [id]: (extraRows[id] ?? 0) + MORE_ROWS } },
  };
}

export const cellOf = <Row>({ format = String }: Column<Row>, value: Value): string =>
  typeof value !== 'number' ? (value ?? '') : Number.isNaN(value) ? '' : format(value);

function compareValues(a: Value, b: Value): number {
  if (typeof a === 'string' && typeof b === 'string') return a.localeCompare(b, 'en', { numeric: true });
  return Number(a ?? 0) - Number(b ?? 0);
}

export function gridOf<Row>(table: Table<Row>, state: ViewState): Grid {
  const { kind, noun, rows, hasNoise, labelOf } = table;
  const heading = sentence(noun);
  const nameColumn: Column<Row> = { key: 'name', heading, valueOf: (row) => labelOf(row).name };
  const columns = [nameColumn, ...table.columns];
  const chosen = columns.find(({ key }) => key === state.sort?.column);
  const sorted = chosen ?? table.columns[0] ?? nameColumn;
  const isAscending = chosen !== undefined && state.sort?.isAscending === true;
  const weightAt = sorted.isTotal ? rows.totalShareAt : rows.shareAt;
  const isSorted = chosen !== undefined || !table.isOrdered;
  const orderOf = isSorted ? (sorted.orderOf ?? sorted.valueOf) : () => 0;
  const sort = (indexes: readonly number[]): { index: number; row: Row }[] =>
    rows
      .make(indexes)
      .map((row, position) => ({ index: itemAt(indexes, position), row }))
      .sort((a, b) => (isAscending ? 1 : -1) * compareValues(orderOf(a.row), orderOf(b.row)));

  const indexes = indexesIn(table, state);
  const extra = state.extraRows[kind] ?? 0;
  // What was searched for is no noise.
  const enough = matcherFor(state) ? Infinity : ENOUGH_SHARE;
  const { isNoiseAt } = table;
  const isFoldingNoise = isNoiseAt !== undefined && extra === 0 && !matcherFor(state);
  const wanted = isFoldingNoise ? indexes.filter((index) => !isNoiseAt(index)) : indexes;
  const shown = hasNoise
    ? sort(withoutNoise(wanted, weightAt, enough, extra))
    : sort(wanted).slice(0, MOST_ROWS + extra);
  const gridRows = shown.map(({ index, row }): GridRow => {
    const { csv: _csv, ...label } = labelOf(row);
    const cells = table.columns.map((column) => cellOf(column, column.valueOf(row)));
    return { id: String(index), ...label, share: weightAt(index), cells };
  });
  if (indexes.length > shown.length) {
    const share = Math.max(0, sumOf(indexes, rows.shareAt) - sumOf(shown, ({ index }) => rows.shareAt(index)));
    const cells = table.columns.map((column) => cellOf(column, hasNoise ? column.ofShare?.(share) : ''));
    const count = indexes.length - shown.length;
    const isAllNoise = isFoldingNoise && shown.length === wanted.length;
    gridRows.push({
      ...foldedRow(kind, count, noun, state),
      ...(isAllNoise && { name: `${counted(count, noun)} within the noise` }),
      cells,
    });
  }

  return {
    kind: table.isProse ? 'prose' : 'table',
    caption: table.caption ?? '',
    columns: columns.map((column) => ({
      heading: column.heading,
      ...(isSorted && column === sorted && { order: isAscending ? 'ascending' : 'descending' }),
      onSort: {
        sort: { column: column.key, isAscending: isSorted && column === sorted ? !isAscending : column === nameColumn },
      },
    })),
    rows: gridRows,
  };
}
