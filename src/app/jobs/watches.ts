import { Emitter, type Disposable } from '../../base/emitter';
import type { Cluster } from '../clusters/cluster';
import type { ClusterList } from '../clusters/clusterList';
import type { SavedState } from '../state';
import type { ListedAllocation } from './listing';
import { ClusterWatch, type News, type Watcher } from './watch';

/** Keeps the jobs of every cluster fresh, from one window to the next. */
export class ClusterWatches implements Disposable {
  private readonly news = new Emitter<{ cluster: Cluster; allocation: ListedAllocation; news: News }>();
  readonly onNews = this.news.on;
  private readonly watches = new Map<Cluster, ClusterWatch>();
  private readonly saved = new WeakMap<ClusterWatch, string>();
  private readonly listener: Disposable;
  private isLooking = false;

  constructor(
    private readonly clusters: ClusterList,
    private readonly state: SavedState,
  ) {
    // Afterwards, so that the watches have seen the same change.
    this.listener = clusters.onDidChange(() => queueMicrotask(() => this.followList()));
    this.followList();
  }

  /** Whether the user has the jobs in view. */
  setLooking(isLooking: boolean): void {
    this.isLooking = isLooking;
    for (const watch of this.watches.values()) watch.wake();
  }

  /** How many jobs a cluster had when any window last knew. */
  lastCount({ name }: Cluster): number {
    return Object.keys(this.state.liveAllocations(name).get() ?? {}).length;
  }

  dispose(): void {
    this.listener.dispose();
    for (const watch of this.watches.values()) watch.dispose();
  }

  private followList(): void {
    for (const cluster of this.clusters.all.filter((each) => !this.watches.has(each))) {
      const watcher: Watcher = {
        isLooking: () => this.isLooking,
        onNews: (allocation, news) => this.news.fire({ cluster, allocation, news }),
      };
      this.watches.set(cluster, new ClusterWatch(cluster, watcher, this.state.liveAllocations(cluster.name).get()));
    }
    for (const [cluster, watch] of this.watches) {
      if (!this.clusters.all.includes(cluster)) {
        watch.dispose();
        this.watches.delete(cluster);
      } else if (cluster.snapshot && this.saved.get(watch) !== JSON.stringify(watch.lastKnown)) {
        this.saved.set(watch, JSON.stringify(watch.lastKnown));
        void this.state.liveAllocations(cluster.name).set(watch.lastKnown);
      }
    }
  }
}
