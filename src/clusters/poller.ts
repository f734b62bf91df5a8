import type { Emitter } from '../base/emitter';
import { isProblem, Problem } from '../base/problem';
import { SharedTask } from '../base/sharedTask';
import { lastLines } from '../base/text';
import { none } from '../schedulers/none';
import type { Ending, Job } from '../schedulers/scheduler';
import { listScript, parseListing, type AllocationEntry } from '../supervisor/allocationFiles';
import { allocationsRoot } from '../supervisor/layout';
import type { Cluster } from './cluster';
import { endedAllocations } from './status';
import { tidy } from './tidy';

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
  /** What is known of allocations that have ended lately, by name. */
  readonly endings: ReadonlyMap<string, Ending>;
}

/** The one source of news about a cluster's jobs. It asks only when a caller needs fresher news. */
export class Poller {
  /** The last good answer. A failed query leaves it as it is. */
  latest: Snapshot | undefined;
  /** The last query, if the scheduler did not answer it. One that is down is asked no more often than one that is up. */
  failure: { readonly askedAt: number; readonly problem: Problem } | undefined;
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
      if (this.failure && this.failure.askedAt >= oldestAllowed) throw this.failure.problem;
      snapshot = await this.querying.join(signal, (shared) => this.refresh(shared));
    }
    return snapshot;
  }

  private async refresh(signal: AbortSignal): Promise<Snapshot> {
    const askedAt = performance.now();
    try {
      const snapshot = await this.query(askedAt, signal);
      if (!this.latest) void tidy(this.cluster, snapshot);
      this.latest = { ...snapshot, endings: await this.learnEndings(snapshot, signal) };
      this.failure = undefined;
      return this.latest;
    } catch (error) {
      if (isProblem(error, 'scheduler-unavailable', 'command-timed-out')) this.failure = { askedAt, problem: error };
      throw error;
    } finally {
      this.changed.fire();
    }
  }

  private async query(askedAt: number, signal: AbortSignal): Promise<Snapshot> {
    const { config, name } = this.cluster;
    const { scheduler, key } = this.cluster.loginNode;
    // Directories come first: a job that they show as submitted is then sure to be listed, or over.
    const script = [listScript(allocationsRoot(config.stateDirectory)), `echo '${DIVIDER}'`, scheduler.jobs.script];
    const result = await this.cluster.run(script.join('\n'), signal);

    const [listing = '', ...rest] = result.stdout.split(`${DIVIDER}\n`);
    const jobs = rest.length > 0 ? scheduler.jobs.parse({ ...result, stdout: rest.join('') }) : undefined;
    if (!jobs) throw new Problem('scheduler-unavailable', { place: name, words: lastLines(result.stderr, 2) });
    const isHere = ({ record, directory }: AllocationEntry): boolean =>
      record?.scheduler !== none.id || directory.startsWith(key);
    return {
      askedAt,
      takenAt: Date.now(),
      entries: parseListing(listing).filter(isHere),
      jobs,
      endings: this.latest?.endings ?? new Map(),
    };
  }

  /** The scheduler's history is asked once about each job, when it has settled. */
  private async learnEndings(snapshot: Snapshot, signal: AbortSignal): Promise<Map<string, Ending>> {
    const { scheduler } = this.cluster;
    const endings = new Map<string, Ending>();
    for (const { job, record } of endedAllocations(snapshot)) {
      const listed = snapshot.jobs.find(({ id }) => id === job);
      if (record.scheduler !== scheduler.id || (listed && (listed.state !== 'ended' || !listed.reason))) continue;
      let ending = snapshot.endings.get(record.name);
      if (!ending) {
        const query = scheduler.ending?.(job);
        const history = query?.parse(await this.cluster.run(query.script, signal));
        ending = { joules: history?.joules, reason: listed?.reason ?? history?.reason };
      }
      endings.set(record.name, ending);
    }
    return endings;
  }
}
