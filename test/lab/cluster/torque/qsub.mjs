#!/opt/lab/node
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { answerVersion, fail, SERVER, slurm } from './slurm.mjs';

answerVersion();
const valued = [...'ANSdjmoqr'].map((short) => [short, { type: 'string', short }]);
const { values: flags } = parseArgs({
  options: {
    ...Object.fromEntries(valued),
    l: { type: 'string', short: 'l', multiple: true, default: [] },
    h: { type: 'boolean', short: 'h' },
  },
});

const refuse = (code, why) => fail(code, `qsub: submit error (${why})`);
const OVER_LIMITS = 'Job exceeds queue resource limits MSG=';
if (/\s/.test(flags.N ?? '')) fail(2, '[qsub: illegal -N value]');

const args = ['--parsable', '--export=NONE', '-J', flags.N ?? 'STDIN', '-D', flags.d ?? process.env.HOME];
args.push('-o', flags.o ?? '/dev/null');
if (flags.q) args.push('-p', flags.q.split('@')[0]);
if (flags.h) args.push('--hold');

for (const resource of flags.l.flatMap((list) => list.split(','))) {
  const [, name, value] = /^([^=]*)=?(.*)$/.exec(resource);
  if (name === 'walltime') {
    if (!/^\d+:\d\d:\d\d$/.test(value)) {
      refuse(168, 'Illegal attribute or resource value for Resource_List.walltime');
    }
    args.push('-t', value);
  } else if (name === 'nodes') {
    const [count, ...parts] = value.split(':');
    const features = parts.filter((part) => !part.includes('='));
    args.push(/^\d+$/.test(count) ? '-N' : '-w', count);
    args.push('--ntasks-per-node', /ppn=(\d+)/.exec(value)?.[1] ?? '1');
    if (features.length > 0) args.push('-C', features.join('&'));
  }
}

// Torque runs the script under a login shell, with umask 077 and none of Slurm's variables.
const script = `#!/bin/bash
umask 077
cat >"/tmp/$SLURM_JOB_ID.SC" <<'END_OF_TORQUE_SCRIPT'
${readFileSync(0, 'utf8')}
END_OF_TORQUE_SCRIPT
chmod +x "/tmp/$SLURM_JOB_ID.SC"
exec env -i HOME="$HOME" USER="$USER" LOGNAME="$USER" SHELL=/bin/bash PATH=/usr/bin:/bin \\
  PBS_JOBID="$SLURM_JOB_ID.${SERVER}" PBS_JOBNAME="$SLURM_JOB_NAME" PBS_ENVIRONMENT=PBS_BATCH \\
  bash -l -c "/tmp/$SLURM_JOB_ID.SC"
`;

const { status, stdout, stderr } = slurm('sbatch', args, script);
if (/invalid partition/i.test(stderr)) refuse(172, 'Unknown queue MSG=requested queue not found');
if (/time limit/.test(stderr)) refuse(190, `${OVER_LIMITS}cannot satisfy queue max walltime requirement`);
if (status !== 0) {
  refuse(
    190,
    `${OVER_LIMITS}cannot locate feasible nodes ` +
      '(nodes file is empty, all systems are busy, or no nodes have the requested feature)',
  );
}
console.log(`${stdout.trim()}.${SERVER}`);
