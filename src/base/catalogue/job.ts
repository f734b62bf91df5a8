import { commandLine, flagFor } from '../shell';
import { anyOf } from '../words';
import {
  EDIT_CLUSTERS,
  editTask,
  quoting,
  type At,
  type Explanation,
  type ProblemAction,
  type Said,
} from './explanation';

interface Job extends At {
  readonly job: string;
}

export type DirectorySetting = 'stateDirectory' | 'resultsDirectory' | 'vtuneDataDirectory';
export type DirectoryFault = 'absent' | 'read-only' | 'noexec';

interface Unwritable extends Said {
  readonly setting?: DirectorySetting | undefined;
  /** A directory that exists already, so that no setting would move it. */
  readonly path?: string;
}

interface Unusable extends At {
  readonly setting: DirectorySetting;
  readonly path: string;
  readonly fault: DirectoryFault;
  /** A directory that the node could use, and the settings that would move there. */
  readonly scratch: string | undefined;
  readonly replacements: Readonly<Record<string, string>>;
}

const FAULTS: Readonly<Record<DirectoryFault, string>> = {
  absent: 'they do not share its file system with the login node',
  'read-only': 'it is read-only there',
  noexec: 'no program may run from it there (noexec)',
};

function moveToScratch({ setting, scratch, replacements }: Unusable): string {
  const needs = 'a directory that the login and compute nodes share, such as one on scratch';
  if (scratch === undefined) return `Set the cluster's "${setting}" (or ${flagFor(setting)}) to ${needs}.`;
  const entries = Object.entries(replacements);
  const names = entries.map(([name]) => `"${name}"`).join(', ');
  const flags = commandLine(entries.flatMap(([name, path]) => [flagFor(name), path]));
  return `${scratch} works on the node. Move the cluster's ${names} there, or pass ${flags}`;
}

const offerScratch = ({ scratch }: Unusable): ProblemAction[] =>
  scratch === undefined
    ? []
    : [{ kind: 'useScratch', remedy: `Keep Remote Profiler's files in ${scratch}, which works on the node.` }];

/** The refusals that something can be done about: the queue takes only interactive jobs, or no more of this user's. */
export type RefusalReason = 'batch-job' | 'job-limit';

interface Refusal extends Said {
  readonly reason?: RefusalReason | undefined;
  /** The job is that of a script of the user's, and was not made from a request. */
  readonly isJobScript?: boolean | undefined;
  /** The task's command is at fault, and never reached the scheduler. */
  readonly isInCommand?: true;
  /** No job was asked for: the supervisor was to start in this job of the user's, or else on the host itself. */
  readonly within?: { readonly job: string | undefined };
}

const CORRECT_SCRIPT = {
  remedy:
    "Correct the script's directives, or the options in the command. What they leave out comes from the cluster's queue, account, walltime and features.",
  actions: [editTask('command'), EDIT_CLUSTERS],
};

function explainRefusal({ place, detail, reason, isJobScript, isInCommand, within }: Refusal): Explanation {
  if (isInCommand)
    return {
      cause: quoting(`The command cannot be submitted on ${place}`, detail),
      remedy: 'Correct the command.',
      actions: [editTask('command')],
    };
  if (within?.job !== undefined)
    return {
      cause: quoting(`Remote Profiler could not start in job ${within.job} on ${place}`, detail),
      remedy: 'Check that the job is still running and can take another step, or reserve a new one.',
      actions: [{ kind: 'reserve' }],
    };
  if (within)
    return {
      cause: quoting(`Remote Profiler could not start on ${place}`, detail),
      remedy: 'Correct what the message names, and try again.',
    };

  const cause = quoting(`The scheduler on ${place} refused the job`, detail);
  const actions = isJobScript ? CORRECT_SCRIPT.actions : [EDIT_CLUSTERS, { kind: 'reserve' } as const];
  if (reason === 'job-limit')
    return { cause, remedy: 'Stop one of your jobs or wait for it to end, or ask for less or another queue.', actions };
  if (isJobScript) return { cause, ...CORRECT_SCRIPT };
  if (reason === 'batch-job')
    return { cause, remedy: 'Choose another queue, or set the cluster\'s "interactive" to true.', actions };
  return { cause, remedy: "Set the cluster's queue, account, walltime or features to what the site allows.", actions };
}

export const jobProblems = {
  'scheduler-missing': ({ place, detail, supported }: Said & { supported: readonly string[] }): Explanation => ({
    cause: quoting(`No supported scheduler (${anyOf(supported)}) was found in a login shell on ${place}`, detail),
    remedy:
      'If sbatch or qsub needs a line such as "module load slurm" first, add it to the cluster\'s "loginSetup" (or --login-setup). If it is a workstation, set its "scheduler" to "none".',
    actions: [EDIT_CLUSTERS],
  }),
  'scheduler-unavailable': ({ place, detail }: Said): Explanation => ({
    cause: quoting(`The scheduler on ${place} did not answer`, detail),
    remedy: 'Try again later. Jobs that are running are not affected.',
  }),
  'state-unwritable': ({ place, detail, setting = 'stateDirectory', path }: Unwritable): Explanation => ({
    cause: quoting(`Files could not be written on ${place}`, detail),
    ...(path === undefined
      ? {
          remedy: `Free some of your quota, or set the cluster's "${setting}" (or ${flagFor(setting)}) to another shared file system.`,
          actions: [EDIT_CLUSTERS],
        }
      : { remedy: `Check that you may write in ${path}, and that your quota has room.` }),
  }),
  'directory-unusable': (facts: Unusable): Explanation => ({
    cause: `The compute nodes of ${facts.place} cannot use ${facts.path}: ${FAULTS[facts.fault]}.`,
    remedy: moveToScratch(facts),
    actions: [...offerScratch(facts), EDIT_CLUSTERS],
  }),
  'submit-refused': explainRefusal,
  'submit-unconfirmed': ({ place, detail }: Said): Explanation => ({
    cause: quoting(`The scheduler on ${place} did not confirm the job`, detail),
    remedy: 'Try again later. Should the job still appear, it ends by itself as soon as it starts.',
  }),
  'job-ended': ({ place, job, detail, isStillRunning }: Job & Said & { isStillRunning: boolean }): Explanation => ({
    cause: quoting(
      isStillRunning ? `Remote Profiler has left job ${job} on ${place}` : `Job ${job} on ${place} has ended`,
      detail,
    ),
    remedy: isStillRunning ? 'Open it in that job again.' : 'Start again to reserve a new node.',
  }),
  'job-unrunnable': ({ place, job, detail, isJobScript }: Job & Said & Pick<Refusal, 'isJobScript'>): Explanation => ({
    cause: quoting(`Job ${job} on ${place} can never run`, detail),
    ...(isJobScript
      ? CORRECT_SCRIPT
      : { remedy: 'Ask for less, or for another queue.', actions: [{ kind: 'reserve' }] }),
  }),
  'directory-missing': ({
    place,
    path,
    field = 'cwd',
  }: At & { path: string; field?: 'cwd' | 'submitDirectory' }): Explanation => ({
    cause: `The directory ${path} cannot be entered on ${place}.`,
    remedy: `Create it, or correct the ${field === 'cwd' ? 'task' : 'cluster'}'s "${field}" (or ${flagFor(field)}).`,
    actions: [field === 'cwd' ? editTask(field) : EDIT_CLUSTERS],
  }),
  'job-unknown': ({ place, job }: Job): Explanation => ({
    cause: `You have no waiting or running job ${job} on ${place}.`,
    remedy: "Check its id in the scheduler's list of your jobs.",
  }),
  'job-ambiguous': ({ place, job, choices }: Job & { choices: readonly string[] }): Explanation => ({
    cause: `You have a job ${job} on more than one of the clusters behind ${place}.`,
    remedy: `Name one of them: ${choices.join(' or ')}.`,
  }),
  'job-silent': ({ place, job }: Job): Explanation => ({
    cause: `Job ${job} on ${place} is running, but has not reported from its node.`,
    remedy: 'Set the cluster\'s "stateDirectory" to a file system that the login and compute nodes share.',
    actions: [EDIT_CLUSTERS],
  }),
  'release-failed': ({ place, job, detail, willRetry }: Job & Said & { willRetry: boolean }): Explanation => ({
    cause: quoting(`Job ${job} on ${place} could not be cancelled, and may still hold its node`, detail),
    remedy: willRetry
      ? 'Connect again soon. It is stopped at your next connection, unless it is in use by then.'
      : "Try again, or cancel it with the scheduler's own command. It runs on until you do.",
  }),
} as const;
