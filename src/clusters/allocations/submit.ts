import type { Duplex } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import type { JobAddress } from '../../base/batch';
import type { CommandResult } from '../../base/host';
import { Problem } from '../../base/problem';
import { commandLine } from '../../base/shell';
import { lastLines } from '../../base/text';
import { isBatchSystem, refusalReason } from '../../schedulers';
import type { Launch, Submission } from '../../schedulers/scheduler';
import { keepTail } from '../../ssh/transport';
import type { AllocationRecord } from '../../supervisor/allocationFiles';
import {
  confirmScript,
  holdScript,
  removeScript,
  saveLaunchScript,
  savePreambleScript,
  submitScript,
  type AllocationPlan,
} from '../../supervisor/launchFiles';
import type { LoginNode } from '../loginNode';

const LOOKUP_PAUSES_MS = [1000, 4000, 10_000, 15_000];
const WIDE_TERMINAL = { columns: 200, rows: 50 };

/**
 * Resolves with the job, or with undefined when another client claimed the directory first. `known` is for a launch
 * that makes no job. It takes no signal on purpose: only a job whose id is known can be cancelled.
 */
export async function submit(
  loginNode: LoginNode,
  plan: AllocationPlan,
  launch: Launch,
  known?: JobAddress,
): Promise<JobAddress | undefined> {
  const { scheduler, preamble, submitPreamble } = loginNode.environment;
  const place = loginNode.name;
  const { path, record } = plan;
  loginNode.log.info(`Submitting on ${place}: ${commandLine(launch.command)}`);
  const command = launch.mode === 'terminal' ? [] : launch.command;
  const claimed = await claim(loginNode, plan, command, known ? preamble : submitPreamble, launch.jobLine);
  if (!claimed) return undefined;

  const reply = launch.mode === 'terminal' ? await holdOnTerminal(loginNode, plan, launch) : claimed;
  if (known && reply.status === 0) return known;
  const submission: Submission = known ? { outcome: 'refused' } : scheduler.parseSubmission(reply);
  const accepted = submission.outcome === 'accepted' && { destination: record.destinations, ...submission };
  // An interactive submission may not say which of several clusters it has chosen.
  const isInDoubt = accepted ? /,|^all$/.test(accepted.destination ?? '') : submission.outcome === 'uncertain';
  const job = isInDoubt ? await lookUp(loginNode, record.name) : accepted;
  if (job) {
    if (launch.mode === 'terminal' || isInDoubt || reply.status !== 0) await loginNode.run(confirmScript(path, job));
    return job;
  }

  await loginNode.run(removeScript(path));
  throw await explainFailure(loginNode, isInDoubt ? { outcome: 'uncertain' } : submission, reply, record);
}

/** The problem for a submission that has failed. A job that it has made all the same is cancelled. */
export async function explainFailure(
  loginNode: LoginNode,
  submission: Submission,
  { stderr }: CommandResult,
  record: AllocationRecord,
): Promise<Problem> {
  const { name: place, scheduler } = loginNode;
  const { outcome } = submission;
  if (outcome === 'refused' && submission.strayJob !== undefined)
    await loginNode.run(commandLine(scheduler.cancelCommand({ id: submission.strayJob })));
  const detail = lastLines(stderr.replace(/^usage: [^]*/im, ''));
  if (outcome !== 'refused')
    return new Problem(outcome === 'uncertain' ? 'submit-unconfirmed' : 'scheduler-unavailable', { place, detail });
  const { adopted, isJobScript } = record;
  if (adopted !== undefined || !isBatchSystem(record.scheduler))
    return new Problem('submit-refused', { place, detail, within: { job: adopted } });
  return new Problem('submit-refused', { place, detail, reason: refusalReason(scheduler, detail), isJobScript });
}

/** Makes the allocation's directory, and runs `command` if there is one. Undefined when the directory is taken. */
export async function claim(
  loginNode: LoginNode,
  plan: AllocationPlan,
  command: readonly string[],
  preamble = '',
  jobLine = '',
): Promise<CommandResult | undefined> {
  const result = await loginNode.connection.run(preamble + submitScript(plan, command, jobLine));
  const [outcome, ...reply] = result.stdout.split('\n');
  if (outcome === 'submitted') return { ...result, stdout: reply.join('\n') };
  if (outcome === 'taken') return undefined;

  const place = loginNode.name;
  if (outcome === 'no-directory')
    throw new Problem('directory-missing', { place, path: plan.submitDirectory ?? '', field: 'submitDirectory' });
  throw new Problem('state-unwritable', { place, detail: lastLines(result.stderr) });
}

/** Resolves once the command has named its job, or has ended. Its terminal stays open for as long as the login. */
async function holdOnTerminal(
  loginNode: LoginNode,
  plan: AllocationPlan,
  { command, onHangUp }: Launch,
): Promise<CommandResult> {
  const { connection } = loginNode;
  const { submitPreamble, scheduler } = loginNode.environment;
  await loginNode.run(savePreambleScript(plan.path, submitPreamble));
  const script = holdScript(plan, command, onHangUp);
  const { stream } = await connection.openTerminal(script, WIDE_TERMINAL, connection.closed);

  return new Promise((resolve) => {
    let output = '';
    stream.on('data', function onData(data: Buffer) {
      output += data.toString();
      const soFar = { status: 0, stdout: output.slice(0, output.lastIndexOf('\n') + 1), stderr: '' };
      if (scheduler.parseSubmission(soFar).outcome !== 'accepted') return;
      stream.off('data', onData).resume();
      saveFinalOutput(loginNode, plan, stream);
      resolve(soFar);
    });
    stream.resume().once('close', () => {
      const [, detail = output, status = '1'] = /^([^]*)status (\d+)\s*$/.exec(output) ?? [];
      resolve({ status: Number(status), stdout: '', stderr: detail });
    });
  });
}

/** What the terminal shows last goes where a detached launcher's output does, since it may say why the job has ended. */
function saveFinalOutput(loginNode: LoginNode, { path, record }: AllocationPlan, terminal: Duplex): void {
  const tail = keepTail(terminal);
  const saving = new Promise((resolve) => terminal.once('close', resolve))
    .then(() => loginNode.run(saveLaunchScript(path, tail().replace(/^status \d+\s*$/m, ''))))
    .catch(() => undefined)
    .finally(() => loginNode.heldTerminals.delete(record.name));
  loginNode.heldTerminals.set(record.name, saving);
}

/** A scheduler can time out and still make the job, so it is looked for and never submitted again. */
async function lookUp(loginNode: LoginNode, name: string): Promise<JobAddress | undefined> {
  for (const pause of LOOKUP_PAUSES_MS) {
    await delay(pause);
    const snapshot = await loginNode.poller.snapshot(loginNode.connection.closed).catch(() => undefined);
    const job = snapshot?.jobs.find((candidate) => candidate.name === name);
    if (job) return job;
  }
  return undefined;
}
