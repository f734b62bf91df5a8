import { stripVTControlCharacters } from 'node:util';
import { Problem } from '../base/problem';
import { lastLines, redact } from '../base/text';
import { none } from '../schedulers/none';
import type { JobAddress, Scheduler } from '../schedulers/scheduler';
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
import { explainEnd } from './ending';
import { requestOf } from './request';
import { assertKnown, isEndedFromOutside, jobOf, liveAllocations, type LiveAllocation } from './status';

type Identity = Pick<LiveAllocation, 'directory' | 'record' | 'job' | 'destination' | 'number'>;

/** A job with the supervisor in it, and the directory through which the two sides talk. */
export class Allocation {
  readonly job: string;
  readonly address: JobAddress;
  readonly record: AllocationRecord;
  readonly path: string;
  private readonly knownSince = performance.now();

  constructor(
    readonly cluster: Cluster,
    { directory, record, job, destination, number }: Identity,
  ) {
    this.job = job;
    this.address = { id: job, destination, number };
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

  /** Whether the last poll showed that its job has ended, or that the scheduler is ending it. */
  get isOver(): boolean {
    const { latest } = this.cluster.poller;
    const entry = latest?.entries.find(({ record }) => record?.name === this.record.name);
    if (!latest || !entry || latest.askedAt < this.knownSince) return false;
    return isEndedFromOutside(entry) || (jobOf(entry, latest.jobs)?.state ?? 'ended') === 'ended';
  }

  /** Whether no other user's job can be on its node. */
  get isExclusive(): boolean {
    const request = requestOf(this.record);
    return request !== undefined && this.scheduler.isExclusive(request);
  }

  /** Rejects with "job-ended" once the job is over, or has been told to end. */
  async status(signal: AbortSignal, maxAgeMs = 0): Promise<LiveAllocation> {
    const snapshot = await this.cluster.poller.snapshot(signal, maxAgeMs);
    const live = liveAllocations(snapshot).find(({ record }) => record.name === this.record.name);
    if (live && live.state !== 'ending') return live;
    assertKnown(snapshot, ({ record }) => record?.name === this.record.name);
    // An answer from before the submission says that there is no such job.
    if (snapshot.askedAt < this.knownSince) return this.status(signal);

    throw await explainEnd(this, snapshot, signal);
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
}
