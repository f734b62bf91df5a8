#!/opt/lab/node
import { parseArgs } from 'node:util';
import { fail } from '../fronts/slurm.mjs';
import { printRecord } from '../fronts/submit.mjs';
import { element, findJob, jobs, SERVER } from './server.mjs';

const { values: flags, positionals: ids } = parseArgs({
  allowPositionals: true,
  options: {
    ...Object.fromEntries([...'BQfx'].map((short) => [short, { type: 'boolean', short }])),
    u: { type: 'string', short: 'u' },
  },
});

const WAITING = 'Not Running: Not enough of the right type of nodes are available';
const toXml = (job) =>
  '<Job>' +
  element('Job_Id', job.id) +
  element('Job_Name', job.name) +
  element('Job_Owner', `${job.user}@login-2`) +
  element('job_state', job.state) +
  element('queue', job.queue) +
  element('server', SERVER) +
  element('exec_host', job.host) +
  element('comment', job.state === 'Q' ? WAITING : undefined) +
  element('exit_status', job.exitStatus) +
  (job.remaining === undefined ? '' : `<Walltime>${element('Remaining', job.remaining)}</Walltime>`) +
  '</Job>';

function print(list) {
  if (flags.x) console.log(`<?xml version="1.0"?>\n<Data>${list.map(toXml).join('')}</Data>`);
  else if (flags.f)
    for (const job of list)
      printRecord(`Job Id: ${job.id}`, {
        Job_Name: job.name,
        job_state: job.state,
        'Resource_List.walltime': job.walltime,
      });
  else for (const job of list) console.log([job.id, job.name, job.user, job.state, job.queue].join('  '));
}

const BATCH = { queue_type: 'Execution', 'resources_max.walltime': '24:00:00', enabled: 'True', started: 'True' };
if (flags.B) printRecord(`Server: ${SERVER}`, { server_state: 'Active', default_queue: 'batch' });
else if (flags.Q) printRecord('Queue: batch', BATCH);
else if (ids.length === 0) print(jobs().filter((job) => !flags.u || job.user === flags.u));
for (const id of ids) print([findJob(id) ?? fail(153, `qstat: Unknown Job Id Error ${id}`)]);
