import { assignments, commandLine } from '../../../base/shell';
import findVtuneSh from '../../findVtune.sh';
import type { Profiler, ProfileSpec } from '../profiler';
import { INTERRUPT_TOOL, wrapProgram } from '../wrapProgram';
import vtuneSh from './vtune.sh';
import reportAwk from './report.awk';

export const ANALYSES = [
  'hotspots',
  'threading',
  'hpc-performance',
  'uarch-exploration',
  'memory-access',
  'gpu-hotspots',
  'gpu-offload',
];

/** User-mode sampling attaches to the program with ptrace. The other kinds use the kernel's counters. */
function isUserMode({ analysis = 'hotspots', knobs = {} }: ProfileSpec): boolean {
  return ['hotspots', 'threading', 'memory-consumption'].includes(analysis) && !Object.values(knobs).includes('hw');
}

export const vtune: Profiler = {
  id: 'vtune',
  title: 'VTune',
  marker: '*.vtune',

  rankScript({ analysis = 'hotspots', knobs = {}, toolArgs = [] }) {
    const knobWords = Object.entries(knobs).flatMap(([name, value]) => ['-knob', `${name}=${value}`]);
    const words = ['-collect', analysis, ...knobWords, ...toolArgs];
    return wrapProgram({ words: `${commandLine(words)} -r "$RP_OUTPUT/result" --`, stop: INTERRUPT_TOOL });
  },

  script: (spec) =>
    assignments({
      report_awk: reportAwk,
      needs_ptrace: spec && isUserMode(spec) ? 'yes' : '',
      find_vtune: findVtuneSh,
    }) + vtuneSh,
};
