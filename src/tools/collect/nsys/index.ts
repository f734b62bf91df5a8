import { assignments, commandLine } from '../../../base/shell';
import type { Profiler } from '../profiler';
import nsysSh from './nsys.sh';
import statsAwk from './stats.awk';

export const nsys: Profiler = {
  id: 'nsys',
  title: 'Nsight Systems',
  marker: '*.nsys-rep',

  rankLines: ({ trace = 'cuda,nvtx,osrt', toolArgs = [] }) => ({
    tool: `${commandLine(['nsys', 'profile', '--trace', trace, ...toolArgs])} -o "\${output//%/%%}/report"`,
    stop: 'kill -s INT $$',
  }),

  script: () => assignments({ stats_awk: statsAwk }) + nsysSh,
};
