import * as z from 'zod/mini';
import { askAdministrator, sysctlRequest } from '../../base/catalogue/explanation';
import { word, type Options, type Values } from '../../base/option';
import { assignments, commandLine } from '../../base/shell';
import { vtuneServer } from '../../webTools/vtune';
import findVtuneSh from '../../webTools/vtune/find.sh';
import { INTERRUPT_TOOL, wrapProgram } from '../collection/wrapProgram';
import type { Profiler } from '../profiler';
import reportAwk from './report.awk';
import vtuneSh from './vtune.sh';

const options = {
  analysis: {
    schema: word,
    default: 'hotspots',
    flag: '--analysis <type>',
    label: 'Analysis',
    help: "VTune's analysis type.",
    suggestions: [
      'hotspots',
      'threading',
      'hpc-performance',
      'uarch-exploration',
      'memory-access',
      'gpu-hotspots',
      'gpu-offload',
    ],
  },
  knobs: {
    schema: z.record(word, z.pipe(z.union([z.string(), z.number(), z.boolean()]), z.transform(String))),
    flag: '--knob <name=value>',
    label: 'Knobs',
    help: "The knobs of VTune's analysis, such as `sampling-mode=hw`.",
  },
} satisfies Options;

/** User-mode sampling attaches to the program with ptrace. The other kinds use the kernel's counters. */
function isUserMode({ analysis, knobs = {} }: Values<typeof options>): boolean {
  return ['hotspots', 'threading', 'memory-consumption'].includes(analysis) && !Object.values(knobs).includes('hw');
}

export const vtune: Profiler<typeof options> = {
  id: 'vtune',
  title: 'VTune',
  program: 'vtune',
  options,
  marker: '*.vtune',
  isResultDirectory: true,
  // Its server shows only what lies under its own directory.
  directorySetting: 'vtuneDataDirectory',
  samplers: ['amplxe-runss'],
  finalisers: ['vtune'],
  probe: `${findVtuneSh}program=\${backend:+\${backend%/*}/vtune}`,
  isExpected: true,
  linesHint: '-g',
  problems: {
    'ptrace-forbidden': ({ place, tool, detail }) => ({
      cause: `${place} does not let ${tool} attach to your programs (ptrace_scope is ${detail}).`,
      ...askAdministrator(
        sysctlRequest(place, tool, 'kernel.yama.ptrace_scope=0'),
        'Set the knob sampling-mode=hw. Or send',
      ),
    }),
  },
  viewer: {
    kind: 'web',
    tool: (dataDirectory) => vtuneServer({ dataDirectory }),
    pageOf: (path) => `/ui/${path.split('/').map(encodeURIComponent).join('/')}`,
  },

  rankScript({ analysis, knobs = {} }, toolArgs) {
    const knobWords = Object.entries(knobs).flatMap(([name, value]) => ['-knob', `${name}=${value}`]);
    const words = ['-collect', analysis, ...knobWords, ...toolArgs];
    return wrapProgram({ words: `${commandLine(words)} -r "$RP_OUTPUT/result" --`, stop: INTERRUPT_TOOL });
  },

  script: (values) =>
    assignments({
      report_awk: reportAwk,
      needs_ptrace: isUserMode(values) ? 'yes' : '',
      find_vtune: findVtuneSh,
    }) + vtuneSh,
};
