import { commandLine, flagFor } from '../shell';
import { anyOf } from '../words';
import { EDIT_CLUSTERS, quoting, type At, type Explanation, type ProblemAction, type Said } from './explanation';

interface Job extends At {
  readonly job: string;
}

export type DirectorySetting = 'stateDirectory' | 'resultsDirectory' | 'vtuneDataDirectory';
export type DirectoryFault = 'absent' | 'read-only' | 'noexec';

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
  'state-unwritable': ({ place, detail }: Said): Explanation => ({
    cause: quoting(`Files could not be written on ${place}`, detail),
    remedy: 'Free some of your quota, or set the cluster\'s "stateDirectory" to another shared file system.',
    actions: [EDIT_CLUSTERS],
  }),
  'directory-unusable': (facts: Unusable): Explanation => ({
    cause: `The compute nodes of ${facts.place} cannot use ${facts.path}: ${FAULTS[facts.fault]}.`,
    remedy: moveToScratch(facts),
    actions: [...offerScratch(facts), EDIT_CLUSTERS],
  }),
  'submit-refused': ({ place, detail }: Said & { reason?: RefusalReason | undefined }): Explanation => ({
    cause: quoting(`The scheduler on ${place} refused the job`, detail),
    remedy: "Set the cluster's queue, account, walltime or features to what the site allows.",
    actions: [EDIT_CLUSTERS, { kind: 'reserve' }],
  }),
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
  'job-unrunnable': ({ place, job, detail }: Job & Said): Explanation => ({
    cause: quoting(`Job ${job} on ${place} can never run`, detail),
    remedy: 'Ask for less, or for another queue.',
    actions: [{ kind: 'reserve' }],
  }),
  'directory-missing': ({ place, path }: At & { path: string }): Explanation => ({
    cause: `The directory ${path} cannot be entered on ${place}.`,
    remedy: 'Create it, or correct the path.',
    actions: [EDIT_CLUSTERS],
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
  'release-failed': ({ place, job, detail }: Job & Said): Explanation => ({
    cause: quoting(`Job ${job} on ${place} could not be cancelled, and may still hold its node`, detail),
    remedy: 'Nothing: it is stopped at your next connection, or ends by itself after its idle time.',
  }),
} as const;
