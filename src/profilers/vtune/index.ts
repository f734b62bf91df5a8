import * as z from 'zod/mini';
import { word, type Options } from '../../base/option';
import { assignments, commandLine } from '../../base/shell';
import { vtuneServer } from '../../webTools/vtune';
import findVtuneSh from '../../webTools/vtune/find.sh';
import { wrapProgram } from '../collection/wrapProgram';
import type { Profiler } from '../profiler';
import { TABLES_PART } from '../tables';
import csvAwk from './csv.awk';
import extractSh from './extract.sh';
import hotspotsAwk from './hotspots.awk';
import kernelsAwk from './kernels.awk';
import modulesAwk from './modules.awk';
import rankSh from './rank.sh';
import ranksAwk from './ranks.awk';
import { explainPtraceForbidden, isUserMode } from './samplingMode';
import stacksAwk from './stacks.awk';
import stopSh from './stop.sh';
import summaryAwk from './summary.awk';
import topDownAwk from './topDown.awk';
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
      'xpu-offload',
    ],
  },
  knobs: {
    schema: z.record(word, z.pipe(z.union([z.string(), z.number(), z.boolean()]), z.transform(String))),
    flag: '--knob <name=value>',
    label: 'Knobs',
    help: "Settings for VTune's analysis, which VTune calls knobs, such as `sampling-mode=hw`.",
  },
} satisfies Options;

const settingsOf = (knobs: Readonly<Record<string, string>>): string[] =>
  Object.entries(knobs).map(([name, value]) => `${name}=${value}`);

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
  stopScript: stopSh,
  probe: `${findVtuneSh}program=\${backend:+\${backend%/*}/vtune}`,
  isExpected: true,
  linesHint: '-g',
  problems: { 'ptrace-forbidden': explainPtraceForbidden },
  viewer: {
    kind: 'web',
    tool: (dataDirectory) => vtuneServer({ dataDirectory }),
    pageOf: (path) => `/ui/${path.split('/').map(encodeURIComponent).join('/')}`,
  },

  rankScript({ analysis, knobs = {} }, toolArgs) {
    const knobWords = settingsOf(knobs).flatMap((setting) => ['-knob', setting]);
    const words = [
      commandLine(['-collect', analysis, '-return-app-exitcode', ...knobWords, ...toolArgs]),
      '$(shares_collection && echo -trace-mpi) -r "$(join_collection)/result" --',
    ].join(' ');
    const mayShare = !toolArgs.some((word) => /^--?no-trace-mpi$/.test(word));
    return (
      assignments({ RP_MAY_SHARE: mayShare ? 'yes' : '' }) +
      rankSh +
      wrapProgram({ words, stop: 'stop_vtune "$1"', watch: 'watch_vtune' })
    );
  },

  script: ({ analysis, knobs = {} }, toolArgs) =>
    assignments({
      analysis,
      is_user_mode: isUserMode(analysis, [...settingsOf(knobs), ...toolArgs]) ? 'yes' : '',
      find_vtune: findVtuneSh,
      summary_awk: csvAwk + summaryAwk,
      hotspots_awk: csvAwk + hotspotsAwk,
      top_down_awk: csvAwk + topDownAwk,
      kernels_awk: csvAwk + kernelsAwk,
      ranks_awk: ranksAwk,
      modules_awk: modulesAwk,
      stacks_awk: stacksAwk,
    }) +
    TABLES_PART +
    extractSh +
    vtuneSh,
};
