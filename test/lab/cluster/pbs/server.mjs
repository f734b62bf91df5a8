// The lab's Slurm, seen in OpenPBS's terms. A job's queue, whether it can never run, and its server are kept in its comment.
import { existsSync, statSync } from 'node:fs';
import { answerVersion, fail, isDown, program, slurmJobs } from '../fronts/slurm.mjs';

/** Any other name is a second server, with the same nodes and queues, that knows only its own jobs. */
export const SERVER = /@(\S+)/.exec(process.argv.join(' '))?.[1] ?? process.env.PBS_SERVER ?? 'head';

answerVersion('pbs_version = 23.06.06');
if (isDown()) {
  const words = {
    qdel: `Couldn't connect to cluster: ${SERVER}`,
    pbsnodes: `pbsnodes: cannot connect to server ${SERVER}, error=15010`,
  };
  fail(
    { qstat: 255, pbsnodes: 1 }[program] ?? 162,
    `Connection refused\n${words[program] ?? `${program}: cannot connect to server ${SERVER} (errno=15010)`}`,
  );
}

export const hasHistory = !existsSync('/tmp/no-history');

export const QUEUES = {
  workq: {},
  debug: { max_queued: '[u:PBS_GENERIC=1]', 'resources_max.nodect': 2, 'resources_max.walltime': '01:00:00' },
  interactive: {},
  prod: { queue_type: 'Route', route_destinations: 'workq' },
};

const STATES = { PENDING: 'Q', CONFIGURING: 'R', RUNNING: 'R', COMPLETING: 'E' };

/** A real job goes on "running" for up to ten seconds after qdel. To keep tests quick, only those in debug do here. */
const DYING_MS = 5000;
export const deletionFile = ({ number }) => `/tmp/${number}.deleted`;

export function jobs() {
  const isHere = ({ comment }) => (comment.split(';')[2] ?? 'head') === SERVER;
  return slurmJobs()
    .filter(isHere)
    .map((job) => {
      const [queue, never] = job.comment.split(';');
      const deletedAt = statSync(deletionFile(job), { throwIfNoEntry: false })?.mtimeMs ?? 0;
      const isDying = queue === 'debug' && job.hasRun && Date.now() - deletedAt < DYING_MS;
      return {
        ...job,
        isDying,
        id: `${job.number}.${SERVER}`,
        letter: isDying ? 'R' : job.isHeld ? 'H' : (STATES[job.state] ?? 'F'),
        queue,
        never,
      };
    });
}

export const findJob = (id, all = jobs()) => all.find((job) => job.id === id || job.number === id);
