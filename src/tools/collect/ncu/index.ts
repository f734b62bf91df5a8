import { assignments, commandLine } from '../../../base/shell';
import type { Profiler } from '../profiler';
import { wrapProgram } from '../wrapProgram';
import checkSh from './check.sh';
import detailsAwk from './details.awk';
import ncuSh from './ncu.sh';
import sourceAwk from './source.awk';
import rowAwk from './row.awk';

export const SECTION_SETS = ['basic', 'detailed', 'full', 'roofline'];

/** Each launch is replayed many times, so a whole run of a real program would take hours. */
export const DEFAULT_LAUNCH_COUNT = 20;

/** ncu is a shell script that passes no signal on. It finishes its report when the program ends. */
const END_PROGRAM = 'for pid in $(rank_processes); do [ "$(cat /proc/$pid/comm)" = ncu ] || kill -s $1 $pid; done';

export const ncu: Profiler = {
  id: 'ncu',
  title: 'Nsight Compute',
  marker: '*.ncu-rep',
  isForGpus: true,

  // The smallest set that has stall samples for each line is `detailed`.
  rankScript({
    set = 'detailed',
    kernels,
    launchSkip,
    launchCount = DEFAULT_LAUNCH_COUNT,
    importSource,
    toolArgs = [],
  }) {
    const options = {
      '--target-processes': 'all',
      '--set': set,
      '--import-source': importSource === false ? 'no' : 'yes',
      '--kernel-name': kernels,
      '--launch-skip': launchSkip,
      '--launch-count': launchCount || undefined,
    };
    // ncu refuses an option that is given twice.
    const words = Object.entries(options)
      .filter(([flag, value]) => value !== undefined && !toolArgs.some((word) => word.split('=')[0] === flag))
      .flatMap(([flag, value]) => [flag, String(value)]);
    return wrapProgram({
      words: `${commandLine([...words, ...toolArgs])} -o "\${RP_OUTPUT//%/%%}/report"`,
      stop: END_PROGRAM,
    });
  },

  script: () => assignments({ details_awk: rowAwk + detailsAwk, source_awk: rowAwk + sourceAwk }) + checkSh + ncuSh,
};
