import * as z from 'zod/mini';
import { wholeNumber, word, type Options } from '../../base/option';
import { assignments, commandLine } from '../../base/shell';
import { nsightViewer } from '../nsight/nsight';
import { nsightChecks, nsightRankScript, withToolArgs } from '../nsight/scripts';
import type { Profiler } from '../profiler';
import { attachment } from './attach';
import checkSh from './check.sh';
import detailsAwk from './details.awk';
import ncuSh from './ncu.sh';
import { ncuProblems } from './problems';
import rowAwk from './row.awk';
import sourceAwk from './source.awk';

/** That of CUDA 12.0, and the first with `--print-metric-name`. */
const OLDEST_RELEASE = '2022.4';

/** A glob has no optional letter, so each bracket has a character of ".ncu-rep" and the one of "ncu-repz" in its place. */
const PLAIN_OR_COMPRESSED_REPORT = '*[.n][nc][cu][u-][-r][re][ep][pz]';

/** ncu is a shell script that passes no signal on. It finishes its report when the program ends. */
const END_PROGRAM =
  'for pid in $(rank_processes); do [ "$(cat "/proc/$pid/comm")" = ncu ] || kill -s "$1" "$pid"; done';

const options = {
  set: {
    schema: word,
    // The smallest set that has stall samples for each line.
    default: 'detailed',
    suggestions: ['basic', 'detailed', 'full', 'roofline'],
    flag: '--set <name>',
    label: 'Section set',
    help: 'The set of sections that ncu collects. `basic` is quicker, but gives no figures for source lines.',
  },
  kernels: {
    schema: z.string().check(z.minLength(1)),
    whenUnset: 'all',
    flag: '--kernels <filter>',
    label: 'Kernels',
    help: 'The kernels that ncu profiles: one name, or `regex:PATTERN`.',
  },
  launchSkip: {
    schema: wholeNumber,
    flag: '--launch-skip <count>',
    label: 'Launches to skip',
    help: 'How many launches of those kernels ncu skips before it starts to profile.',
  },
  launchCount: {
    schema: wholeNumber,
    // Each launch is replayed many times, so a whole run of a real program would take hours.
    default: 20,
    flag: '--launch-count <count>',
    label: 'Launches to profile',
    help: 'How many kernel launches ncu profiles, or 0 for all.',
  },
  importSource: {
    schema: z.boolean(),
    default: true,
    flag: '--no-import-source',
    label: 'Put the sources in the report',
    help: "Copy the source files into ncu's report.",
  },
} satisfies Options;

export const ncu: Profiler<typeof options> = {
  id: 'ncu',
  title: 'Nsight Compute',
  program: 'ncu',
  options,
  marker: PLAIN_OR_COMPRESSED_REPORT,
  isForGpus: true,
  problems: ncuProblems,
  inDiagnosis: { 'cuda-unused': 'ok', 'driver-missing': 'warning' },
  linesHint: '-lineinfo, and the set "detailed" or "full"',
  viewer: nsightViewer('Compute', 'ncu-ui'),
  attachment,
  rankScript({ set, kernels, launchSkip, launchCount, importSource }, toolArgs) {
    const flags = [
      { long: '--target-processes', value: 'all' },
      { long: '--set', value: set },
      { long: '--import-source', value: importSource ? 'yes' : 'no' },
      { long: '--kernel-name', short: '-k', value: kernels },
      { long: '--launch-skip', short: '-s', value: launchSkip },
      { long: '--launch-count', short: '-c', value: launchCount || undefined },
    ];
    return nsightRankScript(OLDEST_RELEASE, commandLine(withToolArgs(flags, toolArgs)), END_PROGRAM);
  },

  script: () =>
    assignments({ details_awk: rowAwk + detailsAwk, source_awk: rowAwk + sourceAwk }) +
    nsightChecks(OLDEST_RELEASE) +
    checkSh +
    ncuSh,
};
