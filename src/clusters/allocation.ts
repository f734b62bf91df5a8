import { Problem } from '../base/problem';
import { lastLines } from '../base/text';
import { awaitScript, parseAwaited, tailScript, type PublishedFile } from '../supervisor/allocationFiles';
import { allocationsRoot } from '../supervisor/layout';
import type { Cluster } from './cluster';
import { endReason, liveAllocations, type LiveAllocation } from './status';

type Identity = Pick<LiveAllocation, 'directory' | 'name' | 'job' | 'idleSeconds'>;

/** A job with the supervisor in it, and the directory through which the two sides talk. */
export class Allocation {
  readonly job: string;
  readonly idleSeconds: number;
  readonly path: string;
  private readonly name: string;
  private readonly knownSince = performance.now();

  constructor(
    readonly cluster: Cluster,
    { directory, name, job, idleSeconds }: Identity,
  ) {
    this.job = job;
    this.name = name;
    this.idleSeconds = idleSeconds;
    this.path = `${allocationsRoot(cluster.config.stateDirectory)}/${directory}`;
  }

  /** Rejects with "job-ended" once the job is over, or has been told to end. */
  async status(signal: AbortSignal, maxAgeMs = 0): Promise<LiveAllocation> {
    // An answer from before the submission would say that there is no such job.
    const snapshot = await this.cluster.poller.snapshot(
      signal,
      Math.min(maxAgeMs, performance.now() - this.knownSince),
    );
    const live = liveAllocations(snapshot).find(({ name }) => name === this.name);
    if (live && live.state !== 'ending') return live;

    const words = endReason(snapshot, this.name) ?? '';
    throw new Problem('job-ended', { place: this.cluster.name, job: this.job, words });
  }

  /** The first of `files` that is published within `seconds`. Paths are relative to the directory. */
  async awaitFile(files: readonly string[], seconds: number, signal: AbortSignal): Promise<PublishedFile | undefined> {
    return parseAwaited((await this.cluster.run(awaitScript(this.path, files, seconds), signal)).stdout);
  }

  async lastLinesOf(file: string, signal: AbortSignal): Promise<string> {
    return lastLines((await this.cluster.run(tailScript(this.path, file), signal)).stdout);
  }
}
