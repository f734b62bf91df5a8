import { stripVTControlCharacters } from 'node:util';
import type { JobAddress } from '../../base/batch';
import { Problem } from '../../base/problem';
import { lastLines, redact } from '../../base/text';
import { isBatchSystem, noScheduler } from '../../schedulers';
import type { Scheduler } from '../../schedulers/scheduler';
import {
  awaitScript,
  keepScript,
  logScript,
  parseAwaited,
  parseHostName,
  tailScript,
  usersScript,
  type AllocationRecord,
  type PublishedFile,
} from '../../supervisor/allocationFiles';
import { allocationsRoot } from '../../supervisor/layout';
import { labelsScript, parseLabels } from '../../supervisor/runFiles';
import { requestOf } from '../config/request';
import { entryOf, isEndedFromOutside, jobOf, liveAllocationOf, type LiveAllocation } from '../jobs/snapshot';
import type { LoginNode } from '../loginNode';
import { explainEnd } from './ending';

type Identity = Pick<LiveAllocation, 'directory' | 'record' | 'job' | 'destination' | 'number'>;

interface OtherUse {
  /** A collection is running. */
  readonly isBusy: boolean;
  /** Another client is using it. */
  readonly isShared: boolean;
  /** A terminal has been opened in it, and something may still run there. */
  readonly hadTerminal: boolean;
}

/** A job with the supervisor in it, and the directory through which the two sides talk. */
export class Allocation {
  readonly job: string;
  readonly address: JobAddress;
  readonly record: AllocationRecord;
  readonly path: string;
  private readonly knownSince = performance.now();

  constructor(
    readonly loginNode: LoginNode,
    { directory, record, job, destination, number }: Identity,
    /** Whether this client has just made it. */
    readonly isNew = false,
  ) {
    this.job = job;
    this.address = { id: job, destination, number };
    this.record = record;
    this.path = `${allocationsRoot(loginNode.config.stateDirectory)}/${directory}`;
  }

  /** Not the cluster's, if this is a supervisor on its login node. */
  get scheduler(): Scheduler {
    return isBatchSystem(this.record.scheduler) ? this.loginNode.scheduler : noScheduler;
  }

  /** Whether Remote Profiler submitted the job, and so may cancel it. */
  get ownsJob(): boolean {
    return isBatchSystem(this.record.scheduler) && this.record.adopted === undefined;
  }

  /** Whether the last poll showed that its supervisor has started. */
  get hasStarted(): boolean {
    const { latest } = this.loginNode.poller;
    return latest !== undefined && entryOf(latest, this.record.name)?.hasStarted === true;
  }

  /** Whether the last poll showed that its job has ended, or that the scheduler is ending it. */
  get isOver(): boolean {
    const { latest } = this.loginNode.poller;
    const entry = latest && entryOf(latest, this.record.name);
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
    const snapshot = await this.loginNode.poller.snapshot(signal, maxAgeMs);
    const live = liveAllocationOf(snapshot, this.record.name);
    if (live && live.state !== 'ending') return live;
    // An answer from before the submission says that there is no such job.
    if (snapshot.askedAt < this.knownSince) return this.status(signal);

    throw await explainEnd(this, snapshot, signal);
  }

  /** The first of `files` that is published within `seconds`. Paths are relative to the directory. */
  async awaitFile(files: readonly string[], seconds: number, signal: AbortSignal): Promise<PublishedFile | undefined> {
    const script = awaitScript(this.path, files, seconds);
    return parseAwaited((await this.loginNode.connection.run(script, { signal, hasPulse: true })).stdout);
  }

  /** What its node calls itself, if it has started. Unlike the scheduler's name, this is still known after its end. */
  async readHostName(signal: AbortSignal): Promise<string | undefined> {
    return parseHostName((await this.awaitFile(['node'], 0, signal))?.text ?? '');
  }

  async lastLinesOf(file: string, signal: AbortSignal): Promise<string> {
    return lastLines((await this.loginNode.run(tailScript(this.path, file), signal)).stdout);
  }

  /** While it is kept, idleness does not end it. */
  async keep(isKept: boolean, signal: AbortSignal): Promise<void> {
    const { status, stderr } = await this.loginNode.run(keepScript(this.path, isKept), signal);
    if (status !== 0) throw new Problem('state-unwritable', { place: this.loginNode.name, detail: lastLines(stderr) });
  }

  /** The labelled runs that are live in it, whoever asked for them. */
  async listRuns(signal: AbortSignal): Promise<{ key: string; label: unknown }[]> {
    return parseLabels((await this.loginNode.run(labelsScript(this.path), signal)).stdout);
  }

  /** What ending it would take from others. Clients whose names start with `ownClients` do not count as others. */
  async otherUse(ownClients = this.loginNode.cluster.environment.clientName): Promise<OtherUse> {
    const { stdout } = await this.loginNode.run(usersScript(this.path, ownClients));
    return {
      isBusy: stdout.includes('busy'),
      isShared: stdout.includes('shared'),
      hadTerminal: stdout.includes('terminal'),
    };
  }

  async readLog(signal: AbortSignal): Promise<string> {
    return redact(stripVTControlCharacters((await this.loginNode.run(logScript(this.path), signal)).stdout));
  }
}
