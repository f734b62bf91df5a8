import { quote } from '../../base/shell';
import type { Destinations } from '../scheduler';
import { jobsOn } from './jobs';

/** Slurm takes the last value that it is given. Its guides write the option with and without the s. */
const CLUSTERS_OPTION = /^(?:-M(.+)?|--clusters?(?:=(.*))?)$/;

export const destinations: Destinations = {
  of({ extraArguments, isInteractive }, variables) {
    const given = extraArguments.flatMap((word, index) => {
      const [option, short, long] = CLUSTERS_OPTION.exec(word) ?? [];
      return option === undefined ? [] : (short ?? long ?? extraArguments[index + 1] ?? []);
    });
    const inherited = [isInteractive ? 'SALLOC_CLUSTERS' : 'SBATCH_CLUSTERS', 'SLURM_CLUSTERS'];
    return [...inherited.map((name) => variables.get(name)), ...given].findLast(Boolean);
  },

  jobs: jobsOn,

  // scontrol takes one cluster at a time.
  select: (names) => (names === 'all' ? ':' : `export SLURM_CLUSTERS=${quote(names.replace(/,.*/, ''))}`),
};
