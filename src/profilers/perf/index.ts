import * as z from 'zod/mini';
import type { Options } from '../../base/option';
import { assignments, commandLine } from '../../base/shell';
import type { Profiler } from '../profiler';
import { TABLES_PART } from '../tables';
import aboutSh from './about.sh';
import clearMapsPl from './clearMaps.pl';
import commonAwk from './common.awk';
import defaultFileAwk from './defaultFile.awk';
import extractSh from './extract.sh';
import inflatePl from './inflate.pl';
import linesAwk from './lines.awk';
import openblasAwk from './openblas.awk';
import perfSh from './perf.sh';
import rankSh from './rank.sh';
import recordingSh from './recording.sh';
import recordsPl from './records.pl';
import scriptAwk from './script.awk';
import threadsAwk from './threads.awk';
import watchSh from './watch.sh';

/** In Hz. A sample with a copy of the stack costs more. */
const RATE = { copied: 499, plain: 999 };
/** perf writes when half of its buffer is full. With these, one that is killed loses under a second. */
const PAGES = { copied: 512, plain: 16, unknown: 128 };

const options = {
  stacks: {
    schema: z.enum(['none', 'fp', 'dwarf']),
    whenUnset: '`dwarf`, where perf can',
    flag: '--stacks <kind>',
    label: 'Call stacks',
    help: 'How perf records call stacks: `dwarf` unwinds a copy of the stack, `fp` follows frame pointers, and `none` records no stacks.',
    see: '[What perf records](attribution.md#what-perf-records)',
  },
} satisfies Options;

export const perf: Profiler<typeof options> = {
  id: 'perf',
  title: 'perf',
  program: 'perf',
  options,
  marker: 'perf.data',
  linesHint: '-g',
  endsQuickly: true,

  rankScript({ stacks }, toolArgs) {
    const has = (option: RegExp): boolean => toolArgs.some((word) => option.test(word));
    const [hasEvents, hasCount] = [has(/^(-e|--event)/), has(/^(-c|--count)/)];
    // A stack for each of a million events would overflow any buffer.
    const triesStacks = stacks === undefined && !hasCount && !has(/^(-g|--call-graph)/);
    const kind = triesStacks || stacks === 'dwarf' ? 'copied' : 'plain';
    // Each is dropped where this perf or kernel refuses it.
    const features = [
      ...(stacks === 'none' ? [] : ['user-stacks']),
      ...(triesStacks ? ['stacks'] : []),
      ...(kind === 'copied' ? ['compression'] : []),
      ...['build-ids', 'switches'],
      ...(hasEvents || hasCount ? [] : ['counters']),
    ];
    const words = [
      // The clock works in virtual machines, and gives seconds. -N keeps copies of binaries out of the home.
      ...['-N', ...(hasEvents ? [] : ['-e', 'cpu-clock:u'])],
      ...(stacks === undefined || stacks === 'none' ? [] : ['--call-graph', stacks]),
      ...toolArgs,
    ];
    const mostPages = kind === 'plain' && (stacks === 'fp' || toolArgs.length > 0) ? PAGES.unknown : PAGES[kind];
    const variables = assignments({
      RP_PERF_OPTIONS: commandLine(words),
      RP_FEATURES: features.join(' '),
      RP_STACKS: stacks ?? '',
      RP_RATE: hasCount || has(/^(-F|--freq)/) ? '' : RATE[kind],
      RP_MOST_PAGES: has(/^(-m|--mmap-pages)/) ? '' : mostPages,
      // With a process to attach to, perf would ignore these.
      RP_ATTACHES: has(/^(-[aC]|--all-cpus|--cpu\b)/) ? '' : 'yes',
    });
    return variables + aboutSh + rankSh + watchSh;
  },

  script: () =>
    assignments({
      script_awk: commonAwk + threadsAwk + openblasAwk + scriptAwk,
      lines_awk: commonAwk + linesAwk,
      default_file_awk: defaultFileAwk,
      inflate_pl: recordsPl + inflatePl,
      clear_maps_pl: recordsPl + clearMapsPl,
    }) +
    TABLES_PART +
    aboutSh +
    recordingSh +
    extractSh +
    perfSh,
};
