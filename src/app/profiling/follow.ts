import { StringDecoder } from 'node:string_decoder';
import { onAbort, withAnySignal } from '../../base/abort';
import type { JobRequest } from '../../base/batch';
import type { DirectoryFault, DirectorySetting } from '../../base/catalogue/job';
import { isProblem } from '../../base/problem';
import { lastLines } from '../../base/text';
import type { Allocation } from '../../clusters/allocations/allocation';
import type { JobNode } from '../../clusters/allocations/jobNode';
import type { Lease } from '../../clusters/allocations/lease';
import type { Preparation, Run } from '../../clusters/allocations/run';
import { listScratch, unusableDirectory } from '../../clusters/files/scratch';
import { RESTING_POLL_MS } from '../../clusters/jobs/poller';
import { leavingJobs, type LiveAllocation } from '../../clusters/jobs/snapshot';
import type { LoginNode } from '../../clusters/loginNode';
import type { Result } from '../../profile/result';
import type { Programs } from '../../profilers/profiler';
import { awaitNode, statusIfKnown } from '../jobs/awaitStart';
import { retryOnDisconnect } from '../jobs/retry';
import { reportedProblem } from '../results/problems';

/** Reads from the cluster as soon as a result is as it will stay. It never settles for a run that fails. */
export type WhenEnded = <T>(read: (loginNode: LoginNode) => Promise<T>) => Promise<T>;

export interface Progress {
  /** "reserving", "queued", "waiting", "building", "checking", "collecting", "summarising" or "reconnecting". */
  onStep(step: string, allocation?: Pick<LiveAllocation, 'job'> & Partial<LiveAllocation>): void;
  onOutput(text: string): void;
  /** From here on, the collection needs no client. `path` is its result's. */
  onScheduled?(path: string, job: string, runDirectory: string): void;
  /** Its end is near. `finding` may have the result a little before the run has tidied up. */
  onEnding?(path: string, whenEnded: WhenEnded, finding: Promise<Result | undefined>): void;
}

export const NO_PROGRESS: Progress = { onStep: () => undefined, onOutput: () => undefined };

export interface Watching {
  readonly progress: Progress;
  /** Stops the collection. What it has by then is kept, and summarised. */
  readonly stop: AbortSignal;
  /** Stops watching, and lets it run. */
  readonly detach: AbortSignal;
}

export interface Work {
  /** The profiler's title, for messages. */
  readonly title: string;
  /** The profiler's releases on this computer, where the node must have one of them. */
  readonly localReleases?: readonly string[];
  /** The setting that says where it writes its result. */
  readonly directory?: DirectorySetting;
  readonly programs: Programs;
  /** The request for a job that is made for it. */
  enlarge?(request: JobRequest): JobRequest;
  /** Why a job that is held will not do. */
  whyUnfit?(held: LiveAllocation, request: JobRequest): Promise<string | undefined>;
  /** Called before it is sent to a job. */
  prepare?(allocation: Allocation): Promise<Preparation>;
  onScheduled?(run: Run): void;
  onStep?(step: string): void;
  /** Called as soon as it has ended with no refusal, so that what follows need not wait for the tidying. */
  onEnded?(): void;
  onNotes?(notes: readonly string[], node: JobNode): void;
}

export interface RunEnd {
  readonly status: number | undefined;
  /** The node's name. */
  readonly place: string;
  /** The last lines of its output. */
  readonly detail: string;
}

/** Follows a requested run to its end. Rejects if it refuses. */
export async function followToEnd(
  run: Run,
  lease: Lease,
  work: Omit<Work, 'programs'>,
  { progress, stop, detach }: Watching,
): Promise<RunEnd> {
  const { loginNode } = run.allocation;
  const retrying = <T>(step: () => Promise<T>, signal: AbortSignal): Promise<T> =>
    retryOnDisconnect(loginNode, step, (problem) => problem && progress.onStep('reconnecting'), signal);

  try {
    const node = await withAnySignal([stop, detach], (signal) =>
      retrying(() => awaitJob(run, progress, signal), signal),
    );
    const stopListening = onAbort(stop, () => void retrying(() => run.interrupt(), detach).catch(() => undefined));
    const following = relay(run, node, work, progress, (step) => retrying(step, detach), detach);
    const { refusal, ...outcome } = await following.finally(stopListening);

    const fault = /^directory-unusable (\S+)/.exec(refusal)?.[1] as DirectoryFault | undefined;
    if (fault) {
      const setting = (fault === 'noexec' ? undefined : work.directory) ?? 'stateDirectory';
      throw unusableDirectory(loginNode, setting, fault, await listScratch(loginNode, detach, run.name));
    }
    if (refusal === '') {
      work.onEnded?.();
      return outcome;
    }
    const { job } = run.allocation;
    throw reportedProblem(refusal, {
      place: outcome.place,
      output: outcome.detail,
      job,
      tool: work.title,
      localReleases: work.localReleases,
    });
  } catch (error) {
    // Only the user's Stop, or a job that cannot run, takes a scheduled collection back.
    if (error === stop.reason || isProblem(error, 'job-unrunnable', 'state-unwritable')) {
      await run.interrupt();
      await lease.leave();
    }
    throw error;
  }
}

/** Resolves with the node or, if the job is over before that is seen and the run has got to start, with undefined. */
async function awaitJob(run: Run, progress: Progress, signal: AbortSignal): Promise<JobNode | undefined> {
  const onNews = (live: LiveAllocation): void => {
    if (live.state !== 'running') progress.onStep('queued', live);
  };
  try {
    return await awaitNode(run.allocation, onNews, signal);
  } catch (error) {
    signal.throwIfAborted();
    if (!isProblem(error, 'job-ended')) throw error;
    const { hasEnded, step } = await run.readFrom(0, 0, signal);
    if (hasEnded || step !== '') return undefined;
    throw error;
  }
}

/** Passes a run's output and notes on until it ends. */
async function relay(
  run: Run,
  node: JobNode | undefined,
  work: Omit<Work, 'programs'>,
  progress: Progress,
  retrying: <T>(step: () => Promise<T>) => Promise<T>,
  signal: AbortSignal,
): Promise<RunEnd & { refusal: string }> {
  const { job, loginNode } = run.allocation;
  const nodeName = node?.name ?? (await retrying(() => run.allocation.readHostName(signal)));
  const place = nodeName ?? loginNode.name;
  const decoder = new StringDecoder();
  let [offset, knownNotes, lastStep, tail] = [0, 0, '', ''];
  for (;;) {
    const news = await retrying(() => run.readFrom(offset, knownNotes, signal));
    const { output, skipped, step, notes, status, refusal } = news;
    const text = decoder.write(output);
    offset += skipped + output.length;
    tail = (tail + text).slice(-4096);
    if (step !== lastStep) {
      progress.onStep((lastStep = step), { job, node: nodeName });
      work.onStep?.(step);
      if (step === 'waiting') progress.onOutput(`== waiting for another collection in job ${job}\n`);
    }
    if (skipped > 0)
      progress.onOutput(`\n== skipped ${(skipped / 1e6).toFixed(1)} MB of output, which is in the log\n`);
    progress.onOutput(text);
    if (node && notes.length > knownNotes) work.onNotes?.(notes, node);
    knownNotes = notes.length;

    if (news.hasEnded && !news.mayHaveMore) return { refusal, status, place, detail: lastLines(tail) };
    if (output.length === 0) await retrying(() => assertCanEnd(run, signal));
  }
}

/** Rejects once the job is gone. While the scheduler is only ending it, the run may still write its summary. */
async function assertCanEnd({ allocation }: Run, signal: AbortSignal): Promise<void> {
  try {
    await statusIfKnown(allocation, signal, RESTING_POLL_MS);
  } catch (error) {
    if (!isProblem(error, 'job-ended')) throw error;
    const snapshot = await allocation.loginNode.poller.snapshot(signal);
    if (!leavingJobs(snapshot).some(({ name }) => name === allocation.record.name)) throw error;
  }
}
