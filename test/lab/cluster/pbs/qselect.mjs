#!/opt/lab/node
import { parseArgs } from 'node:util';
import { jobs } from './server.mjs';

const { u: user, N: name } = parseArgs({
  options: { u: { type: 'string', short: 'u' }, N: { type: 'string', short: 'N' } },
}).values;

for (const job of jobs()) {
  if (job.letter !== 'F' && (!user || job.user === user) && (!name || job.name === name)) console.log(job.id);
}
