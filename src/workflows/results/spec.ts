import { split } from 'shlex';
import * as z from 'zod/mini';
import { Problem } from '../../base/problem';
import { pathWord } from '../../base/shell';
import { linesOf } from '../../base/text';
import type { Cluster } from '../../clusters/cluster';
import { path, readWith, word } from '../../clusters/fields';
import type { JobRequest } from '../../schedulers/scheduler';
import { profilers } from '../../tools/collect';
import { joinCommand, shapeOf, wordsOf } from '../../tools/collect/command';
import type { LaunchSpec, ProfileSpec } from '../../tools/collect/profiler';

export { profilers };
export { joinCommand, shapeOf } from '../../tools/collect/command';
export { DEFAULT_LAUNCH_COUNT, SECTION_SETS } from '../../tools/collect/ncu';
export type { LaunchSpec, ProfileSpec } from '../../tools/collect/profiler';
export { ANALYSES } from '../../tools/collect/vtune';

const wholeNumber = z.int('expected a whole number').check(z.nonnegative());

/** The fields of a task of type remoteProfiler, other than its cluster. The options of `collect` mirror them. */
export const specSchema = z.object({
  tool: z.enum(profilers.map(({ id }) => id)),
  command: z.string().check(z.trim(), z.minLength(1, 'expected a command')),
  cwd: z._default(z.union([z.literal('~'), path], 'expected a path that starts with / or ~/'), '~'),
  build: z.optional(z.string()),
  before: z.optional(z.string()),
  after: z.optional(z.string()),
  ranks: z.optional(z.array(wholeNumber)),
  toolArgs: z.optional(readWith(split)),
  stacks: z.optional(z.enum(['none', 'fp', 'dwarf'])),
  analysis: z.optional(word),
  knobs: z.optional(z.record(word, z.pipe(z.union([z.string(), z.number(), z.boolean()]), z.transform(String)))),
  set: z.optional(word),
  kernels: z.optional(z.string().check(z.minLength(1))),
  launchSkip: z.optional(wholeNumber),
  launchCount: z.optional(wholeNumber),
  importSource: z.optional(z.boolean()),
  attach: z.optional(z.boolean()),
  trace: z.optional(word),
  ownJob: z.optional(z.boolean()),
});

export type TaskSpec = z.output<typeof specSchema>;

export function refuseBareLauncher({ name }: Cluster, { command }: LaunchSpec): void {
  const { bareLauncher } = shapeOf(command);
  if (bareLauncher) throw new Problem('launcher-unmarked', { place: name, launcher: bareLauncher });
}

/** For a command that submits a job script: the command that runs that script, and the job that its directives ask for. */
export async function unwrapSubmission(
  cluster: Cluster,
  spec: ProfileSpec,
  signal: AbortSignal,
): Promise<{ command: string; request: JobRequest } | undefined> {
  const [program = '', ...args] = wordsOf(spec.command);
  const file = args.pop();
  if (!['sbatch', 'qsub'].includes(program) || file === undefined) return undefined;

  const place = cluster.name;
  const { status, stdout } = await cluster.run(`cd ${pathWord(spec.cwd)} && head -n 200 <${pathWord(file)}`, signal);
  if (status !== 0) throw new Problem('program-not-found', { place, program: file });
  const directives = linesOf(stdout).flatMap((line) =>
    wordsOf(/^#(?:SBATCH|PBS)\s(.*?)(\s#.*)?$/.exec(line)?.[1] ?? ''),
  );
  try {
    const shell = /^#!(.*)/.exec(stdout)?.[1] ?? 'bash';
    return {
      command: joinCommand([...wordsOf(shell.replace(/^\S*\/env\s/, '')).slice(0, 1), file]),
      request: cluster.scheduler.readCommand([program, ...directives, ...args]),
    };
  } catch (error) {
    throw new Problem('submit-refused', { place, words: (error as Error).message });
  }
}
