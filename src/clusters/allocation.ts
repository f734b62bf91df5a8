import { setTimeout as delay } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { Problem } from '../base/problem';
import { lastLines, redact } from '../base/text';
import { none } from '../schedulers/none';
import type { Scheduler } from '../schedulers/scheduler';
import {
  awaitScript,
  keepScript,
  logScript,
  parseAwaited,
  tailScript,
  type AllocationRecord,
  type PublishedFile,
} from '../supervisor/allocationFiles';
import { allocationsRoot } from '../supervisor/layout';
import { labelsScript, parseLabels } from '../supervisor/runFiles';
import type { Cluster } from './cluster';
import type { Snapshot } from './poller';
import { requestSchema, toRequest } from './request';
import { endReason, liveAllocations, type LiveAllocation } from './status';

type Identity = Pick<LiveAllocation, 'directory' | 'record' | 'job'>;

const REASON_PAUSES_MS = [1000, 2000];

/** A job with the supervisor in it, and the directory through which the two sides talk. */
export class Allocation {
  readonly job: string;
  readonly record: AllocationRecord;
  readonly path: string;
  private readonly knownSince = performance.now();

  constructor(
    readonly cluster: Cluster,
    { directory, record, job }: Identity,
  ) {
    this.job = job;
    this.record = record;
    this.path = `${allocationsRoot(cluster.config.stateDirectory)}/${directory}`;
  }

  /** Not the cluster's, if this is a supervisor on its login node. */
  get scheduler(): Scheduler {
    return this.record.scheduler === none.id ? none : this.cluster.scheduler;
  }

  /** Whether Remote Profiler submitted the job, and so may cancel it. */
  get ownsJob(): boolean {
    return this.record.scheduler !== none.id && this.record.adopted === undefined;
  }

  /** Whether no other user's job can be on its node. */
  get isExclusive(): boolean {
    const { data } = requestSchema.safeParse(this.record.request);
    return data !== undefined && this.scheduler.isExclusive(toRequest(data));
  }

  /** Rejects with "job-ended" once the job is over, or has been told to end. */
  async status(signal: AbortSignal, maxAgeMs = 0): Promise<LiveAllocation> {
    const snapshot = await this.cluster.poller.snapshot(signal, maxAgeMs);
    const live = liveAllocations(snapshot).find(({ record }) => record.name === this.record.name);
    if (live && live.state !== 'ending') return live;
    // An answer from before the submission says that there is no such job.
    if (snapshot.askedAt < this.knownSince) return this.status(signal);

    throw await this.explainEnd(snapshot, signal);
  }

  /** The first of `files` that is published within `seconds`. Paths are relative to the directory. */
  async awaitFile(files: readonly string[], seconds: number, signal: AbortSignal): Promise<PublishedFile | undefined> {
    const script = awaitScript(this.path, files, seconds);
    return parseAwaited((await this.cluster.connection.run(script, { signal, hasPulse: true })).stdout);
  }

  async lastLinesOf(file: string, signal: AbortSignal): Promise<string> {
    return lastLines((await this.cluster.run(tailScript(this.path, file), signal)).stdout);
  }

  /** While it is kept, idleness does not end it. */
  async keep(isKept: boolean, signal: AbortSignal): Promise<void> {
    const { status, stderr } = await this.cluster.run(keepScript(this.path, isKept), signal);
    if (status !== 0) throw new Problem('state-unwritable', { place: this.cluster.name, words: lastLines(stderr) });
  }

  /** The labelled runs that are live in it, whoever asked for them. */
  async listRuns(signal: AbortSignal): Promise<{ key: string; label: unknown }[]> {
    return parseLabels((await this.cluster.run(labelsScript(this.path), signal)).stdout);
  }

  async readLog(signal: AbortSignal): Promise<string> {
    return redact(stripVTControlCharacters((await this.cluster.run(logScript(this.path), signal)).stdout));
  }

  private async explainEnd(first: Snapshot, signal: AbortSignal): Promise<Problem> {
    const { cluster, job, record } = this;
    const place = cluster.name;
    let snapshot = first;
    // A scheduler says why only when the job's processes are gone.
    const isSettling = (): boolean =>
      endReason(snapshot, record.name) === undefined && snapshot.jobs.some(({ id }) => id === job);
    for (const pause of REASON_PAUSES_MS) {
      if (!isSettling()) break;
      await delay(pause, undefined, { signal });
      snapshot = await cluster.poller.snapshot(signal).catch(() => snapshot);
    }

    const words = endReason(snapshot, record.name) ?? '';
    if (snapshot.entries.some((entry) => entry.record?.name === record.name && entry.ending === 'full')) {
      return new Problem('state-unwritable', { place, words: `job ${job} has ended, as ${words}` });
    }
    const isStillRunning = snapshot.jobs.some(({ id, state }) => id === record.adopted && state === 'running');
    return new Problem('job-ended', { place, job, words, isStillRunning });
  }
}
