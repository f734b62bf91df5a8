import { StringDecoder } from 'node:string_decoder';
import { onAbort, withAnySignal } from '../../base/abort';
import type { DirectoryFault } from '../../base/catalogue/job';
import { isProblem } from '../../base/problem';
import { lastLines } from '../../base/text';
import type { JobNode } from '../../clusters/jobNode';
import { RESTING_POLL_MS } from '../../clusters/poller';
import type { Run } from '../../clusters/run';
import { listScratch, unusableDirectory } from '../../clusters/scratch';
import { leavingJobs, type LiveAllocation } from '../../clusters/status';
import { awaitNode, statusIfKnown } from '../awaitStart';
import { despiteDrops } from '../despiteDrops';
import type { Tenancy } from '../tenancy';
import { refusalOf } from './problems';
import type { Outcome, Progress, Watching, Work } from './work';

/** Follows a requested run to its end. Rejects if it refuses. */
export async function followToEnd(
  run: Run,
  tenancy: Tenancy,
  work: Omit<Work, 'programs'>,
  { progress, stop, detach }: Watching,
): Promise<Outcome> {
  const { cluster } = run.allocation;
  const surviving = <T>(step: () => Promise<T>, signal: AbortSignal): Promise<T> =>
    despiteDrops(cluster, step, (problem) => problem && progress.onStep('reconnecting'), signal);

  try {
    const node = await withAnySignal([stop, detach], (signal) =>
      surviving(() => awaitJob(run, progress, signal), signal),
    );
    const stopListening = onAbort(stop, () => void surviving(() => run.interrupt(), detach).catch(() => undefined));
    const following = relay(run, node, work, progress, (step) => surviving(step, detach), detach);
    const { refusal, ...outcome } = await following.finally(stopListening);

    const fault = /^directory-unusable (\S+)/.exec(refusal)?.[1] as DirectoryFault | undefined;
    if (fault) {
      const setting = (fault === 'noexec' ? undefined : work.directory) ?? 'stateDirectory';
      throw unusableDirectory(cluster, setting, fault, await listScratch(cluster, detach, run.name));
    }
    if (refusal === '') return outcome;
    const { job } = run.allocation;
    throw refusalOf(refusal, { ...outcome, job, tool: work.title, localVersions: work.localVersions });
  } catch (error) {
    // Only the user's Stop, or a job that cannot run, takes a scheduled collection back.
    if (error === stop.reason || isProblem(error, 'job-unrunnable', 'state-unwritable')) {
      await run.interrupt();
      await tenancy.leave();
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
  surviving: <T>(step: () => Promise<T>) => Promise<T>,
  signal: AbortSignal,
): Promise<Outcome & { refusal: string }> {
  const { job, cluster } = run.allocation;
  const place = node?.name ?? cluster.name;
  const decoder = new StringDecoder();
  let [offset, knownNotes, lastStep, tail] = [0, 0, '', ''];
  for (;;) {
    const news = await surviving(() => run.readFrom(offset, knownNotes, signal));
    const { output, skipped, step, notes, status, refusal } = news;
    const text = decoder.write(output);
    offset += skipped + output.length;
    tail = (tail + text).slice(-4096);
    if (step !== lastStep) {
      progress.onStep((lastStep = step), { job, node: place });
      if (step === 'waiting') progress.onOutput(`== waiting for another collection in job ${job}\n`);
    }
    if (skipped > 0)
      progress.onOutput(`\n== skipped ${(skipped / 1e6).toFixed(1)} MB of output, which is in the log\n`);
    progress.onOutput(text);
    if (node && notes.length > knownNotes) work.onNotes?.(notes, node);
    knownNotes = notes.length;

    if (output.length > 0) continue;
    if (news.hasEnded) return { refusal, status, place, words: lastLines(tail) };
    await surviving(() => assertCanEnd(run, signal));
  }
}

/** Rejects once the job is gone. While the scheduler is only ending it, the run may still write its summary. */
async function assertCanEnd({ allocation }: Run, signal: AbortSignal): Promise<void> {
  try {
    await statusIfKnown(allocation, signal, RESTING_POLL_MS);
  } catch (error) {
    if (!isProblem(error, 'job-ended')) throw error;
    const snapshot = await allocation.cluster.poller.snapshot(signal);
    if (!leavingJobs(snapshot).some(({ name }) => name === allocation.record.name)) throw error;
  }
}
