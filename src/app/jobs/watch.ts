import { Lifetime } from '../../base/abort';
import type { Disposable } from '../../base/emitter';
import { needsUser, toProblem } from '../../base/problem';
import { RESTING_POLL_MS } from '../../clusters/jobs/poller';
import { leavingJobs } from '../../clusters/jobs/snapshot';
import type { Cluster } from '../clusters/cluster';
import { allocationsOf, type ListedAllocation } from './listing';

export type News =
  | { readonly kind: 'started'; readonly waitedMs: number }
  /** It waits for something that is out of service. */
  | { readonly kind: 'blocked' }
  /** It will soon end, for this reason. */
  | { readonly kind: 'walltime' | 'idle' };

export interface Watcher {
  /** Whether someone is looking at the cluster's jobs. */
  isLooking(): boolean;
  /** Each piece of news comes once. */
  onNews(allocation: ListedAllocation, news: News): void;
}

/** The names of the allocations that were live when a window last knew, each with whether it was waiting. */
export type LastKnown = Readonly<Record<string, boolean>>;

/** A job's node is free only once the job has left, which takes a few seconds. */
const LEAVING_POLL_MS = 3000;
const WARNING_MS = { walltime: 10 * 60_000, idle: 5 * 60_000 };

/** Keeps a cluster's snapshot fresh while someone looks or an allocation is live. It never raises a prompt. */
export class ClusterWatch implements Disposable {
  private readonly lifetime = new Lifetime();
  private readonly waitingSince = new Map<string, number>();
  private warned = new Set<string>();
  private readonly listener: Disposable;
  private timer: NodeJS.Timeout | undefined;
  private triedAt = -Infinity;
  private awaitsUser = false;

  constructor(
    private readonly cluster: Cluster,
    private readonly watcher: Watcher,
    public lastKnown: LastKnown = {},
  ) {
    for (const [name, isWaiting] of Object.entries(lastKnown)) if (isWaiting) this.waitingSince.set(name, -Infinity);
    this.listener = cluster.onDidChange(() => {
      this.awaitsUser &&= !cluster.isConnected;
      this.readNews();
      this.wake();
    });
    this.readNews();
    this.wake();
  }

  /** To be called when someone starts to look. */
  wake(): void {
    clearTimeout(this.timer);
    if (!this.isWanted) return;
    const { pollFailure: failure, snapshot: latest } = this.cluster;
    const askedAt = Math.max(this.triedAt, (failure ?? latest)?.askedAt ?? -Infinity);
    // Whoever logs in is about to ask anyway, so the first look waits a moment for that.
    this.timer = setTimeout(() => void this.poll(), Math.max(1000, askedAt + this.pollMs + 100 - performance.now()));
  }

  dispose(): void {
    this.lifetime.abort();
    clearTimeout(this.timer);
    this.listener.dispose();
  }

  private get pollMs(): number {
    const { pollFailure: failure, snapshot: latest } = this.cluster;
    const isLeaving = latest && !failure && this.cluster.isConnected && leavingJobs(latest).length > 0;
    return isLeaving && this.watcher.isLooking() ? LEAVING_POLL_MS : RESTING_POLL_MS;
  }

  private get isWanted(): boolean {
    const hasLive = Object.keys(this.lastKnown).length > 0;
    if (this.lifetime.signal.aborted) return false;
    return this.cluster.isConnected ? hasLive || this.watcher.isLooking() : hasLive && !this.awaitsUser;
  }

  private async poll(): Promise<void> {
    if (!this.isWanted) return;
    const { cluster } = this;
    const { signal } = this.lifetime;
    this.triedAt = performance.now();
    try {
      const loginNode = await cluster.connect(signal, 'background');
      await loginNode.poller.snapshot(signal, this.pollMs);
    } catch (error) {
      const problem = toProblem(error, cluster.name);
      this.awaitsUser = needsUser(problem);
      if (!signal.aborted) cluster.log.warn(problem.message);
    }
    this.wake();
  }

  private readNews(): void {
    if (!this.cluster.snapshot) return;
    const live = allocationsOf(this.cluster);
    const isWaiting = ({ state }: ListedAllocation): boolean => state === 'queued' || state === 'held';
    this.lastKnown = Object.fromEntries(live.map((allocation) => [allocation.name, isWaiting(allocation)]));

    // A diagnosis shows its own job, which is short on purpose.
    const announced = live.filter(({ record }) => !record.isDiagnosis);
    const earlier = new Map(this.waitingSince);
    this.waitingSince.clear();
    for (const allocation of announced) {
      const since = earlier.get(allocation.name);
      if (isWaiting(allocation)) this.waitingSince.set(allocation.name, since ?? Date.now());
      else if (allocation.state === 'running' && since !== undefined) {
        this.watcher.onNews(allocation, { kind: 'started', waitedMs: Date.now() - since });
      }
    }
    this.warn(announced);
  }

  private warn(live: readonly ListedAllocation[]): void {
    const due = new Set<string>();
    for (const allocation of live) {
      const isNear = (kind: keyof typeof WARNING_MS, at: number | undefined): boolean =>
        allocation.state === 'running' && at !== undefined && at - Date.now() <= WARNING_MS[kind];
      for (const [kind, isDue] of [
        ['walltime', isNear('walltime', allocation.endsAt)],
        ['idle', isNear('idle', allocation.idleAt)],
        ['blocked', allocation.isBlocked],
      ] as const) {
        const id = `${kind} ${allocation.name}`;
        if (!isDue) continue;
        due.add(id);
        if (!this.warned.has(id)) this.watcher.onNews(allocation, { kind });
      }
    }
    this.warned = due;
  }
}
