import { posix } from 'node:path';
import type { JobRequest } from '../../base/batch';
import { messageOf, Problem } from '../../base/problem';
import { pathWord } from '../../base/shell';
import { lastLines } from '../../base/text';
import type { JobScripts, Obstacle, Scheduler, ScriptCall } from '../../schedulers/scheduler';
import {
  captureScript,
  inspectScript,
  parseCapture,
  parseInspection,
  submitWrapperScript,
  type Inspection,
  type ScriptSyntax,
  type Wrapper,
} from '../../supervisor/jobScriptFiles';
import { confirmScript, removeScript } from '../../supervisor/launchFiles';
import { Allocation } from '../allocations/allocation';
import { newName, planAllocation, submitInTurn } from '../allocations/reserve';
import type { Run } from '../allocations/run';
import { claim, explainFailure } from '../allocations/submit';
import type { LoginNode } from '../loginNode';

/** A line of the user's that submits a job script. */
interface ScriptSubmission {
  /** The line, with `CAPTURE_COMMAND` in the place of `submitter`. */
  readonly line: string;
  /** sbatch or qsub, perhaps with its directory. */
  readonly submitter: string;
  readonly cwd: string;
  /** These fill in what the script leaves out. */
  readonly defaults: JobRequest;
  /** These win over the script, but not over the line's own options. */
  readonly overrides: JobRequest;
  /** Bash that gets the script as "$1". */
  readonly search: string;
  /** Requests the run that the job is to start, whose program is job.sh. It gets what `search` has printed, and may refuse. */
  requestRun(allocation: Allocation, found: string): Promise<Run>;
}

/**
 * Has the real sbatch or qsub submit the script's directives, with the line's own options, directory and variables.
 * Its job runs the supervisor beside the script. Nothing is left behind if it is refused.
 */
export async function submitJobScript(
  loginNode: LoginNode,
  submission: ScriptSubmission,
  signal: AbortSignal,
): Promise<Run> {
  const { scheduler } = loginNode;
  const { jobScripts } = scheduler;
  const program = posix.basename(submission.submitter);
  if (jobScripts?.program !== program)
    throw new Problem('submit-refused', {
      place: loginNode.name,
      detail: `it uses ${scheduler.title}, and not ${program}`,
      isInCommand: true,
    });

  const name = newName();
  const directory = `${name}.1`;
  const made = planAllocation(loginNode, directory, { name, scheduler, mode: 'batch', isJobScript: true });
  const plan = { ...made, submitDirectory: undefined };
  const { path, record } = plan;
  await claim(loginNode, plan, []);
  try {
    const args = await capture(loginNode, path, submission, signal);
    const { wrapper, found, destination } = await wrapperFor(loginNode, path, jobScripts, args, submission, signal);
    const run = await submission.requestRun(new Allocation(loginNode, { directory, record, job: '' }), found);

    signal.throwIfAborted();
    const job = await submitInTurn(loginNode, signal, async () => {
      const reply = await loginNode.run(submitWrapperScript(path, syntaxOf(scheduler), run.name, wrapper));
      const outcome = scheduler.parseSubmission(reply);
      if (outcome.outcome !== 'accepted') throw await explainFailure(loginNode, outcome, reply, record);
      const accepted = { destination, ...outcome };
      if (destination !== undefined || reply.status !== 0) await loginNode.run(confirmScript(path, accepted));
      return accepted;
    });
    return run.in(new Allocation(loginNode, { directory, record, job: job.id, destination: job.destination }, true));
  } catch (error) {
    // Without its directory, a job that appears after all ends as soon as it starts.
    await loginNode.run(removeScript(path)).catch(() => undefined);
    throw error;
  }
}

const syntaxOf = ({ jobScripts, jobIds }: Scheduler): ScriptSyntax => ({
  continuedDirective: jobScripts?.continuedDirective,
  jobPattern: jobIds.pattern,
});

/** Runs the line, and resolves with the arguments that it has given to sbatch or qsub. */
async function capture(
  loginNode: LoginNode,
  path: string,
  { line, cwd, submitter }: ScriptSubmission,
  signal: AbortSignal,
): Promise<string[]> {
  const place = loginNode.name;
  const enter = `cd ${pathWord(cwd)}`;
  if ((await loginNode.run(enter, signal)).status !== 0) throw new Problem('directory-missing', { place, path: cwd });
  const preamble = `${loginNode.environment.submitPreamble}${enter}\n`;
  const { stdout, stderr } = await loginNode.connection.run(captureScript(path, preamble, line), { signal });
  const { calls, args } = parseCapture(stdout);
  if (calls === 1) return args;
  throw new Problem('job-script-unfit', {
    place,
    isInCommand: true,
    ...(calls > 1
      ? { detail: `the command submits ${calls} jobs`, advice: 'Profile one job at a time.' }
      : {
          detail: `the command ended before it ran ${submitter}\n${lastLines(stderr)}`.trim(),
          advice: 'Correct the command.',
        }),
  });
}

async function wrapperFor(
  loginNode: LoginNode,
  path: string,
  jobScripts: JobScripts,
  args: readonly string[],
  { submitter, search, defaults, overrides }: ScriptSubmission,
  signal: AbortSignal,
): Promise<{ wrapper: Wrapper; found: string; destination: string | undefined }> {
  const place = loginNode.name;
  const call = readCall(loginNode, jobScripts, args);
  const dryRun = jobScripts.dryRun ? [submitter, ...jobScripts.dryRun(args)] : [];
  const inspection = parseInspection(
    (await loginNode.run(inspectScript(path, syntaxOf(loginNode.scheduler), call, search, dryRun), signal)).stdout,
  );
  if (!inspection) throw new Problem('program-not-found', { place, program: call.file ?? '', isJobScript: true });

  const outcome = obstacleIn(inspection) ?? jobScripts.plan(call, inspection, defaults, overrides);
  if ('refusal' in outcome)
    throw new Problem('submit-refused', { place, detail: lastLines(outcome.refusal), isJobScript: true });
  if ('obstacle' in outcome)
    throw new Problem('job-script-unfit', { place, detail: outcome.obstacle, advice: outcome.advice });
  const wrapper = {
    name: call.name === undefined ? undefined : posix.basename(call.name),
    directives: outcome.directives,
    header: outcome.header ?? '',
    before: [submitter, ...outcome.options],
    after: call.scriptArguments,
  };
  return { wrapper, found: inspection.found, destination: outcome.destination };
}

function readCall({ name: place }: LoginNode, jobScripts: JobScripts, args: readonly string[]): ScriptCall {
  try {
    return jobScripts.readCall(args);
  } catch (error) {
    throw new Problem('submit-refused', { place, detail: messageOf(error), isInCommand: true });
  }
}

/** Faults that a scheduler would not name. */
function obstacleIn({ isEmpty, hasByteOrderMark }: Inspection): Obstacle | undefined {
  if (isEmpty)
    return {
      obstacle: 'it is empty, or the command names none',
      advice: 'Name the script after the options, and write each of those as --name=value.',
    };
  if (hasByteOrderMark)
    return {
      obstacle: 'it starts with a byte-order mark, which hides its #! line',
      advice: 'Save it as UTF-8 without that mark.',
    };
  return undefined;
}
