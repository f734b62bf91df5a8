import { randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import { Cluster } from '../app/clusters/cluster';
import { clusterEntries } from '../app/clusters/entries';
import { clusterOptions, requestIn } from '../app/clusters/options';
import type { Placement } from '../app/jobs/placement';
import { configWith, entryNamed, readSharedSettings } from '../app/sharedSettings';
import { sharingAs } from '../app/state';
import type { Choice } from '../app/sync/plan';
import { fileStore } from '../app/userFiles';
import type { JobRequest } from '../base/batch';
import { silentPrompter, type Environment } from '../base/environment';
import { isMistake } from '../base/option';
import { isConnectionProblem, isProblem, Problem, toProblem } from '../base/problem';
import { addFlags, describeMistake, fieldsGiven } from './flags';
import { Output } from './output';
import { interruption, terminalLogger, terminalPrompter, termination } from './terminal';

/** The flags that do not stand for a field of a cluster or a task. */
export interface Flags {
  readonly json?: boolean;
  readonly verbose?: boolean;
  readonly preset?: string;
  /** False with --no-settings. */
  readonly settings?: boolean;
  readonly task?: string;
  readonly command?: string;
  readonly resetPassphrase?: boolean;
  readonly viewOnly?: boolean;
  readonly job?: string;
  readonly node?: string;
  readonly report?: boolean;
  readonly inJob?: boolean;
  readonly configFile?: string;
  readonly detach?: boolean;
  readonly vendored?: readonly string[];
  readonly onConflict?: Choice;
  readonly allowLargeSync?: boolean;
}

export interface Context {
  readonly cluster: Cluster;
  readonly output: Output;
  /** What the flags ask for, without the defaults of a known site. */
  readonly typedRequest: JobRequest;
  /** Aborts at the first Ctrl+C. */
  readonly signal: AbortSignal;
}

export const EXIT_FAILED = 1;

const PRESET = { flag: '--preset <name>' };

export const addClusterFlags = (command: Command): Command =>
  addFlags(command, clusterOptions)
    .option(PRESET.flag, "Request the job that one of the cluster's presets describes, instead of its usual one.")
    .option('--no-settings', 'Ignore your VS Code settings, and take <cluster> as an ssh alias.');

export function addSharedFlags(command: Command): Command {
  command.option('--json', 'Print one JSON object on each line.').option('--verbose', 'Print the log on stderr.');
  return addClusterFlags(command)
    .option('--node <name>', 'Ask for this one node.')
    .option('--job <id>', 'Use a job that you already have. It is not cancelled when this command ends.');
}

export function requestOf({ config }: Cluster, { node }: Flags): JobRequest {
  return node === undefined ? config.request : { ...config.request, node, features: [] };
}

export function placementOf(cluster: Cluster, flags: Flags): Placement {
  const { job, viewOnly } = flags;
  if (viewOnly) return { onLoginNode: true };
  if (job !== undefined) return { job };
  return { request: requestOf(cluster, flags) };
}

/** The settings of the editor's cluster of that name, or else of that ssh alias, with the command's flags applied. */
export async function configOf(name: string, command: Command): Promise<Cluster['config']> {
  const { preset, settings } = command.opts<Flags>();
  const entries = settings === false ? [] : clusterEntries(await readSharedSettings());
  const config = configWith(entryNamed(entries, name) ?? { host: name }, preset, fieldsGiven(command, clusterOptions));
  if (isMistake(config)) command.error(`error: ${describeMistake(config, { ...clusterOptions, preset: PRESET })}`);
  return config;
}

/** A server's standard input carries its protocol, so it has no way to ask. */
export function environmentOf({ verbose = false }: Flags, holder: 'command' | 'server'): Environment {
  const files = fileStore();
  return {
    log: terminalLogger(verbose),
    prompter: holder === 'server' ? silentPrompter : terminalPrompter,
    secrets: files,
    shared: files,
    sharing: sharingAs(holder),
    clientName: randomUUID(),
  };
}

/** Turns a problem that `work` ends in into output and an exit code. */
export async function reportingProblems(command: Command, work: (output: Output) => Promise<void>): Promise<void> {
  const output = new Output(command.opts<Flags>().json ?? false);
  try {
    await work(output);
  } catch (error) {
    if (!isProblem(error)) throw error;
    output.failure(error, '');
    process.exitCode = EXIT_FAILED;
  }
}

/** Runs one command against a cluster. */
export const withCluster = (name: string, command: Command, work: (context: Context) => Promise<void>): Promise<void> =>
  reportingProblems(command, (output) => workOn(name, command, output, work));

export async function workOn(
  name: string,
  command: Command,
  output: Output,
  work: (context: Context) => Promise<void>,
): Promise<void> {
  const flags = command.opts<Flags>();
  const cluster = new Cluster(await configOf(name, command), environmentOf(flags, 'command'));
  const typedRequest = { ...requestIn(fieldsGiven(command, clusterOptions)), node: flags.node };
  const signal = interruption(new Problem('cancelled', { place: cluster.name, step: `running "${command.name()}"` }));
  const terminated = termination();

  try {
    await work({ cluster, output, signal, typedRequest });
  } catch (error) {
    const problem = toProblem(error, cluster.name);
    const isWorthDiagnosing = isConnectionProblem(problem) && command.name() !== 'resolve';
    output.failure(problem, isWorthDiagnosing ? ` To check each step, run "remote-profiler doctor ${name}".` : '');
    process.exitCode = EXIT_FAILED;
  } finally {
    const sayWhy = (borrowers: readonly string[]): void =>
      cluster.log.warn(`Keeping the login to ${cluster.name} open for ${borrowers.join(' and ')}. Ctrl+C closes it.`);
    // The Ctrl+C that has ended this command was not meant for the others. A second one exits.
    await cluster.awaitBorrowers(sayWhy, signal.aborted ? terminated : signal);
    cluster.disconnect();
  }
}
