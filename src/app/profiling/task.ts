import { split } from 'shlex';
import * as z from 'zod/mini';
import {
  count,
  isMistake,
  pathOrHome,
  pickFields,
  readFields,
  readWith,
  wholeNumber,
  type Mistake,
  type Option,
  type Options,
} from '../../base/option';
import { anyOf } from '../../base/words';
import { isSeries, MOST_POINTS, MOST_REPEATS, readVariation } from '../../profile/series';
import { profilers, profilerWithId } from '../../profilers';
import type { ProfileSpec } from '../../profilers/profiler';

export const TASK_TYPE = 'remoteProfiler';

const shell = z.string();
const attachable = profilers.filter(({ attachment }) => attachment);

/** What is started, and where. */
export const launchOptions = {
  command: {
    schema: z.string().check(z.trim(), z.minLength(1, 'expected a command')),
    isRequired: true,
    label: 'Command',
    help: 'The command that runs your program. With a launcher, write `{profiler}` just before the program, as in `srun -n 4 {profiler} ./app`. It may also submit a job script, as in `sbatch job.sh`.',
    see: '[Job scripts](job-scripts.md)',
  },
  cwd: {
    schema: pathOrHome,
    default: '~',
    flag: '--cwd <directory>',
    label: 'Directory',
    help: 'The directory on the cluster to build and run in.',
  },
  sync: {
    schema: z.union([z.boolean(), z.string().check(z.minLength(1))], 'expected true, or a folder'),
    flag: '--sync <folder>',
    label: 'Sync',
    help: 'A folder on this computer. Its changed files are sent to `cwd` on the cluster before each build. In tasks.json, `true` means the workspace folder.',
    see: '[Syncing your sources](sync.md)',
  },
  exclude: {
    schema: z.array(z.string()),
    flag: '--exclude <pattern>',
    label: 'Exclude',
    help: 'Files that the sync leaves out, as .gitignore patterns such as `data/`. What .gitignore names is left out anyway.',
    see: '[What is sent](sync.md#what-is-sent)',
  },
  build: {
    schema: shell,
    flag: '--build <shell>',
    label: 'Build',
    help: 'A shell line that builds the program first, such as `make -j`. If it fails, the program is not started.',
  },
  toolArgs: {
    schema: readWith(split),
    flag: '--tool-args <arguments>',
    label: 'More arguments',
    help: 'Extra arguments for the profiler, quoted as in a shell.',
  },
  ranks: {
    schema: z.array(wholeNumber),
    whenUnset: 'all',
    flag: '--ranks <list>',
    label: 'Ranks',
    help: 'The MPI ranks to profile, such as `0,3`.',
  },
  before: {
    schema: shell,
    flag: '--before <shell>',
    label: 'Before',
    help: 'A shell line to run just before the program. The program gets the variables that it exports.',
  },
} satisfies Options;

/** The fields that every profiler's tasks have. */
export const collectOptions = {
  tool: {
    schema: z.enum(profilers.map(({ id }) => id)),
    isRequired: true,
    flag: '--tool <name>',
    help: `The profiler: ${anyOf(profilers.map(({ id }) => `\`${id}\``))}.`,
  },
  ...launchOptions,
  after: {
    schema: shell,
    flag: '--after <shell>',
    label: 'After',
    help: 'A shell line to run just after the program.',
  },
  repeat: {
    schema: count.check(z.lte(MOST_REPEATS, `expected at most ${MOST_REPEATS}`)),
    whenUnset: 'once',
    flag: '--repeat <count>',
    label: 'Repeat',
    help: `How many times to run the program, up to ${MOST_REPEATS}. Five runs are usually enough to tell a small change from noise.`,
    see: '[Comparing runs](comparing.md)',
  },
  vary: {
    schema: readWith(readVariation),
    flag: '--vary <name=values>',
    label: 'Vary',
    help: `Run the program once for each value of an environment variable, as in \`N=1,2,4\`. You can give up to ${MOST_POINTS} values.`,
    see: '[Scaling studies](comparing.md#scaling-studies)',
  },
  ownJob: {
    schema: z.boolean(),
    flag: '--own-job',
    label: 'In a job of its own',
    help: 'Reserve a new job for this run, even if you already have one. The job ends with the run.',
  },
  attach: {
    schema: z.boolean(),
    help: `Instead of collecting a result, start the program and let ${anyOf(attachable.map(({ title }) => title))} on this computer attach to it.`,
    see: '[Attach](nsight.md#attach)',
  },
} satisfies Options;

/** The fields of a task of type remoteProfiler. Those with a flag are the options of `collect`. */
export const taskOptions: Options = {
  cluster: {
    schema: z.string(),
    isRequired: true,
    help: 'The cluster to run on, by the name that it has in your settings.',
  },
  ...collectOptions,
  ...Object.fromEntries(profilers.flatMap(({ options }) => Object.entries(options))),
};

export interface Task extends ProfileSpec {
  /** A folder, which may be relative, or true for the one that the front end works in. */
  readonly sync?: boolean | string | undefined;
  readonly ownJob?: boolean | undefined;
  readonly attach?: boolean | undefined;
  /** The fields that are not used, such as another profiler's, each with why. */
  readonly ignored: readonly Mistake[];
}

export interface ToolChoice {
  readonly id: string;
  readonly title: string;
  readonly canAttach: boolean;
}

export const TOOL_CHOICES: readonly ToolChoice[] = profilers.map(({ id, title, attachment }) => ({
  id,
  title,
  canAttach: attachment !== undefined,
}));

export const describeIgnored = ({ ignored }: Task): string[] =>
  ignored.map(({ field, detail }) => `"${field}": ${detail}`);

/** Other fields, such as VS Code's own `presentation`, are skipped. */
export function readTask(fields: Readonly<Record<string, unknown>>): Task | Mistake {
  const common = readFields(collectOptions, pickFields(collectOptions, fields));
  if (isMistake(common)) return common;
  const { options: declared = {}, attachment } = profilerWithId(common.tool) ?? {};
  if (common.attach && !attachment)
    return { field: 'attach', detail: `only ${anyOf(attachable.map(({ id }) => id))} can be attached` };
  if (common.attach && isSeries(common))
    return { field: common.vary ? 'vary' : 'repeat', detail: 'a program that is attached to runs only once' };
  if (common.sync && /^~\/*$/.test(common.cwd))
    return { field: 'cwd', detail: 'a sync needs a directory of its own, such as ~/solver, and not your home' };

  const options = pickFields(declared, fields);
  const own = readFields(declared, options);
  if (isMistake(own)) return own;
  const ignored = profilers
    .filter(({ id }) => id !== common.tool)
    .flatMap((other) =>
      Object.keys(pickFields(other.options, fields)).map((field) => ({
        field,
        detail: `it is an option of ${other.id}, so ${common.tool} ignores it`,
      })),
    );
  if (common.exclude && !common.sync) ignored.push({ field: 'exclude', detail: 'nothing is synced, so it is ignored' });
  return { ...common, options, ignored };
}

/** The fields that a form asks for, in its order. */
export function formFields(tool: string, isAttaching: boolean): (Option & { name: string })[] {
  const { command, cwd, sync, build, after, repeat, vary, ownJob, ...others } = collectOptions;
  const fields: Options = {
    command,
    cwd,
    sync,
    build,
    ...(!isAttaching && profilerWithId(tool)?.options),
    ...others,
    ...(!isAttaching && { after, repeat, vary }),
    ownJob,
  };
  return Object.entries(fields).flatMap(([name, option]) => (option.label === undefined ? [] : { ...option, name }));
}
