import type { Disposable } from '../base/emitter';
import { messageOf } from '../base/problem';
import type { Cluster } from './cluster';
import { RESTING_POLL_MS } from './poller';
import { liveAllocations, type LiveAllocation } from './status';

export interface Watcher {
  /** Whether someone is looking at the cluster's jobs. */
  isLooking(): boolean;
  /** Called once for each allocation that was seen to wait, and now runs. */
  onStart(allocation: LiveAllocation, waitedMs: number): void;
}

/** Keeps a connected cluster's snapshot fresh while someone looks or an allocation is live. It never logs in. */
export class ClusterWatch implements Disposable {
  private readonly waitingSince = new Map<string, number>();
  private readonly listener: Disposable;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly cluster: Cluster,
    private readonly watcher: Watcher,
  ) {
    this.listener = cluster.onDidChange(() => {
      this.noticeStarts();
      this.wake();
    });
    this.wake();
  }

  /** To be called when someone starts to look. */
  wake(): void {
    clearTimeout(this.timer);
    const { cluster } = this;
    if (!this.isWanted) return;
    const askedAt = (cluster.poller.failure ?? cluster.poller.latest)?.askedAt ?? -Infinity;
    // Whoever logs in is about to ask anyway, so the first look waits a moment for that.
    this.timer = setTimeout(this.poll, Math.max(1000, askedAt + RESTING_POLL_MS + 100 - performance.now()));
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.listener.dispose();
  }

  private get live(): LiveAllocation[] {
    const { latest } = this.cluster.poller;
    return latest ? liveAllocations(latest) : [];
  }

  private get isWanted(): boolean {
    return this.cluster.isConnected && (this.watcher.isLooking() || this.live.length > 0);
  }

  private readonly poll = (): void => {
    if (!this.isWanted) return;
    const { poller, connection, environment } = this.cluster;
    poller
      .snapshot(connection.closed, RESTING_POLL_MS)
      .catch((error: unknown) => environment.log.warn(messageOf(error)));
  };

  private noticeStarts(): void {
    const earlier = new Map(this.waitingSince);
    this.waitingSince.clear();
    for (const allocation of this.live) {
      const { state, directory } = allocation;
      const since = earlier.get(directory);
      if (state === 'queued' || state === 'held') this.waitingSince.set(directory, since ?? Date.now());
      else if (state === 'running' && since !== undefined) this.watcher.onStart(allocation, Date.now() - since);
    }
  }
}
