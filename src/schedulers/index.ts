import { assignments } from '../base/shell';
import { linesOf } from '../base/text';
import { none } from './none';
import { pbs } from './pbs/pbs';
import { torque } from './pbs/torque';
import type { Query, Scheduler } from './scheduler';
import { slurm } from './slurm';

/** In the order of detection. Slurm is first because it can have a `qsub` of its own. */
export const schedulers: readonly Scheduler[] = [slurm, pbs, torque, none];

/** What a login shell may set that the schedulers' commands depend on. */
const VARIABLES = [
  'PATH',
  'LD_LIBRARY_PATH',
  'SLURM_CONF',
  'SLURM_CONF_SERVER',
  'PBS_DEFAULT',
  'PBS_SERVER',
  'PBS_CONF_FILE',
];

export interface DetectedScheduler {
  readonly scheduler: Scheduler;
  /** Shell lines that make its commands work outside a login shell, which can take seconds to start. */
  readonly preamble: string;
}

/**
 * Finds the scheduler, or only the one with `id`. It is meant to run in a login shell. Only the user's
 * own computer is taken to have none: elsewhere, that could start work on a login node unasked.
 */
export function detection(id: string | undefined, isLocal: boolean): Query<DetectedScheduler> {
  const candidates = schedulers.filter((scheduler) =>
    id === undefined ? scheduler !== none || isLocal : scheduler.id === id,
  );
  return {
    script: [
      ...candidates.map((scheduler) => `{ ${scheduler.detection}; } >/dev/null 2>&1 && echo ${scheduler.id}`),
      ...VARIABLES.map((name) => `printf '%s\\n' "${name}=$${name}"`),
    ].join('\n'),

    parse({ stdout }) {
      const lines = linesOf(stdout);
      const scheduler = candidates.find((candidate) => lines.includes(candidate.id));
      const exports = VARIABLES.flatMap((name) => {
        const value = lines.find((line) => line.startsWith(`${name}=`))?.slice(name.length + 1);
        return value ? [`export ${assignments({ [name]: value })}`] : [];
      });
      return scheduler && { scheduler, preamble: exports.join('') };
    },
  };
}
