import type { Job, JobAddress, JobState } from '../../base/batch';
import type { Problem } from '../../base/problem';
import { isBatchSystem, schedulerWithId } from '../../schedulers';
import type { Ending } from '../../schedulers/scheduler';
import type { AllocationEntry, AllocationRecord } from '../../supervisor/allocationFiles';

export interface Snapshot {
  /** When the query was sent, by `performance.now()`. */
  readonly askedAt: number;
  /** When it was answered, by the wall clock. */
  readonly takenAt: number;
  readonly entries: readonly AllocationEntry[];
  readonly jobs: readonly Job[];
  /** Allocations on one of the login node's other clusters, which did not answer. They are not in `entries`. */
  readonly unknown: readonly { readonly entry: AllocationEntry; readonly problem: Problem }[];
  /** What is known of allocations that have ended lately, by name. */
  readonly endings: ReadonlyMap<string, Ending>;
}

/** An allocation whose job is still waiting or running. */
export interface LiveAllocation extends Pick<
  Job,
  'destination' | 'number' | 'node' | 'cpus' | 'reason' | 'startsAt' | 'isHopeless' | 'isBlocked'
> {
  readonly directory: string;
  readonly record: AllocationRecord;
  readonly job: string;
  readonly state: Exclude<JobState, 'ended'> | 'ending';
  /** When its walltime is over, by this computer's clock. */
  readonly endsAt: number | undefined;
  /** When it will end for want of a user, if nobody is using it. */
  readonly idleAt: number | undefined;
  readonly isKept: boolean;
  readonly isBusy: boolean;
}

export interface EndedAllocation {
  readonly directory: string;
  readonly record: AllocationRecord;
  readonly job: string;
  readonly destination: string | undefined;
  readonly reason: string | undefined;
  readonly joules: number | undefined;
  readonly wasStopped: boolean;
}

const RECENT_SECONDS = 24 * 60 * 60;
const RECENT_COUNT = 3;
/** A site's epilogue can take a while. One that takes longer than this is not waited for. */
const LEAVING_SECONDS = 120;

const ENDINGS = new Map([
  ['released', 'it was stopped'],
  ['finished', 'its collection was done'],
  ['full', 'the disk that holds its directory is full'],
  ['idle', 'nobody had used it for a while'],
]);

export const entryOf = ({ entries }: Snapshot, name: string): AllocationEntry | undefined =>
  entries.find(({ record }) => record?.name === name);

/** An allocation's job as the scheduler lists it. A supervisor that has no job of its own must also be alive. */
export function jobOf(entry: AllocationEntry, jobs: readonly Job[]): Job | undefined {
  const { record, destination, isAlive, isSubmitting } = entry;
  if (!record) return undefined;
  if (record.isJobScript) return scriptJobOf(entry, record, jobs);
  const { name, scheduler, adopted } = record;
  if (!isBatchSystem(scheduler)) return isAlive ? { id: name, name, state: 'running' } : undefined;
  if (adopted === undefined) return jobs.find((job) => job.name === name);
  return jobs.find(
    (job) => isInJob({ job: adopted, destination }, job) && (isAlive || isSubmitting || job.state === 'ended'),
  );
}

/** A job script's job keeps its own name. Ids are reused, so where the script's path is known, that must agree too. */
function scriptJobOf(
  entry: AllocationEntry,
  { name, scheduler }: AllocationRecord,
  jobs: readonly Job[],
): Job | undefined {
  const { job: id, destination, ending, ageSeconds } = entry;
  const { jobIds } = schedulerWithId(scheduler) ?? {};
  const job = jobs.find(
    (each) =>
      each.destination === destination &&
      (jobIds?.asSubmitted?.(each.id) ?? each.id) === id &&
      (each.script?.includes(name) ?? true),
  );
  // A job that has been put back in the queue is the user's alone.
  const isRequeued = ending !== undefined && job?.state !== 'ended' && ageSeconds > LEAVING_SECONDS;
  return job && id !== undefined && !isRequeued ? { ...job, id, name } : undefined;
}

/** The supervisor writes these endings when it is signalled. */
export const isEndedFromOutside = ({ ending }: AllocationEntry): boolean =>
  ending === 'terminated' || ending === 'walltime';

/** Two clusters behind one login node may use the same id. */
export const isInJob = (
  { job, destination }: Pick<LiveAllocation, 'job' | 'destination'>,
  address: JobAddress,
): boolean => job === address.id && destination === address.destination;

/** Throws if one of these allocations is on a cluster that did not answer, and so is neither live nor gone. */
export function assertKnown({ unknown }: Snapshot, isWanted: (entry: AllocationEntry) => boolean): void {
  const found = unknown.find(({ entry }) => isWanted(entry));
  if (found) throw found.problem;
}

/** Jobs of ours that are over, or told to end, and that still hold their nodes. */
export function leavingJobs({ entries, jobs }: Snapshot): Job[] {
  return entries.flatMap((entry) => {
    const job =
      entry.record?.adopted === undefined && entry.ageSeconds < LEAVING_SECONDS ? jobOf(entry, jobs) : undefined;
    return job && (job.state === 'ended' ? job.isLeaving : entry.ending !== undefined) ? [job] : [];
  });
}

/** The id of a job of ours that is leaving in either snapshot, or that has gone between the two. */
export function jobLeavingSince(earlier: Snapshot, latest: Snapshot): string | undefined {
  const [leaving] = [earlier, latest].flatMap(leavingJobs);
  const live = liveAllocations(latest).map(({ job }) => job);
  return leaving?.id ?? liveAllocations(earlier).find(({ job }) => !live.includes(job))?.job;
}

export function liveAllocations({ entries, jobs, takenAt }: Snapshot): LiveAllocation[] {
  return entries.flatMap((entry) => {
    const { directory, record, ending, isBusy, isKept, idleSeconds } = entry;
    const job = jobOf(entry, jobs);
    if (!record || !job || job.state === 'ended') return [];
    const { id, name: _name, script: _script, secondsLeft, ...facts } = job;
    const secondsToIdle = record.idleSeconds - idleSeconds;
    // Clients renew at least twice as often as this.
    const isIdle =
      !isKept && idleSeconds >= Math.min(60, record.idleSeconds / 2) && secondsToIdle < (secondsLeft ?? Infinity);
    return {
      ...facts,
      directory,
      record,
      job: id,
      state: ending === undefined ? job.state : 'ending',
      node: entry.nodeName ?? job.node ?? entry.host,
      endsAt: secondsLeft === undefined ? undefined : takenAt + secondsLeft * 1000,
      idleAt: isIdle ? takenAt + secondsToIdle * 1000 : undefined,
      isKept,
      isBusy,
    };
  });
}

/** The allocation with this name, or undefined once it is over. Throws if its cluster did not answer. */
export function liveAllocationOf(snapshot: Snapshot, name: string): LiveAllocation | undefined {
  assertKnown(snapshot, ({ record }) => record?.name === name);
  return liveAllocations(snapshot).find(({ record }) => record.name === name);
}

/** What the user should know of how an allocation is held. */
export function caveatOf({ mode }: Pick<AllocationRecord, 'mode'>): string | undefined {
  return mode === 'terminal'
    ? 'This job is interactive: it ends if the connection that made it drops or is closed.'
    : undefined;
}

/** The user's waiting and running jobs that Remote Profiler has no part in. */
export function otherJobs(snapshot: Snapshot): Job[] {
  const own = liveAllocations(snapshot);
  const isOwn = (job: Job): boolean =>
    own.some(
      (live) => isInJob(live, job) || (live.record.isJobScript === true && job.script?.includes(live.record.name)),
    );
  return snapshot.jobs.filter((job) => job.state !== 'ended' && !isOwn(job));
}

/** The last `count` of the past day, newest first. */
export function endedAllocations(snapshot: Snapshot, count = RECENT_COUNT): EndedAllocation[] {
  const live = new Set(liveAllocations(snapshot).map(({ directory }) => directory));
  return snapshot.entries
    .filter(
      ({ directory, ageSeconds, isSubmitting }) => !live.has(directory) && !isSubmitting && ageSeconds < RECENT_SECONDS,
    )
    .sort((a, b) => a.ageSeconds - b.ageSeconds)
    .flatMap(({ directory, record, job, destination, ending }) => {
      if (!record) return [];
      const { name } = record;
      const { joules } = snapshot.endings.get(name) ?? {};
      return {
        directory,
        record,
        job: job ?? name,
        destination,
        reason: endReason(snapshot, name),
        joules,
        wasStopped: ending === 'released' || ending === 'finished',
      };
    })
    .slice(0, count);
}

/** Why the allocation with this name is over, as far as anyone still knows. */
export function endReason(snapshot: Snapshot, name: string): string | undefined {
  const { jobs, endings } = snapshot;
  const entry = entryOf(snapshot, name);
  const job = entry && jobOf(entry, jobs);
  const reason =
    ENDINGS.get(entry?.ending ?? '') ?? (job?.state === 'ended' ? job.reason : undefined) ?? endings.get(name)?.reason;
  if (entry?.ending === 'terminated' && (job?.state === 'queued' || job?.state === 'held'))
    return 'it was put back in the queue, as happens when a job is pre-empted';
  if (reason !== undefined || job || !entry) return reason;
  if (entry.ending === 'walltime') return 'it reached its walltime';
  return entry.hasStarted
    ? undefined
    : 'it left the queue without starting, as a job does when a routing queue has no place for it, or when its node cannot write to the "stateDirectory"';
}
