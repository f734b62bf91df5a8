#!/opt/lab/node
import { writeFileSync } from 'node:fs';
import { fail, slurm } from '../fronts/slurm.mjs';
import { deletionFile, findJob } from './server.mjs';

for (const id of process.argv.slice(2)) {
  const job = findJob(id) ?? fail(153, `qdel: Unknown Job Id ${id}`);
  if (job.letter === 'F') fail(35, `qdel: Job has finished ${job.id}`);
  if (job.letter === 'E') fail(168, `qdel: Request invalid for state of job ${job.id}`);
  writeFileSync(deletionFile(job), '');
  slurm('scancel', [job.number]);
}
