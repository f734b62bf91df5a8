import type { Job } from '../../base/batch';
import type { Emitter } from '../../base/emitter';
import { isProblem, Problem } from '../../base/problem';
import { SharedTask } from '../../base/sharedTask';
import { lastLines } from '../../base/text';
import { isBatchSystem, schedulerWithId } from '../../schedulers';
import type { Query } from '../../schedulers/scheduler';
import { listScript, parseListing } from '../../supervisor/allocationFiles';
import { allocationsRoot } from '../../supervisor/layout';
import type { LoginShell } from '../login/environment';
import { History } from './history';
import type { Snapshot } from './snapshot';
import { tidy } from './tidy';

/** How old a snapshot may be while nothing is happening. */
export const RESTING_POLL_MS = 30_000;
/** A snapshot of this age is as good as a new one. */
export const FRESH_POLL_MS = 2000;

const DIVIDER = '--- jobs ---';
/** For this long after an allocation has ended, its cluster is still asked about it. */
const SETTLING_SECONDS = 10 * 60;

/** Whether a query has got no answer, which says nothing about the jobs. */
export const isSchedulerSilent = (error: unknown): error is Problem =>
  isProblem(error, 'scheduler-unavailable', 'command-timed-out');

/** The one source of news about a cluster's jobs. It asks only when a caller needs fresher news. */
export class Poller {
  /** The last good answer. A failed query leaves it as it is. */
  latest: Snapshot | undefined;
  /** The last query, if the scheduler did not answer it. One that is down is asked no more often than one that is up. */
  failure: { readonly askedAt: number; readonly problem: Problem } | undefined;
  private readonly querying = new SharedTask<Snapshot>();
  readonly history: History;

  constructor(
    private readonly loginNode: LoginShell,
    private readonly changed: Emitter,
  ) {
    this.history = new History(loginNode, changed);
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
      if (!this.latest) void tidy(this.loginNode, snapshot);
      this.latest = snapshot;
      this.history.learnFrom(snapshot);
      this.failure = undefined;
      return this.latest;
    } catch (error) {
      if (isSchedulerSilent(error)) this.failure = { askedAt, problem: error };
      throw error;
    } finally {
      this.changed.fire();
    }
  }

  private async query(askedAt: number, signal: AbortSignal): Promise<Snapshot> {
    const { loginNode } = this;
    const { scheduler, key } = loginNode.environment;
    const usual = loginNode.destinationsOf();
    // Directories come first: a job that they show as submitted is then sure to be listed, or over.
    const listing = listScript(allocationsRoot(loginNode.config.stateDirectory));
    const result = await loginNode.run([listing, `echo '${DIVIDER}'`, this.jobsQuery(usual).script].join('\n'), signal);

    const [directories = '', ...rest] = result.stdout.split(`${DIVIDER}\n`);
    const usualJobs = rest.length > 0 ? this.jobsQuery(usual).parse({ ...result, stdout: rest.join('') }) : undefined;
    if (!usualJobs) throw this.unavailable(result.stderr);
    const all = parseListing(directories, (id) => schedulerWithId(id)?.jobIds.pattern).filter(
      ({ record, directory }) => isBatchSystem(record?.scheduler) || directory.startsWith(key),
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
      const answer = await loginNode.run(query.script, signal);
      const there = query.parse(answer);
      const problem = this.unavailable(answer.stderr);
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
    const { scheduler } = this.loginNode;
    return (destinations === undefined ? undefined : scheduler.destinations?.jobs(destinations)) ?? scheduler.jobs;
  }

  private unavailable(stderr: string): Problem {
    return new Problem('scheduler-unavailable', { place: this.loginNode.name, detail: lastLines(stderr, 2) });
  }
}
