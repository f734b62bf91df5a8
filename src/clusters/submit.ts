import type { Duplex } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import type { CommandResult } from '../base/host';
import { Problem } from '../base/problem';
import { commandLine } from '../base/shell';
import { lastLines } from '../base/text';
import type { JobAddress, Launch, Submission } from '../schedulers/scheduler';
import { keepTail } from '../ssh/tail';
import {
  confirmScript,
  holdScript,
  removeScript,
  saveLaunchScript,
  savePreambleScript,
  submitScript,
  type Blueprint,
} from '../supervisor/launchFiles';
import type { Cluster } from './cluster';

const LOOKUP_PAUSES_MS = [1000, 4000, 10_000, 15_000];
const WIDE_TERMINAL = { columns: 200, rows: 50 };

const openTerminals = new Map<string, Promise<unknown>>();

/**
 * Resolves with the job, or with undefined when another client claimed the directory first. `known` is for a launch
 * that makes no job. It takes no signal on purpose: only a job whose id is known can be cancelled.
 */
export async function submit(
  cluster: Cluster,
  blueprint: Blueprint,
  launch: Launch,
  known?: JobAddress,
): Promise<JobAddress | undefined> {
  const { scheduler, preamble, submitPreamble } = cluster.loginNode;
  const place = cluster.name;
  const { path, record } = blueprint;
  cluster.environment.log.info(`Submitting on ${place}: ${commandLine(launch.command)}`);
  const command = launch.mode === 'terminal' ? [] : launch.command;
  const claimed = await claim(cluster, blueprint, command, known ? preamble : submitPreamble);
  if (!claimed) return undefined;

  const reply = launch.mode === 'terminal' ? await holdOnTerminal(cluster, blueprint, launch) : claimed;
  if (known && reply.status === 0) return known;
  const submission = known ? ({ outcome: 'refused' } as const) : scheduler.parseSubmission(reply);
  const accepted = submission.outcome === 'accepted' && { destination: record.destinations, ...submission };
  // salloc does not say which of several clusters it has chosen.
  const isInDoubt = accepted ? /,|^all$/.test(accepted.destination ?? '') : submission.outcome === 'uncertain';
  const job = isInDoubt ? await lookUp(cluster, record.name) : accepted;
  if (job) {
    if (launch.mode === 'terminal' || isInDoubt) await cluster.run(confirmScript(path, job));
    return job;
  }

  await cluster.run(removeScript(path));
  throw submissionFailure(cluster, isInDoubt ? 'uncertain' : submission.outcome, reply);
}

export function submissionFailure(
  { name: place }: Cluster,
  outcome: Submission['outcome'],
  { stderr }: CommandResult,
): Problem {
  const words = lastLines(stderr.replace(/^usage: [^]*/im, ''));
  if (outcome === 'refused') return new Problem('submit-refused', { place, words });
  return new Problem(outcome === 'uncertain' ? 'submit-unconfirmed' : 'scheduler-unavailable', { place, words });
}

/** Makes the allocation's directory, and runs `command` if there is one. Undefined when the directory is taken. */
export async function claim(
  cluster: Cluster,
  blueprint: Blueprint,
  command: readonly string[],
  preamble = '',
): Promise<CommandResult | undefined> {
  const result = await cluster.connection.run(preamble + submitScript(blueprint, command));
  const [outcome, ...reply] = result.stdout.split('\n');
  if (outcome === 'submitted') return { ...result, stdout: reply.join('\n') };
  if (outcome === 'taken') return undefined;

  const place = cluster.name;
  if (outcome === 'no-directory')
    throw new Problem('directory-missing', { place, path: blueprint.submitDirectory ?? '' });
  throw new Problem('state-unwritable', { place, words: lastLines(result.stderr) });
}

/** Resolves once the command has named its job, or has ended. Its terminal stays open for as long as the login. */
async function holdOnTerminal(
  cluster: Cluster,
  blueprint: Blueprint,
  { command, onHangUp }: Launch,
): Promise<CommandResult> {
  const { connection, submitPreamble, scheduler } = cluster.loginNode;
  await cluster.run(savePreambleScript(blueprint.path, submitPreamble));
  const script = holdScript(blueprint, command, onHangUp);
  const { stream } = await connection.openTerminal(script, WIDE_TERMINAL, connection.closed);

  return new Promise((resolve) => {
    let output = '';
    stream.on('data', function onData(data: Buffer) {
      output += data.toString();
      const soFar = { status: 0, stdout: output.slice(0, output.lastIndexOf('\n') + 1), stderr: '' };
      if (scheduler.parseSubmission(soFar).outcome !== 'accepted') return;
      stream.off('data', onData).resume();
      keepLastWords(cluster, blueprint, stream);
      resolve(soFar);
    });
    stream.resume().once('close', () => {
      const [, words = output, status = '1'] = /^([^]*)status (\d+)\s*$/.exec(output) ?? [];
      resolve({ status: Number(status), stdout: '', stderr: words });
    });
  });
}

/** What the terminal shows last goes where a detached launcher's output does, since it may say why the job has ended. */
function keepLastWords(cluster: Cluster, { path, record }: Blueprint, terminal: Duplex): void {
  const tail = keepTail(terminal);
  const saving = new Promise((resolve) => terminal.once('close', resolve))
    .then(() => cluster.run(saveLaunchScript(path, tail().replace(/^status \d+\s*$/m, ''))))
    .catch(() => undefined)
    .finally(() => openTerminals.delete(record.name));
  openTerminals.set(record.name, saving);
}

/** Resolves once the terminal of this allocation, if this process has one, has closed and its last words are saved. */
export const terminalClosed = (name: string): Promise<unknown> => openTerminals.get(name) ?? Promise.resolve();

/** A scheduler can time out and still make the job, so it is looked for and never submitted again. */
async function lookUp(cluster: Cluster, name: string): Promise<JobAddress | undefined> {
  for (const pause of LOOKUP_PAUSES_MS) {
    await delay(pause);
    const snapshot = await cluster.poller.snapshot(cluster.connection.closed).catch(() => undefined);
    const job = snapshot?.jobs.find((candidate) => candidate.name === name);
    if (job) return job;
  }
  return undefined;
}
