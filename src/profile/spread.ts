import { addAt, itemAt } from '../base/collections';
import type { Selection } from './selection';
import type { Metric } from './tables';

/** Seconds over the ranks. A rank that has none counts as 0. */
export interface Spread {
  readonly min: number;
  readonly mean: number;
  readonly max: number;
  readonly slowestRank: number;
}

export const NO_SPREAD: Spread = { min: 0, mean: 0, max: 0, slowestRank: 0 };

/** The spread of each of `count` rows. `rows` has the row that each place's time goes to, or -1. */
export function spreadsOf(
  selection: Selection,
  isCharged: (metric: Metric) => boolean,
  rows: Int32Array,
  count: number,
): Spread[] {
  const sums = Array.from({ length: count }, () => ({ ranks: 0, total: 0, min: Infinity, max: 0, slowestRank: 0 }));
  const inRank = new Float64Array(count);
  let found: number[] = [];

  for (const [position, { run, places, values }] of selection.runs.entries()) {
    const wanted = selection.source.profile.metrics.map(isCharged);
    for (let index = 0; index < places.length; index++) {
      const row = rows[places[index] ?? 0] ?? -1;
      const value = row >= 0 && wanted[run.samples.metric[index] ?? 0] ? values[index] : 0;
      if (!value) continue;
      if (inRank[row] === 0) found.push(row);
      addAt(inRank, row, value);
    }
    if (selection.runs[position + 1]?.run.rank === run.rank) continue;

    for (const row of found) {
      const sum = itemAt(sums, row);
      const value = inRank[row] ?? 0;
      inRank[row] = 0;
      sum.ranks++;
      sum.total += value;
      sum.min = Math.min(sum.min, value);
      if (value > sum.max) [sum.max, sum.slowestRank] = [value, run.rank];
    }
    found = [];
  }
  const all = Math.max(1, selection.ranks);
  return sums.map(({ ranks, total, min, max, slowestRank }) => ({
    min: ranks < all ? 0 : min,
    mean: total / all,
    max,
    slowestRank,
  }));
}
