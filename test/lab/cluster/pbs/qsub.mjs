#!/opt/lab/node
import { fail } from '../fronts/slurm.mjs';
import { announce, readQsubArguments, submit } from '../fronts/submit.mjs';
import { jobs, QUEUES, SERVER } from './server.mjs';

const request = readQsubArguments();
const { flags, resources } = request;
const queue = flags.q?.split('@')[0] ?? 'workq';
const walltime = resources.get('walltime') ?? '01:00:00';
const [count = '1', ...parts] = resources.get('select')?.split(':') ?? [];
const {
  ncpus = '1',
  host,
  features,
  mpiprocs: _ranks,
  ngpus: _gpus,
  ...unknown
} = Object.fromEntries(parts.map((part) => part.split('=')));

if (!Object.hasOwn(QUEUES, queue)) fail(170, 'qsub: Unknown queue');
if (!/^\d+:\d\d:\d\d$/.test(walltime)) fail(166, 'qsub: Illegal attribute or resource value Resource_List.walltime');
for (const name of Object.keys(unknown)) fail(187, `qsub: Unknown resource: ${name}`);
// A site's hook, in words of the lab's own.
if (queue === 'interactive' && !flags.I) fail(32, 'qsub: This queue takes only interactive jobs');
if (queue === 'debug') {
  if (walltime > QUEUES.debug['resources_max.walltime'])
    fail(188, 'qsub: Job violates queue and/or server resource limits');
  if (jobs().some((job) => job.queue === queue && 'QHR'.includes(job.letter)))
    fail(38, "qsub: would exceed queue generic's per-user limit");
}

if (queue === 'prod' && walltime > '12:00:00') {
  // No destination takes it: it gets an id, and is never heard of again.
  console.log(`9${process.pid}.${SERVER}`);
} else {
  // A server resource that stands for a file system, which is down.
  const outage = resources.has('eagle_fs') ? 'Insufficient amount of server resource: eagle_fs (True != False)' : '';
  const never = Number(ncpus) > 4 ? `Insufficient amount of resource: ncpus (R: ${ncpus} A: 8 T: 8)` : outage;
  const shape = [
    '-N',
    count,
    '--ntasks-per-node',
    ncpus,
    ...(host ? ['-w', host] : []),
    ...(features ? ['-C', features] : []),
  ];
  const args = ['-t', walltime, '--comment', `${queue};${never};${SERVER}`, ...(never ? ['-p', 'stopped'] : shape)];
  const { status, stdout } = submit(request, SERVER, args);
  if (status !== 0) fail(188, 'qsub: Job violates queue and/or server resource limits');
  await announce(request, stdout.trim(), SERVER);
}
