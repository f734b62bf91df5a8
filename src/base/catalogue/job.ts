import { quoting, type At, type Explanation, type Said } from './explanation';

interface Job extends At {
  readonly job: string;
}

export const jobProblems = {
  'scheduler-missing': ({ place }: At): Explanation => ({
    cause: `No supported scheduler (Slurm or Torque) was found in a login shell on ${place}.`,
    remedy: "Check that this host is the cluster's login node, and that sbatch or qsub works there.",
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
  'job-ended': ({ place, job, words }: Job & Said): Explanation => ({
    cause: quoting(`Job ${job} on ${place} has ended`, words),
    remedy: 'Start again to reserve a new node.',
  }),
  'job-unknown': ({ place, job }: Job): Explanation => ({
    cause: `You have no waiting or running job ${job} on ${place}.`,
    remedy: `List yours with "remote-profiler allocations ${place}".`,
  }),
  'job-silent': ({ place, job }: Job): Explanation => ({
    cause: `Job ${job} on ${place} is running, but has not reported from its node.`,
    remedy: 'Set the cluster\'s "stateDirectory" to a file system that the login and compute nodes share.',
  }),
  'release-failed': ({ place, job, words }: Job & Said): Explanation => ({
    cause: quoting(`Job ${job} on ${place} could not be cancelled, and may still hold its node`, words),
    remedy: 'Stop it again when the cluster answers. Left alone, it ends after its idle time.',
  }),
} as const;
