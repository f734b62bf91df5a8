import { randomBytes } from 'node:crypto';
import { StringDecoder } from 'node:string_decoder';
import { onAbort, withAnySignal } from '../../base/abort';
import type { DirectoryFault } from '../../base/catalogue/job';
import { isProblem } from '../../base/problem';
import { lastLines } from '../../base/text';
import type { Allocation } from '../../clusters/allocation';
import type { Cluster } from '../../clusters/cluster';
import type { JobNode } from '../../clusters/jobNode';
import { place, type Placement } from '../../clusters/placement';
import { RESTING_POLL_MS } from '../../clusters/poller';
import { reserveAlone } from '../../clusters/reserve';
import { Run } from '../../clusters/run';
import { listScratch, scratchCandidates, unusableDirectory, type DirectorySetting } from '../../clusters/scratch';
import type { LiveAllocation } from '../../clusters/status';
import { probeScratchPart } from '../../supervisor/scratchFiles';
import { awaitNode, statusIfKnown } from '../awaitStart';
import { despiteDrops } from '../despiteDrops';
import { Tenancy } from '../tenancy';
import { refusalOf } from './problems';

export interface Progress {
  /** "reserving", "queued", "building", "checking", "collecting", "summarising" or "reconnecting". */
  onStep(step: string, allocation?: Pick<LiveAllocation, 'job'> & Partial<LiveAllocation>): void;
  onOutput(text: string): void;
  /** From here on, the collection needs no client. */
  onScheduled?(path: string, job: string): void;
}

export interface WorkOptions {
  readonly placement: Placement;
  /** Whether a job that has to be made for this stays afterwards, for the next one. */
  readonly keepsJob: boolean;
  /** Make a job for it even if one is held. */
  readonly ownJob?: boolean | undefined;
  readonly progress: Progress;
  /** Stops the collection. What it has by then is kept, and summarised. */
  readonly stop: AbortSignal;
  /** Stops watching, and lets it run. */
  readonly detach: AbortSignal;
}

export interface Work {
  /** The tool's. */
  readonly title: string;
  /** Those of the tool on this computer, if the two must match. */
  readonly localVersions?: readonly string[];
  /** The setting that says where it writes its result. */
  readonly directory?: DirectorySetting;
  scriptIn(allocation: Allocation): string;
  onScheduled?(job: string): void;
  onNotes?(notes: readonly string[], node: JobNode): void;
}

export interface Outcome {
  readonly status: number | undefined;
  /** The node's name. */
  readonly place: string;
  /** The last lines of its output. */
  readonly words: string;
}

/** Runs a script in a job that stays busy for it, and follows it to its end. Rejects if the script refuses. */
export async function runToEnd(cluster: Cluster, work: Work, options: WorkOptions): Promise<Outcome> {
  const { placement, progress, stop, detach, ownJob } = options;
  const surviving = <T>(step: () => Promise<T>, signal: AbortSignal): Promise<T> =>
    despiteDrops(cluster, step, (problem) => problem && progress.onStep('reconnecting'), signal);

  if (!('allocation' in placement)) progress.onStep('reserving');
  const reservation =
    ownJob && 'request' in placement
      ? await reserveAlone(cluster, stop, placement.request)
      : await place(cluster, placement, ({ id }) => progress.onStep('queued', { job: id }), stop);
  const { allocation, isNew } = reservation;
  const tenancy = new Tenancy(reservation, () => true);
  const endsJob = isNew && (ownJob === true || !options.keepsJob);
  const request = { key: `collect-${randomBytes(4).toString('hex')}`, setup: cluster.config.setup, replace: false };

  let run: Run | undefined;
  try {
    stop.throwIfAborted();
    const requested = await Run.request(allocation, {
      ...request,
      script: probeScratchPart(scratchCandidates(cluster)) + work.scriptIn(allocation),
      work: endsJob ? 'last' : 'busy',
    });
    run = requested;
    work.onScheduled?.(allocation.job);
    const node = await withAnySignal([stop, detach], (signal) =>
      surviving(() => awaitTurn(requested, progress, signal), signal),
    );

    const stopListening = onAbort(
      stop,
      () => void surviving(() => requested.interrupt(), detach).catch(() => undefined),
    );
    const following = follow(requested, node, work, progress, (step) => surviving(step, detach), detach);
    const { refusal, ...outcome } = await following.finally(stopListening);
    const fault = /^directory-unusable (\S+)/.exec(refusal)?.[1] as DirectoryFault | undefined;
    if (fault) {
      const setting = (fault === 'noexec' ? undefined : work.directory) ?? 'stateDirectory';
      throw unusableDirectory(cluster, setting, fault, await listScratch(cluster, detach, requested.name));
    }
    if (refusal !== '') throw refusalOf(refusal, { ...outcome, tool: work.title, localVersions: work.localVersions });
    return outcome;
  } catch (error) {
    // Only the user's Stop, or a job that cannot run, takes a scheduled collection back.
    if (error === stop.reason || isProblem(error, 'job-unrunnable', 'state-unwritable')) {
      await run?.interrupt();
      await tenancy.leave();
    }
    throw error;
  } finally {
    await tenancy.detach();
  }
}

/** Resolves with the node or, if a short run and its job are over before that is seen, with undefined. */
async function awaitTurn(run: Run, progress: Progress, signal: AbortSignal): Promise<JobNode | undefined> {
  const onNews = (live: LiveAllocation): void => {
    if (live.state !== 'running') progress.onStep('queued', live);
  };
  try {
    return await awaitNode(run.allocation, onNews, signal);
  } catch (error) {
    signal.throwIfAborted();
    if (isProblem(error, 'job-ended') && (await run.readFrom(0, 0, signal)).hasEnded) return undefined;
    throw error;
  }
}

/** Passes a run's output and notes on until it ends. */
async function follow(
  run: Run,
  node: JobNode | undefined,
  work: Work,
  progress: Progress,
  surviving: <T>(step: () => Promise<T>) => Promise<T>,
  signal: AbortSignal,
): Promise<Outcome & { refusal: string }> {
  const { job, cluster } = run.allocation;
  const place = node?.name ?? cluster.name;
  const decoder = new StringDecoder();
  let [offset, knownNotes, lastStep, tail] = [0, 0, '', ''];
  for (;;) {
    const news = await surviving(() => run.readFrom(offset, knownNotes, signal));
    const { output, step, notes, status, refusal } = news;
    const text = decoder.write(output);
    offset += output.length;
    tail = (tail + text).slice(-4096);
    if (step !== lastStep) progress.onStep((lastStep = step), { job, node: place });
    progress.onOutput(text);
    if (node && notes.length > knownNotes) work.onNotes?.(notes, node);
    knownNotes = notes.length;

    if (output.length > 0) continue;
    if (news.hasEnded) return { refusal, status, place, words: lastLines(tail) };
    await surviving(() => statusIfKnown(run.allocation, signal, RESTING_POLL_MS));
  }
}
