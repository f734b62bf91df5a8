import { assignments, commandLine } from '../../../base/shell';
import commonAwk from './common.awk';
import linesAwk from './lines.awk';
import perfAwk from './perf.awk';
import perfSh from './perf.sh';
import type { Profiler } from '../profiler';
import stacksAwk from './stacks.awk';

export const perf: Profiler = {
  id: 'perf',
  title: 'perf',
  marker: 'perf.data',

  rankLines({ stacks = 'none', toolArgs = [] }) {
    const choosesEvent = toolArgs.some((word) => /^(-e|--event)/.test(word));
    const words = [
      // The clock works in virtual machines, and gives seconds. -N keeps copies of binaries out of the home.
      ...['perf', 'record', '-q', '-N', '-F', '999', ...(choosesEvent ? [] : ['-e', 'cpu-clock:u'])],
      // Without the last flag, a new kernel refuses an ordinary user.
      ...(stacks === 'none' ? [] : ['--call-graph', stacks, '--user-callchains']),
      ...toolArgs,
    ];
    return { tool: `${commandLine(words)} -o "$output/perf.data" --`, stop: 'kill $$' };
  },

  script: () =>
    assignments({ perf_awk: commonAwk + perfAwk, lines_awk: commonAwk + linesAwk, stacks_awk: commonAwk + stacksAwk }) +
    perfSh,
};
