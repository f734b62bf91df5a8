import { setTimeout as delay } from 'node:timers/promises';
import { abortable } from '../base/abort';
import { isProblem, Problem } from '../base/problem';
import { EXIT_STATUSES, statusInLaunch } from '../supervisor/launchFiles';
import type { Allocation } from './allocation';
import type { Cluster } from './cluster';
import type { Snapshot } from './poller';
import { listScratch, unusableDirectory } from './scratch';
import { endReason, isEndedFromOutside, isInJob, leavingJobs } from './status';
import { terminalClosed } from './submit';

/** PBS gives a job's processes ten seconds to end. */
const REASON_PAUSES_MS = [1000, 2000, 3000, 4000, 5000];
const TERMINAL_CLOSING_MS = 5000;

/** The problem for an allocation that `first` shows to be over. */
export async function explainEnd(allocation: Allocation, first: Snapshot, signal: AbortSignal): Promise<Problem> {
  const { cluster, job, address, record } = allocation;
  const place = cluster.name;
  const snapshot = await settled(cluster, record.name, first, signal);
  const entry = snapshot.entries.find((each) => each.record?.name === record.name);
  const isOurDoing = entry?.ending !== undefined && !isEndedFromOutside(entry);
  const ending = isOurDoing ? undefined : await abortable(cluster.poller.history.endingOf(record.name), signal);
  const hasNeverStarted = entry?.hasStarted === false && !isOurDoing;
  const launchOutput = hasNeverStarted && record.mode !== 'batch' ? await readLaunchOutput(allocation, signal) : '';
  const status = statusInLaunch(launchOutput) ?? ending?.exitStatus;
  const startFailure = hasNeverStarted && (await explainStart(allocation, status, signal));
  if (startFailure) return startFailure;

  const words = [endReason(snapshot, record.name), launchOutput].filter(Boolean).join('\n');
  if (entry?.ending === 'full')
    return new Problem('state-unwritable', { place, words: `job ${job} has ended, as ${words}` });
  const isStillRunning =
    record.adopted !== undefined &&
    snapshot.jobs.some((each) => isInJob({ ...address, job }, each) && each.state === 'running');
  return new Problem('job-ended', { place, job, words, isStillRunning });
}

/** Why the job of the allocation with this name has ended. Undefined if the scheduler no longer says, or is silent. */
export async function whyEnded(
  cluster: Cluster,
  name: string,
  job: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  try {
    const snapshot = await settled(cluster, name, await cluster.poller.snapshot(signal), signal);
    const known = endReason(snapshot, name);
    const destination = snapshot.entries.find(({ record }) => record?.name === name)?.destination;
    const query = known === undefined && job !== '' ? cluster.scheduler.ending?.({ id: job, destination }) : undefined;
    return known ?? query?.parse(await cluster.run(query.script, signal))?.reason;
  } catch (error) {
    if (!isProblem(error, 'scheduler-unavailable', 'command-timed-out')) throw error;
    return undefined;
  }
}

/** A scheduler says why a job has ended only when its processes are gone. */
async function settled(cluster: Cluster, name: string, first: Snapshot, signal: AbortSignal): Promise<Snapshot> {
  let snapshot = first;
  for (const pause of REASON_PAUSES_MS) {
    if (endReason(snapshot, name) !== undefined || !leavingJobs(snapshot).some((job) => job.name === name)) break;
    await delay(pause, undefined, { signal });
    snapshot = await cluster.poller.snapshot(signal).catch(() => snapshot);
  }
  return snapshot;
}

/** What salloc, srun or qsub -I has printed. */
async function readLaunchOutput(allocation: Allocation, signal: AbortSignal): Promise<string> {
  await Promise.race([terminalClosed(allocation.record.name), delay(TERMINAL_CLOSING_MS, undefined, { ref: false })]);
  return allocation.lastLinesOf('launch', signal);
}

/** Why a supervisor ended before it could report, if it has found a way to say so. */
async function explainStart(
  { cluster, job, record }: Allocation,
  exitStatus: number | undefined,
  signal: AbortSignal,
): Promise<Problem | undefined> {
  const { name: place, config } = cluster;
  const scratch = await listScratch(cluster, signal, record.name);
  switch (Number(scratch.find(({ note }) => note !== undefined)?.note ?? exitStatus)) {
    case EXIT_STATUSES.noDirectory:
      return unusableDirectory(cluster, 'stateDirectory', 'absent', scratch);
    case EXIT_STATUSES.readOnly:
      return unusableDirectory(cluster, 'stateDirectory', 'read-only', scratch);
    case EXIT_STATUSES.notExecutable:
      return unusableDirectory(cluster, 'stateDirectory', 'noexec', scratch);
    case EXIT_STATUSES.cannotWrite:
      return new Problem('state-unwritable', { place, words: `job ${job} has ended, as its node could not write` });
    case EXIT_STATUSES.noSubmitDirectory:
      return new Problem('directory-missing', { place: `the node of job ${job}`, path: config.submitDirectory ?? '' });
    default:
      return undefined;
  }
}
