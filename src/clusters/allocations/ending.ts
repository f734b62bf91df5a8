import { setTimeout as delay } from 'node:timers/promises';
import { abortable } from '../../base/abort';
import type { JobAddress } from '../../base/batch';
import { Problem } from '../../base/problem';
import type { AllocationRecord } from '../../supervisor/allocationFiles';
import { EXIT_STATUSES, statusInLaunch } from '../../supervisor/launchFiles';
import { listScratch, unusableDirectory } from '../files/scratch';
import { isSchedulerSilent } from '../jobs/poller';
import { endReason, entryOf, isEndedFromOutside, isInJob, leavingJobs, type Snapshot } from '../jobs/snapshot';
import type { LoginNode } from '../loginNode';

/** PBS gives a job's processes ten seconds to end. */
const REASON_PAUSES_MS = [1000, 2000, 3000, 4000, 5000];
const TERMINAL_CLOSING_MS = 5000;

interface Ended {
  readonly loginNode: LoginNode;
  readonly job: string;
  readonly address: JobAddress;
  readonly record: AllocationRecord;
  lastLinesOf(file: string, signal: AbortSignal): Promise<string>;
}

/** The problem for an allocation that `first` shows to be over. */
export async function explainEnd(allocation: Ended, first: Snapshot, signal: AbortSignal): Promise<Problem> {
  const { loginNode, job, address, record } = allocation;
  const place = loginNode.name;
  const snapshot = await awaitReason(loginNode, record.name, first, signal);
  const entry = entryOf(snapshot, record.name);
  const isOurDoing = entry?.ending !== undefined && !isEndedFromOutside(entry);
  const ending = isOurDoing ? undefined : await abortable(loginNode.poller.history.endingOf(record.name), signal);
  const hasNeverStarted = entry?.hasStarted === false && !isOurDoing;
  const launchOutput = hasNeverStarted && record.mode !== 'batch' ? await readLaunchOutput(allocation, signal) : '';
  const status = statusInLaunch(launchOutput) ?? ending?.exitStatus;
  const startFailure = hasNeverStarted && (await explainStart(allocation, status, signal));
  if (startFailure) return startFailure;

  const detail = [endReason(snapshot, record.name), launchOutput].filter(Boolean).join('\n');
  if (entry?.ending === 'full')
    return new Problem('state-unwritable', { place, detail: `job ${job} has ended, as ${detail}` });
  const isStillRunning =
    record.adopted !== undefined &&
    snapshot.jobs.some((each) => isInJob({ ...address, job }, each) && each.state === 'running');
  return new Problem('job-ended', { place, job, detail, isStillRunning });
}

/** Why the job of the allocation with this name has ended. Undefined if the scheduler no longer says, or is silent. */
export async function whyEnded(
  loginNode: LoginNode,
  name: string,
  job: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  try {
    const snapshot = await awaitReason(loginNode, name, await loginNode.poller.snapshot(signal), signal);
    const known = endReason(snapshot, name);
    const destination = entryOf(snapshot, name)?.destination;
    const query =
      known === undefined && job !== '' ? loginNode.scheduler.ending?.({ id: job, destination }) : undefined;
    return known ?? query?.parse(await loginNode.run(query.script, signal))?.reason;
  } catch (error) {
    if (!isSchedulerSilent(error)) throw error;
    return undefined;
  }
}

/** A scheduler says why a job has ended only when its processes are gone. */
async function awaitReason(
  loginNode: LoginNode,
  name: string,
  first: Snapshot,
  signal: AbortSignal,
): Promise<Snapshot> {
  let snapshot = first;
  for (const pause of REASON_PAUSES_MS) {
    if (endReason(snapshot, name) !== undefined || !leavingJobs(snapshot).some((job) => job.name === name)) break;
    await delay(pause, undefined, { signal });
    snapshot = await loginNode.poller.snapshot(signal).catch(() => snapshot);
  }
  return snapshot;
}

/** What the command that started an interactive job has printed. */
async function readLaunchOutput(allocation: Ended, signal: AbortSignal): Promise<string> {
  const closing = allocation.loginNode.heldTerminals.get(allocation.record.name);
  await Promise.race([closing, delay(TERMINAL_CLOSING_MS, undefined, { ref: false })]);
  return allocation.lastLinesOf('launch', signal);
}

/** Why a supervisor ended before it could report, if it has found a way to say so. */
async function explainStart(
  { loginNode, job, record }: Ended,
  exitStatus: number | undefined,
  signal: AbortSignal,
): Promise<Problem | undefined> {
  const { name: place, config } = loginNode;
  const scratch = await listScratch(loginNode, signal, record.name);
  switch (Number(scratch.find(({ note }) => note !== undefined)?.note ?? exitStatus)) {
    case EXIT_STATUSES.noDirectory:
      return unusableDirectory(loginNode, 'stateDirectory', 'absent', scratch);
    case EXIT_STATUSES.readOnly:
      return unusableDirectory(loginNode, 'stateDirectory', 'read-only', scratch);
    case EXIT_STATUSES.notExecutable:
      return unusableDirectory(loginNode, 'stateDirectory', 'noexec', scratch);
    case EXIT_STATUSES.cannotWrite:
      return new Problem('state-unwritable', { place, detail: `job ${job} has ended, as its node could not write` });
    case EXIT_STATUSES.noSubmitDirectory:
      return new Problem('directory-missing', {
        place: `the node of job ${job}`,
        path: config.submitDirectory ?? '',
        field: 'submitDirectory',
      });
    default:
      return undefined;
  }
}
