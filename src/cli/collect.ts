import type { Command } from 'commander';
import { collect } from '../workflows/results/collection';
import { flawOf, warningsOf } from '../workflows/results/problems';
import { DEFAULT_LAUNCH_COUNT, joinCommand, profilers, specSchema, type ProfileSpec } from '../workflows/results/spec';
import { readSummary } from '../workflows/results/store';
import { optionName, repeated, type Context, type Options } from './options';
import { printSummary } from './results';
import { workOptions } from './work';

interface SpecOptions extends Options {
  readonly ownJob?: boolean;
  readonly detach?: boolean;
  readonly knob?: string[];
  readonly ranks?: string;
}

export function addLaunchOptions(command: Command): Command {
  return command
    .argument('<command...>', 'after --')
    .option('--cwd <directory>', 'where on the cluster to build and run (default: your home)')
    .option('--build <shell>', 'a command to run first; if it fails, the program is not started')
    .option('--before <shell>', 'a command to run just before the program')
    .option('--ranks <list>', 'the ranks to profile, such as 0,3 (default: all)')
    .option('--tool-args <arguments>', 'more arguments for the tool, quoted as in a shell');
}

export function addCollectOptions(command: Command): Command {
  return addLaunchOptions(command)
    .requiredOption('--tool <name>', profilers.map(({ id }) => id).join(', '))
    .option('--after <shell>', 'a command to run just after the program')
    .option('--stacks <kind>', "perf's call stacks: none, fp or dwarf (default: none)")
    .option('--analysis <type>', "VTune's analysis type (default: hotspots)")
    .option('--knob <name=value>', 'a knob of that analysis (repeatable)', repeated)
    .option('--set <name>', "ncu's section set (default: detailed)")
    .option('--kernels <filter>', 'the kernels for ncu: a name, or regex:PATTERN (default: all)')
    .option('--launch-skip <count>', 'matching launches for ncu to skip first', Number)
    .option('--launch-count <count>', `launches for it to profile; 0 is all (default: ${DEFAULT_LAUNCH_COUNT})`, Number)
    .option('--no-import-source', "leave the sources out of ncu's report")
    .option('--trace <list>', 'what nsys traces (default: cuda,nvtx,osrt)')
    .option('--own-job', 'make a job for it, even if you hold one')
    .option('--detach', 'return once it is scheduled');
}

export function readSpec(words: readonly string[], command: Command, tool?: string): ProfileSpec {
  const { knob = [], ranks, ...options } = command.opts<SpecOptions>();
  if (knob.some((setting) => !setting.includes('='))) command.error('error: --knob: expected NAME=VALUE');
  const knobs = Object.fromEntries(
    knob.map((setting) => [setting.replace(/=.*/s, ''), setting.slice(setting.indexOf('=') + 1)]),
  );
  const { data, error } = specSchema.safeParse({
    tool,
    ...options,
    knobs,
    ranks: ranks?.split(',').map((rank) => (rank.trim() === '' ? NaN : Number(rank))),
    command: joinCommand(words),
  });
  const [issue] = error?.issues ?? [];
  return data ?? command.error(`error: ${optionName(issue?.path.join('.') ?? '')}: ${issue?.message ?? ''}`);
}

export async function collectResult(context: Context, spec: ProfileSpec, options: SpecOptions): Promise<void> {
  const { cluster, output } = context;
  const usual = workOptions(context, options);
  const detaching = new AbortController();
  function onScheduled(result: string, job: string): void {
    if (!options.detach) return;
    output.line({ state: 'scheduled', job, result }, `Job ${job} will write ${result}`);
    detaching.abort();
  }

  try {
    const result = await collect(cluster, spec, {
      ...usual,
      ownJob: options.ownJob,
      overrides: context.typedRequest,
      detach: detaching.signal,
      progress: { ...usual.progress, onScheduled },
    });
    const summary = result.hasSummary ? await readSummary(cluster, result, detaching.signal) : undefined;
    const flaw = flawOf(result, summary, cluster.name);
    if (summary) printSummary(summary, output);
    for (const warning of summary ? warningsOf(result, summary) : []) cluster.environment.log.warn(warning);
    if (flaw) {
      output.line(
        { state: result.state === 'complete' ? 'empty' : 'partial', job: result.record?.job, result: result.path },
        result.path,
      );
      throw flaw;
    }
    output.line({ state: 'done', job: result.record?.job, result: result.path }, `The result is ${result.path}`);
  } catch (error) {
    if (!detaching.signal.aborted) throw error;
  }
}
