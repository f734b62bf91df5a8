import { quoting, type At, type Explanation, type Said } from './explanation';

interface Job extends At {
  readonly job: string;
}

export const jobProblems = {
  'scheduler-missing': ({ place }: At): Explanation => ({
    cause: `No supported scheduler (Slurm, PBS or Torque) was found in a login shell on ${place}.`,
    remedy: 'Check that sbatch or qsub works there. If it is a workstation, set its "scheduler" to "none".',
  }),
  'scheduler-unavailable': ({ place, words }: Said): Explanation => ({
    cause: quoting(`The scheduler on ${place} did not answer`, words),
    remedy: 'Try again later. Jobs that are running are not affected.',
  }),
  'state-unwritable': ({ place, words }: Said): Explanation => ({
    cause: quoting(`Files could not be written on ${place}`, words),
    remedy: 'Free some of your quota, or set the cluster\'s "stateDirectory" to another shared file system.',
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
  'job-silent': ({ place, job }: Job): Explanation => ({
    cause: `Job ${job} on ${place} is running, but has not reported from its node.`,
    remedy: 'Set the cluster\'s "stateDirectory" to a file system that the login and compute nodes share.',
  }),
  'release-failed': ({ place, job, words }: Job & Said): Explanation => ({
    cause: quoting(`Job ${job} on ${place} could not be cancelled, and may still hold its node`, words),
    remedy: 'Nothing: it is stopped at your next connection, or ends by itself after its idle time.',
  }),
} as const;
