import { toProblem, type Problem } from '../base/problem';
import type { Cluster } from './clusters/cluster';

export interface Listing<T> {
  /** The last good answer. */
  readonly items: readonly T[];
  readonly takenAt: number | undefined;
  /** Why `items` is stale. */
  readonly problem?: Problem;
}

/** Listing every node is a heavy query on a large cluster, so its answer is kept until it may have changed. */
export class ListingCache<T> {
  private readonly listings = new WeakMap<Cluster, { version: string | undefined; listing: Promise<Listing<T>> }>();

  constructor(private readonly list: (cluster: Cluster) => Promise<T[]>) {}

  /** `version` stands for all that the list depends on. It is asked for again when that changes. */
  get(cluster: Cluster, version: string): Promise<Listing<T>> {
    const known = this.listings.get(cluster);
    if (known?.version === version) return known.listing;
    const listing = this.fetch(cluster, known?.listing);
    this.listings.set(cluster, { version, listing });
    return listing;
  }

  expire(cluster: Cluster): void {
    const known = this.listings.get(cluster);
    if (known) known.version = undefined;
  }

  private async fetch(cluster: Cluster, earlier: Promise<Listing<T>> | undefined): Promise<Listing<T>> {
    try {
      return { items: await this.list(cluster), takenAt: Date.now() };
    } catch (error) {
      return { items: [], takenAt: undefined, ...(await earlier), problem: toProblem(error, cluster.name) };
    }
  }
}
