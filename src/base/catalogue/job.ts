import { commandLine, flagFor } from '../shell';
import { quoting, type At, type Explanation, type Said } from './explanation';

interface Job extends At {
  readonly job: string;
}

export type DirectoryFault = 'absent' | 'read-only' | 'noexec';

interface Unusable extends At {
  readonly setting: string;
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

export const jobProblems = {
  'scheduler-missing': ({ place, words }: Said): Explanation => ({
    cause: quoting(`No supported scheduler (Slurm, PBS or Torque) was found in a login shell on ${place}`, words),
    remedy:
      'If sbatch or qsub needs a line such as "module load slurm" first, add it to the cluster\'s "loginSetup" (or --login-setup). If it is a workstation, set its "scheduler" to "none".',
  }),
  'scheduler-unavailable': ({ place, words }: Said): Explanation => ({
    cause: quoting(`The scheduler on ${place} did not answer`, words),
    remedy: 'Try again later. Jobs that are running are not affected.',
  }),
  'state-unwritable': ({ place, words }: Said): Explanation => ({
    cause: quoting(`Files could not be written on ${place}`, words),
    remedy: 'Free some of your quota, or set the cluster\'s "stateDirectory" to another shared file system.',
  }),
  'directory-unusable': (facts: Unusable): Explanation => ({
    cause: `The compute nodes of ${facts.place} cannot use ${facts.path}: ${FAULTS[facts.fault]}.`,
    remedy: moveToScratch(facts),
  }),
  'submit-refused': ({ place, words }: Said): Explanation => ({
    cause: quoting(`The scheduler on ${place} refused the job`, words),
    remedy: "Set the cluster's queue, account, walltime or features to what the site allows.",
  }),
  'submit-unconfirmed': ({ place, words }: Said): Explanation => ({
    cause: quoting(`The scheduler on ${place} did not confirm the job`, words),
    remedy: 'Try again later. Should the job still appear, it ends by itself as soon as it starts.',
  }),
  'job-ended': ({ place, job, words, isStillRunning }: Job & Said & { isStillRunning: boolean }): Explanation => ({
    cause: quoting(
      isStillRunning ? `Remote Profiler has left job ${job} on ${place}` : `Job ${job} on ${place} has ended`,
      words,
    ),
    remedy: isStillRunning ? 'Open it in that job again.' : 'Start again to reserve a new node.',
  }),
  'job-unrunnable': ({ place, job, words }: Job & Said): Explanation => ({
    cause: quoting(`Job ${job} on ${place} can never run`, words),
    remedy: 'Ask for less, or for another queue.',
  }),
  'directory-missing': ({ place, path }: At & { path: string }): Explanation => ({
    cause: `The directory ${path} cannot be entered on ${place}.`,
    remedy: 'Create it, or correct the path.',
  }),
  'job-unknown': ({ place, job }: Job): Explanation => ({
    cause: `You have no waiting or running job ${job} on ${place}.`,
    remedy: 'Check its id with squeue or qstat.',
  }),
  'job-ambiguous': ({ place, job, choices }: Job & { choices: readonly string[] }): Explanation => ({
    cause: `You have a job ${job} on more than one of the clusters behind ${place}.`,
    remedy: `Name one of them: ${choices.join(' or ')}.`,
  }),
  'job-silent': ({ place, job }: Job): Explanation => ({
    cause: `Job ${job} on ${place} is running, but has not reported from its node.`,
    remedy: 'Set the cluster\'s "stateDirectory" to a file system that the login and compute nodes share.',
  }),
  'release-failed': ({ place, job, words }: Job & Said): Explanation => ({
    cause: quoting(`Job ${job} on ${place} could not be cancelled, and may still hold its node`, words),
    remedy: 'Nothing: it is stopped at your next connection, or ends by itself after its idle time.',
  }),
} as const;
