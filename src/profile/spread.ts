/** Seconds over the ranks. A rank that has none counts as 0. */
export interface Spread {
  readonly min: number;
  readonly mean: number;
  readonly max: number;
  readonly slowestRank: number;
}

/** Adds up values that come rank by rank, in constant memory. */
export class RankSum {
  total = 0;
  private rank = -1;
  private inRank = 0;
  private ranks = 0;
  private min = Infinity;
  private max = 0;
  private slowestRank = 0;

  add(rank: number, value: number): void {
    if (rank !== this.rank) this.endRank();
    this.rank = rank;
    this.inRank += value;
    this.total += value;
  }

  spreadOver(ranks: number): Spread {
    this.endRank();
    const { min, max, slowestRank } = this;
    return { min: this.ranks < Math.max(1, ranks) ? 0 : min, mean: this.total / Math.max(1, ranks), max, slowestRank };
  }

  private endRank(): void {
    if (this.rank < 0) return;
    this.ranks++;
    this.min = Math.min(this.min, this.inRank);
    if (this.inRank > this.max) [this.max, this.slowestRank] = [this.inRank, this.rank];
    [this.rank, this.inRank] = [-1, 0];
  }
}
