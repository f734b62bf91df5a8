import { randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import { isConnectionProblem, Problem, toProblem } from '../base/problem';
import { flagFor } from '../base/shell';
import { Cluster } from '../clusters/cluster';
import { clusterSchema, parseClusterConfig, toConfig } from '../clusters/config';
import type { JobRequest } from '../clusters/inventory';
import type { Placement } from '../clusters/placement';
import { Output } from './output';
import { fileStore } from './store';
import { interruption, terminalLogger, terminalPrompter } from './terminal';

export interface Options {
  readonly json?: boolean;
  readonly verbose?: boolean;
  readonly command?: string;
  readonly resetPassphrase?: boolean;
  readonly viewOnly?: boolean;
  readonly job?: string;
  readonly node?: string;
  readonly report?: boolean;
  readonly inJob?: boolean;
  readonly configFile?: string;
  readonly feature?: string[];
  readonly allowRoute?: string[];
}

export interface Context {
  readonly cluster: Cluster;
  readonly output: Output;
  /** What the options ask for, without the defaults of a known site. */
  readonly typedRequest: JobRequest;
  /** Aborts at the first Ctrl+C. */
  readonly signal: AbortSignal;
}

export const EXIT_FAILED = 1;

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function addSharedOptions(command: Command): Command {
  return command
    .option('--json', 'print one JSON object on each line')
    .option('--verbose', 'print the log on stderr')
    .option('--scheduler <name>', 'slurm, pbs, torque or none (default: detected)')
    .option('--state-directory <path>', 'where allocations are kept on the cluster (default: ~/.remote-profiler)')
    .option(
      '--login-setup <line>',
      'a shell line for the login node, such as "module load slurm" (repeatable)',
      repeated,
    )
    .option('--setup <line>', 'a shell line to run before the tool, such as "module load vtune" (repeatable)', repeated)
    .option('--allow-route <name>', 'your yes to the route "exec" or "job" (repeatable)', repeated)
    .option('--queue <name>', 'queue or partition')
    .option('--account <name>', 'account or project to charge')
    .option('--walltime <duration>', 'such as 90m, 2h or 1:30:00')
    .option('--nodes <count>', 'number of nodes', Number)
    .option('--tasks <count>', 'number of tasks over all nodes', Number)
    .option('--gpus <count>', 'GPUs on each node', Number)
    .option('--feature <name>', 'a property that the node must have (repeatable)', repeated)
    .option('--scheduler-args <arguments>', 'more arguments for sbatch or qsub, quoted as in a shell')
    .option('--node <name>', 'one particular node')
    .option('--interactive', 'use salloc or qsub -I, for a queue that refuses batch jobs')
    .option('--submit-directory <path>', 'the directory to submit from (default: your home)')
    .option('--job <id>', 'use a job that you already have; leaving never cancels it')
    .option('--idle-release <duration>', 'end the job after this long with no client (default: 60m)')
    .option('--results-directory <path>', 'where the other tools keep results (default: ~/remote-profiler-results)')
    .option('--vtune-data-directory <path>', 'where VTune keeps results (default: ~/intel/vtune/projects)');
}

export function requestOf({ config }: Cluster, { node }: Options): JobRequest {
  return node === undefined ? config.request : { ...config.request, node, features: [] };
}

export function placementOf(cluster: Cluster, options: Options): Placement {
  const { job, viewOnly } = options;
  if (viewOnly) return { onLoginNode: true };
  if (job !== undefined) return { job };
  return { request: requestOf(cluster, options) };
}

/** Runs one command against a cluster, and turns its outcome into output and an exit code. */
export async function withCluster(
  host: string,
  command: Command,
  work: (context: Context) => Promise<void>,
): Promise<void> {
  const { json, verbose, feature, allowRoute, ...rest } = command.opts<Options>();
  const settings = Object.fromEntries(Object.entries(rest).filter(([name]) => name in clusterSchema.shape));
  const config = parseClusterConfig({ ...settings, host, features: feature, allowRoutes: allowRoute });
  if ('field' in config) command.error(`error: ${optionName(config.field)}: ${config.words}`);

  const typed = toConfig(clusterSchema.parse({ ...settings, host: 'any', features: feature }));
  const typedRequest = { ...typed.request, node: rest.node };

  const output = new Output(json ?? false);
  const log = terminalLogger(verbose ?? false);
  const cluster = new Cluster(config, {
    log,
    prompter: terminalPrompter,
    secrets: fileStore(),
    clientName: randomUUID(),
  });
  const signal = interruption(new Problem('cancelled', { place: cluster.name, step: `running "${command.name()}"` }));

  try {
    await work({ cluster, output, signal, typedRequest });
  } catch (error) {
    const problem = toProblem(error, cluster.name);
    const isWorthDiagnosing = isConnectionProblem(problem) && command.name() !== 'resolve';
    output.failure(problem, isWorthDiagnosing ? ` To check each step, run "remote-profiler doctor ${host}".` : '');
    process.exitCode = EXIT_FAILED;
  } finally {
    cluster.disconnect();
  }
}

export function optionName(field: string): string {
  const [name = ''] = field.split('.');
  if (name === 'host') return 'CLUSTER';
  const singular = ['features', 'allowRoutes', 'knobs'].includes(name) ? name.slice(0, -1) : name;
  return flagFor(singular);
}
