#!/opt/lab/node
import { parseArgs } from 'node:util';
import { fail } from '../fronts/slurm.mjs';
import { printRecord } from '../fronts/submit.mjs';
import { findJob, hasHistory, jobs, QUEUES, SERVER } from './server.mjs';

const options = Object.fromEntries([...'BQfwx'].map((short) => [short, { type: 'boolean', short }]));
const { values: flags, positionals: ids } = parseArgs({ allowPositionals: true, options });
if (!flags.f) fail(2, 'qstat: this front only knows the full format');

const clock = (seconds) => new Date(seconds * 1000).toISOString().slice(11, 19);
const ctime = (seconds) =>
  new Date(seconds * 1000).toUTCString().replace(/, (\d+) (\w+) (\d+) (\S+) GMT/, ' $2 $1 $4 $3');

function printJob({ id, name, user, letter, state, status, queue, never, isDying, node, cpus, start, end, hasRun }) {
  const waiting = never ? `Can Never Run: ${never}` : 'Not Running: Insufficient amount of resource: ncpus ';
  printRecord(`Job Id: ${id}`, {
    Job_Name: name,
    Job_Owner: `${user}@${SERVER}`,
    'resources_used.walltime': letter === 'R' ? clock(Date.now() / 1000 - start) : undefined,
    job_state: letter,
    queue,
    server: SERVER,
    exec_host: hasRun ? `${node}/0*${cpus}` : undefined,
    'Resource_List.walltime': letter === 'R' ? clock(end - start) : undefined,
    substate: isDying ? 42 : ({ CANCELLED: 91, COMPLETED: 92, RUNNING: 42, PENDING: 10 }[state] ?? 93),
    comment: isDying ? `Job run on (${node}) and terminated` : letter === 'Q' ? waiting : undefined,
    Exit_status:
      hasRun && !isDying
        ? { CANCELLED: 271, TIMEOUT: -29, COMPLETED: 0, FAILED: status, NODE_FAIL: -20 }[state]
        : undefined,
    'estimated.start_time': letter === 'Q' && start ? ctime(start) : undefined,
  });
}

function complain(code, words) {
  console.error(`qstat: ${words}`);
  process.exitCode = code;
}

if (flags.B) printRecord(`Server: ${SERVER}`, { server_state: 'Active', default_queue: 'workq' });
for (const [name, limits] of flags.Q ? Object.entries(QUEUES) : []) {
  printRecord(`Queue: ${name}`, { queue_type: 'Execution', ...limits, enabled: 'True', started: 'True' });
}
const all = ids.length > 0 ? jobs() : [];
for (const id of ids) {
  const job = findJob(id, all);
  if (flags.x && !hasHistory) complain(0, `PBS is not configured to maintain job history ${id}`);
  else if (!job || (job.letter === 'F' && !hasHistory)) complain(153, `Unknown Job Id ${id}`);
  else if (job.letter === 'F' && !flags.x)
    complain(35, `${id} Job has finished, use -x or -H to obtain historical job information`);
  else printJob(job);
}
