import type { Emitter } from '../base/emitter';
import { isProblem, Problem } from '../base/problem';
import { SharedTask } from '../base/sharedTask';
import { lastLines } from '../base/text';
import { none } from '../schedulers/none';
import type { Ending, Job, Query } from '../schedulers/scheduler';
import { listScript, parseListing, type AllocationEntry } from '../supervisor/allocationFiles';
import { allocationsRoot } from '../supervisor/layout';
import type { Cluster } from './cluster';
import { History } from './history';
import { tidy } from './tidy';

/** How old a snapshot may be while nothing is happening. */
export const RESTING_POLL_MS = 30_000;
/** A snapshot of this age is as good as a new one. */
export const FRESH_POLL_MS = 2000;

const DIVIDER = '--- jobs ---';
/** For this long after an allocation has ended, its cluster is still asked about it. */
const SETTLING_SECONDS = 10 * 60;

export interface Snapshot {
  /** When the query was sent, by `performance.now()`. */
  readonly askedAt: number;
  /** When it was answered, by the wall clock. */
  readonly takenAt: number;
  readonly entries: readonly AllocationEntry[];
  readonly jobs: readonly Job[];
  /** Allocations on one of the login node's other clusters, which did not answer. They are not in `entries`. */
  readonly unknown: readonly { readonly entry: AllocationEntry; readonly problem: Problem }[];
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
  readonly history: History;

  constructor(
    private readonly cluster: Cluster,
    private readonly changed: Emitter,
  ) {
    this.history = new History(cluster, changed);
  }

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
      this.latest = snapshot;
      this.history.learnFrom(snapshot);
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
    const { cluster } = this;
    const { scheduler, key } = cluster.loginNode;
    const usual = cluster.destinationsOf();
    // Directories come first: a job that they show as submitted is then sure to be listed, or over.
    const listing = listScript(allocationsRoot(cluster.config.stateDirectory));
    const result = await cluster.run([listing, `echo '${DIVIDER}'`, this.jobsQuery(usual).script].join('\n'), signal);

    const [directories = '', ...rest] = result.stdout.split(`${DIVIDER}\n`);
    const usualJobs = rest.length > 0 ? this.jobsQuery(usual).parse({ ...result, stdout: rest.join('') }) : undefined;
    if (!usualJobs) throw this.silence(result.stderr);
    const all = parseListing(directories).filter(
      ({ record, directory }) => record?.scheduler !== none.id || directory.startsWith(key),
    );

    // A preset or a job script may have sent a job to another of the login node's clusters.
    const elsewhere = all.filter(
      ({ record, destination, ending, ageSeconds }) =>
        scheduler.destinations &&
        record?.scheduler === scheduler.id &&
        destination !== usual &&
        (ending === undefined || ageSeconds < SETTLING_SECONDS),
    );
    const jobs = [...usualJobs];
    const unknown: Snapshot['unknown'][number][] = [];
    for (const destination of new Set(elsewhere.map((entry) => entry.destination))) {
      const query = this.jobsQuery(destination);
      const answer = await cluster.run(query.script, signal);
      const there = query.parse(answer);
      const problem = this.silence(answer.stderr);
      if (there) jobs.push(...there.filter((job) => !jobs.some(({ id, name }) => id === job.id && name === job.name)));
      else
        unknown.push(
          ...elsewhere.filter((entry) => entry.destination === destination).map((entry) => ({ entry, problem })),
        );
    }

    const entries = all.filter((entry) => !unknown.some((each) => each.entry === entry));
    return { askedAt, takenAt: Date.now(), entries, jobs, unknown, endings: this.history.endings };
  }

  private jobsQuery(destinations: string | undefined): Query<Job[]> {
    const { scheduler } = this.cluster;
    return (destinations === undefined ? undefined : scheduler.destinations?.jobs(destinations)) ?? scheduler.jobs;
  }

  private silence(stderr: string): Problem {
    return new Problem('scheduler-unavailable', { place: this.cluster.name, words: lastLines(stderr, 2) });
  }
}
