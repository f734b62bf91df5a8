import { addAt } from '../base/collections';

/** Seconds over the ranks. A rank that has none counts as 0. */
export interface Spread {
  readonly min: number;
  readonly mean: number;
  readonly max: number;
  readonly slowestRank: number;
}

export const NO_SPREAD: Spread = { min: 0, mean: 0, max: 0, slowestRank: 0 };

/** What is kept for each row. A row's fields lie side by side, since rows are visited in no order. */
const [RANK, IN_RANK, RANKS, TOTAL, MIN, MAX, SLOWEST_RANK, FIELDS] = [0, 1, 2, 3, 4, 5, 6, 7];

/** Adds up the values of many rows, which come rank by rank, with no memory for each rank. */
export class Spreads {
  private readonly fields: Float64Array;

  constructor(
    rows: number,
    private readonly ranks: number,
  ) {
    this.fields = new Float64Array(rows * FIELDS);
  }

  add(row: number, rank: number, value: number): void {
    const start = row * FIELDS;
    if (this.fields[start + RANK] !== rank) this.endRank(start);
    this.fields[start + RANK] = rank;
    addAt(this.fields, start + IN_RANK, value);
  }

  at(row: number): Spread {
    const start = row * FIELDS;
    this.endRank(start);
    const field = (offset: number): number => this.fields[start + offset] ?? 0;
    const ranks = Math.max(1, this.ranks);
    return {
      min: field(RANKS) < ranks ? 0 : field(MIN),
      mean: field(TOTAL) / ranks,
      max: field(MAX),
      slowestRank: field(SLOWEST_RANK),
    };
  }

  private endRank(start: number): void {
    const { fields } = this;
    const value = fields[start + IN_RANK];
    if (!value) return;
    if (fields[start + RANKS] === 0 || value < (fields[start + MIN] ?? 0)) fields[start + MIN] = value;
    if (value > (fields[start + MAX] ?? 0)) {
      fields[start + MAX] = value;
      fields[start + SLOWEST_RANK] = fields[start + RANK] ?? 0;
    }
    addAt(fields, start + RANKS, 1);
    addAt(fields, start + TOTAL, value);
    fields[start + IN_RANK] = 0;
  }
}
