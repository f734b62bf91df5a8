import type { Emitter } from '../base/emitter';
import { Problem } from '../base/problem';
import { SharedTask } from '../base/sharedTask';
import { lastLines } from '../base/text';
import type { Job } from '../schedulers/scheduler';
import { listScript, parseListing, type AllocationEntry } from '../supervisor/allocationFiles';
import { allocationsRoot } from '../supervisor/layout';
import type { Cluster } from './cluster';

/** How old a snapshot may be while nothing is happening. */
export const RESTING_POLL_MS = 30_000;

const DIVIDER = '--- jobs ---';

export interface Snapshot {
  /** When the query was sent, by `performance.now()`. */
  readonly askedAt: number;
  /** When it was answered, by the wall clock. */
  readonly takenAt: number;
  readonly entries: readonly AllocationEntry[];
  readonly jobs: readonly Job[];
}

/** The one source of news about a cluster's jobs. It asks only when a caller needs fresher news. */
export class Poller {
  /** The last good answer. A failed query leaves it as it is. */
  latest: Snapshot | undefined;
  private readonly querying = new SharedTask<Snapshot>();

  constructor(
    private readonly cluster: Cluster,
    private readonly changed: Emitter,
  ) {}

  async snapshot(signal: AbortSignal, maxAgeMs = 0): Promise<Snapshot> {
    const oldestAllowed = performance.now() - maxAgeMs;
    let snapshot = this.latest;
    // A query that was already on its way may be too old for this caller.
    while (!snapshot || snapshot.askedAt < oldestAllowed) {
      snapshot = await this.querying.join(signal, (shared) => this.query(shared));
    }
    return snapshot;
  }

  private async query(signal: AbortSignal): Promise<Snapshot> {
    const { scheduler, config, name } = this.cluster;
    const askedAt = performance.now();
    // Directories come first: a job that they show as submitted is then sure to be listed, or over.
    const script = [listScript(allocationsRoot(config.stateDirectory)), `echo '${DIVIDER}'`, scheduler.jobs.script];
    const result = await this.cluster.run(script.join('\n'), signal);

    const [listing = '', ...rest] = result.stdout.split(`${DIVIDER}\n`);
    const jobs = rest.length > 0 ? scheduler.jobs.parse({ ...result, stdout: rest.join('') }) : undefined;
    if (!jobs) throw new Problem('scheduler-unavailable', { place: name, words: lastLines(result.stderr, 2) });

    this.latest = { askedAt, takenAt: Date.now(), entries: parseListing(listing), jobs };
    this.changed.fire();
    return this.latest;
  }
}
