import { word, type Options } from '../../base/option';
import { assignments, commandLine } from '../../base/shell';
import { INTERRUPT_TOOL } from '../collection/wrapProgram';
import { nsightProblems, nsightViewer } from '../nsight/nsight';
import { nsightChecks, nsightRankScript, withToolArgs } from '../nsight/scripts';
import type { Profiler } from '../profiler';
import eventsAwk from './events.awk';
import nsysSh from './nsys.sh';
import statsAwk from './stats.awk';
import timedEventsPy from './timed_events.py';

/** That of CUDA 12.1. Earlier ones have other names for the tables of `nsys stats`. */
const OLDEST_RELEASE = '2023.1';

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

  rankScript({ trace }, toolArgs) {
    const flags = [
      { long: '--trace', short: '-t', value: trace },
      // Left to itself, nsys times a CUDA graph as a whole, and none of the kernels in it.
      { long: '--cuda-graph-trace', value: 'node' },
    ];
    const words = commandLine(['profile', ...withToolArgs(flags, toolArgs)]);
    return nsightRankScript(OLDEST_RELEASE, words, INTERRUPT_TOOL);
  },

  script: () =>
    assignments({ stats_awk: statsAwk, events_awk: eventsAwk, timed_events_py: timedEventsPy }) +
    nsightChecks(OLDEST_RELEASE) +
    nsysSh,
};
