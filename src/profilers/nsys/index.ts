import { word, type Options } from '../../base/option';
import { assignments, commandLine } from '../../base/shell';
import { INTERRUPT_TOOL, wrapProgram } from '../collection/wrapProgram';
import { nsightProblems, nsightViewer } from '../nsight/nsight';
import type { Profiler } from '../profiler';
import nsysSh from './nsys.sh';
import statsAwk from './stats.awk';

const options = {
  trace: {
    schema: word,
    default: 'cuda,nvtx,osrt',
    flag: '--trace <list>',
    label: 'Trace',
    help: 'What nsys traces, such as `cuda,nvtx,osrt,mpi`.',
  },
} satisfies Options;

export const nsys: Profiler<typeof options> = {
  id: 'nsys',
  title: 'Nsight Systems',
  program: 'nsys',
  options,
  marker: '*.nsys-rep',
  isForGpus: true,
  problems: nsightProblems,
  viewer: nsightViewer('Systems', 'nsys-ui'),

  rankScript: ({ trace }, toolArgs) =>
    wrapProgram({
      words: `${commandLine(['profile', '--trace', trace, ...toolArgs])} -o "\${RP_OUTPUT//%/%%}/report"`,
      stop: INTERRUPT_TOOL,
    }),

  script: () => assignments({ stats_awk: statsAwk }) + nsysSh,
};
