#!/opt/lab/node
import { fail, slurm } from '../fronts/slurm.mjs';
import { findJob } from './server.mjs';

for (const id of process.argv.slice(2)) {
  const job = findJob(id) ?? fail(153, `qdel: nonexistent job id: ${id}`);
  if (job.state === 'C') {
    fail(170, `qdel: Request invalid for state of job MSG=invalid state for job - COMPLETE ${job.id}`);
  }
  slurm('scancel', [job.number]);
}
