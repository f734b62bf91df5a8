// These are read by an agent, so their remedies say what it can do, or ask its user for.
import { someOf } from '../words';
import { quoting, type At, type Explanation, type Said } from './explanation';

interface OverLimit extends At {
  /** In node hours. */
  readonly cost: number;
  readonly left: number;
  readonly limit: number;
}

const HOLD_A_JOB = 'The user can also reserve a job in Remote Profiler, which is then used at no charge to you.';

export const agentProblems = {
  'input-invalid': ({ place, field, detail }: Said & { field: string }): Explanation => ({
    cause: quoting(`${place} cannot take ${field === '' ? 'this input' : `this "${field}"`}`, detail),
    remedy: 'Correct the input, and call it again.',
  }),
  'workspace-untrusted': ({ place }: At): Explanation => ({
    cause: `${place} is not a trusted workspace, so agents cannot work in it.`,
    remedy: 'Ask the user to trust the folder in VS Code, or to start "remote-profiler mcp" with --trust.',
  }),
  'cluster-unknown': ({ place, names }: At & { names: readonly string[] }): Explanation => ({
    cause: place === '' ? 'The user has no cluster.' : `The user has no cluster "${place}".`,
    remedy:
      names.length > 0
        ? `Name one of these: ${someOf(names, 10)}.`
        : 'Ask the user to add it in VS Code, or to name it in "remote-profiler mcp CLUSTER".',
  }),
  'run-unknown': ({ place }: At): Explanation => ({
    cause: `There is no run "${place}".`,
    remedy: 'Give the handle that run_task has returned. list_results finds the results of older runs.',
  }),
  'run-under-way': ({ place, run }: At & { run: string }): Explanation => ({
    cause: `"${place}" has not ended yet.`,
    remedy: `Wait for ${run} with get_run, or end it with stop_run.`,
  }),
  'run-without-result': ({ place }: At): Explanation => ({
    cause: `${place} has no result.`,
    remedy: 'Call get_run, which says whether it is still starting or has failed.',
  }),
  'summary-missing': ({ place, path }: At & { path: string }): Explanation => ({
    cause: `The result ${path} on ${place} has no summary yet, and making one takes a job.`,
    remedy: 'Ask the user to open it once in Remote Profiler, or with "remote-profiler report".',
  }),
  'reservation-declined': ({ place }: At): Explanation => ({
    cause: `The user has not agreed to a job on ${place}, so nothing was reserved.`,
    remedy: 'Ask the user how to go on. Do not try again unasked.',
  }),
  'reservation-unconfirmed': ({ place }: At): Explanation => ({
    cause: `A job on ${place} needs the user's consent, and this client has no way to ask for it.`,
    remedy: `Ask the user to start "remote-profiler mcp" with --allow-reserving. ${HOLD_A_JOB}`,
  }),
  'reservation-over-limit': ({ place, cost, left, limit }: OverLimit): Explanation => ({
    cause: `This job on ${place} could cost ${cost} node hours, and agents have ${left} left of the ${limit} that they may reserve in 24 hours.`,
    remedy: `Give a shorter "walltime", end your jobs with stop_run, or ask the user to raise remoteProfiler.agentNodeHours. ${HOLD_A_JOB}`,
  }),
  'reservation-unbounded': ({ place }: At): Explanation => ({
    cause: `The "schedulerArgs" of ${place} set no limit on a job's nodes or time, so its cost cannot be told.`,
    remedy: `Ask the user to give the cluster "nodes" and "walltime" in their place. ${HOLD_A_JOB}`,
  }),
} as const;
