import { assignments, commandLine } from '../../../base/shell';
import commonAwk from './common.awk';
import linesAwk from './lines.awk';
import perfAwk from './perf.awk';
import perfSh from './perf.sh';
import type { Profiler } from '../profiler';
import rankSh from './rank.sh';
import stacksAwk from './stacks.awk';

const PERF_DEFAULT_PAGES = 128;
/** perf writes when half of its buffer is full. With this, one that is killed loses under a second. */
const PAGES_FOR_PLAIN_SAMPLES = 16;

export const perf: Profiler = {
  id: 'perf',
  title: 'perf',
  marker: 'perf.data',
  endsQuickly: true,

  rankScript({ stacks = 'none', toolArgs = [] }) {
    const has = (option: RegExp): boolean => toolArgs.some((word) => option.test(word));
    const words = [
      // The clock works in virtual machines, and gives seconds. -N keeps copies of binaries out of the home.
      ...['-N', '-F', '999', ...(has(/^(-e|--event)/) ? [] : ['-e', 'cpu-clock:u'])],
      // Without the last flag, a new kernel refuses an ordinary user.
      ...(stacks === 'none' ? [] : ['--call-graph', stacks, '--user-callchains']),
      ...toolArgs,
    ];
    const mostPages = stacks === 'none' && toolArgs.length === 0 ? PAGES_FOR_PLAIN_SAMPLES : PERF_DEFAULT_PAGES;
    const variables = assignments({
      RP_PERF_OPTIONS: commandLine(words),
      RP_MOST_PAGES: has(/^(-m|--mmap-pages)/) ? '' : mostPages,
      // With a process to attach to, perf would ignore these.
      RP_ATTACHES: has(/^(-[aC]|--all-cpus|--cpu\b)/) ? '' : 'yes',
    });
    return variables + rankSh;
  },

  script: () =>
    assignments({ perf_awk: commonAwk + perfAwk, lines_awk: commonAwk + linesAwk, stacks_awk: commonAwk + stacksAwk }) +
    perfSh,
};
