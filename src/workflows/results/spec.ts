import { split } from 'shlex';
import * as z from 'zod/mini';
import { Problem } from '../../base/problem';
import { pathWord, quote } from '../../base/shell';
import type { Cluster } from '../../clusters/cluster';
import { path, readWith, word } from '../../clusters/fields';
import { profilers } from '../../tools/collect';
import { shapeOf } from '../../tools/collect/command';
import type { LaunchSpec } from '../../tools/collect/profiler';
import { findMarkScript, type Findings } from '../../tools/collect/scripts';

export { profilers };
export { joinCommand, shapeOf, subjectOf } from '../../tools/collect/command';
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

/** Refuses a command that would have its launcher profiled, unless a script that the launcher starts has the mark. */
export async function findMark(cluster: Cluster, { command, cwd }: LaunchSpec, signal: AbortSignal): Promise<Findings> {
  const { bareLauncher, isMarked } = shapeOf(command);
  if (bareLauncher === undefined) return {};
  const search = `cd ${pathWord(cwd)} && bash --norc -p -c ${quote(findMarkScript(command))}`;
  if (!isMarked && (await cluster.run(search, signal)).status === 0) return { isMarked: true };
  throw new Problem('launcher-unmarked', { place: cluster.name, launcher: bareLauncher });
}
