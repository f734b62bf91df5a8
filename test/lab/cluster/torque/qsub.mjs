#!/opt/lab/node
import { fail } from '../fronts/slurm.mjs';
import { announce, readQsubArguments, submit } from '../fronts/submit.mjs';
import { SERVER } from './server.mjs';

const request = readQsubArguments((script) => script.replaceAll('\r\n', '\n'));
const { flags, resources } = request;

const refuse = (code, why) => fail(code, `qsub: submit error (${why})`);
const OVER_LIMITS = 'Job exceeds queue resource limits MSG=';
if (/\s/.test(flags.N ?? '')) fail(2, '[qsub: illegal -N value]');

const args = flags.q ? ['-p', flags.q.split('@')[0]] : [];
if (resources.has('walltime')) {
  if (!/^\d+:\d\d:\d\d$/.test(resources.get('walltime'))) {
    refuse(168, 'Illegal attribute or resource value for Resource_List.walltime');
  }
  args.push('-t', resources.get('walltime'));
}
if (resources.has('nodes')) {
  const [count, ...parts] = resources.get('nodes').split(':');
  const features = parts.filter((part) => !part.includes('='));
  args.push(/^\d+$/.test(count) ? '-N' : '-w', count);
  args.push('--ntasks-per-node', /ppn=(\d+)/.exec(parts.join())?.[1] ?? '1');
  if (features.length > 0) args.push('-C', features.join('&'));
}

const { status, stdout, stderr } = submit(request, SERVER, args);
if (/invalid partition/i.test(stderr)) refuse(172, 'Unknown queue MSG=requested queue not found');
if (/time limit/.test(stderr)) refuse(190, `${OVER_LIMITS}cannot satisfy queue max walltime requirement`);
if (status !== 0) {
  refuse(
    190,
    `${OVER_LIMITS}cannot locate feasible nodes ` +
      '(nodes file is empty, all systems are busy, or no nodes have the requested feature)',
  );
}
await announce(request, stdout.trim(), SERVER);
