import { linesOf } from '../base/text';
import { none } from './none';
import { pbs } from './pbs/pbs';
import { torque } from './pbs/torque';
import type { Query, Scheduler } from './scheduler';
import { slurm } from './slurm';

/** In the order of detection. Slurm is first because it can have a `qsub` of its own. */
export const schedulers: readonly Scheduler[] = [slurm, pbs, torque, none];

/**
 * Finds the scheduler, or only the one with `id`. It is meant to run in a login shell. Only the user's
 * own computer is taken to have none: elsewhere, that could start work on a login node unasked.
 */
export function detection(id: string | undefined, isLocal: boolean): Query<Scheduler> {
  const candidates = schedulers.filter((scheduler) =>
    id === undefined ? scheduler !== none || isLocal : scheduler.id === id,
  );
  return {
    script: candidates
      .map((scheduler) => `{ ${scheduler.detection}; } >/dev/null 2>&1 && echo ${scheduler.id}`)
      .join('\n'),
    parse: ({ stdout }) => candidates.find((candidate) => linesOf(stdout).includes(candidate.id)),
  };
}
