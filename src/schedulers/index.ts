import type { RefusalReason } from '../base/catalogue/job';
import { linesOf } from '../base/text';
import * as list from './list';
import type { Query, Scheduler } from './scheduler';

export const schedulers: readonly Scheduler[] = Object.values(list).sort((a, b) => a.detectionOrder - b.detectionOrder);

/** Undefined for one that only a newer version knows. */
export const schedulerWithId = (id: string): Scheduler | undefined => schedulers.find((each) => each.id === id);

/** Runs a supervisor on the host itself. */
export const noScheduler = list.none;

export const isBatchSystem = (id: string | undefined): boolean => id !== noScheduler.id;

/**
 * Finds the scheduler, or only the one with `id`. It is meant to run in a login shell. Only the user's
 * own computer is taken to have none: elsewhere, that could start work on a login node unasked.
 */
export function detection(id: string | undefined, isLocal: boolean): Query<Scheduler> {
  const candidates = schedulers.filter((scheduler) =>
    id === undefined ? isBatchSystem(scheduler.id) || isLocal : scheduler.id === id,
  );
  return {
    script: candidates
      .map((scheduler) => `{ ${scheduler.detection}; } >/dev/null 2>&1 && echo ${scheduler.id}`)
      .join('\n'),
    parse: ({ stdout }) => candidates.find((candidate) => linesOf(stdout).includes(candidate.id)),
  };
}

/** Sites write their own filters, so these words may come from any scheduler. */
const BATCH_REFUSAL = /cannot submit batch|batch jobs? (is |are )?not|only.* interactive|interactive.* only/i;
const JOB_LIMIT_REFUSAL = /per-user limit|Maximum number of jobs|would exceed .*limit/i;

export function refusalReason({ jobLimitRefusal }: Scheduler, stderr: string): RefusalReason | undefined {
  if (BATCH_REFUSAL.test(stderr)) return 'batch-job';
  return JOB_LIMIT_REFUSAL.test(stderr) || jobLimitRefusal?.test(stderr) ? 'job-limit' : undefined;
}
