#!/opt/lab/node
import { parseArgs } from 'node:util';
import { jobs } from './server.mjs';

const options = Object.fromEntries([...'uNs'].map((short) => [short, { type: 'string', short }]));
const { u: user, N: name, s: states } = parseArgs({ options }).values;

for (const job of jobs()) {
  const isMatch =
    (!user || job.user === user) && (!name || job.name === name) && (!states || states.includes(job.state));
  if (isMatch) console.log(job.id);
}
