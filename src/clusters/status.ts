import type { JobState } from '../schedulers/scheduler';
import type { Snapshot } from './poller';

/** An allocation whose job the scheduler still lists as waiting or running. */
export interface LiveAllocation {
  readonly directory: string;
  readonly name: string;
  readonly idleSeconds: number;
  readonly job: string;
  readonly state: Exclude<JobState, 'ended'> | 'ending';
  readonly node: string | undefined;
  /** When its walltime is over, by this computer's clock. */
  readonly endsAt: number | undefined;
  /** Why it is waiting. */
  readonly reason: string | undefined;
  readonly isBusy: boolean;
}

export function liveAllocations({ entries, jobs, takenAt }: Snapshot): LiveAllocation[] {
  return entries.flatMap(({ directory, record, ending, isBusy }) => {
    const job = jobs.find(({ name }) => name === record?.name);
    if (!record || !job || job.state === 'ended') return [];
    return {
      directory,
      name: record.name,
      idleSeconds: record.idleSeconds,
      job: job.id,
      state: ending === undefined ? job.state : 'ending',
      node: job.node,
      endsAt: job.secondsLeft === undefined ? undefined : takenAt + job.secondsLeft * 1000,
      reason: job.reason,
      isBusy,
    };
  });
}

const ENDINGS = new Map([
  ['released', 'it was stopped'],
  ['idle', 'nobody had used it for a while'],
]);

/** Why the allocation with this job name is over, as far as anyone still knows. */
export function endReason({ entries, jobs }: Snapshot, name: string): string | undefined {
  const ending = entries.find(({ record }) => record?.name === name)?.ending;
  return ENDINGS.get(ending ?? '') ?? jobs.find((job) => job.name === name)?.reason;
}
