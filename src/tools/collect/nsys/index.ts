import { assignments, commandLine } from '../../../base/shell';
import type { Profiler } from '../profiler';
import { INTERRUPT_TOOL, wrapProgram } from '../wrapProgram';
import nsysSh from './nsys.sh';
import statsAwk from './stats.awk';

export const nsys: Profiler = {
  id: 'nsys',
  title: 'Nsight Systems',
  marker: '*.nsys-rep',
  isForGpus: true,

  rankScript: ({ trace = 'cuda,nvtx,osrt', toolArgs = [] }) =>
    wrapProgram({
      words: `${commandLine(['profile', '--trace', trace, ...toolArgs])} -o "\${RP_OUTPUT//%/%%}/report"`,
      stop: INTERRUPT_TOOL,
    }),

  script: () => assignments({ stats_awk: statsAwk }) + nsysSh,
};
