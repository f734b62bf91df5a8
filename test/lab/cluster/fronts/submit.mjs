import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { fail, slurm, slurmJobs, WALLTIME_STATUS } from './slurm.mjs';

export function readQsubArguments() {
  const short = (letters, type, more) => [...letters].map((name) => [name, { type, short: name, ...more }]);
  const { values: flags, positionals } = parseArgs({
    allowPositionals: true,
    options: Object.fromEntries([
      ...short('ANSdjkmoqrv', 'string'),
      ...short('Ihx', 'boolean'),
      ...short('l', 'string', { multiple: true, default: [] }),
    ]),
  });
  if (flags.I && !process.stdin.isTTY) {
    fail(1, 'qsub:\tstandard input and output must be a terminal for\n\tinteractive job submission');
  }
  const resources = new Map(
    flags.l.flatMap((list) => list.split(',')).map((item) => /^([^=]*)=?(.*)$/.exec(item).slice(1)),
  );
  return { flags, resources, command: positionals };
}

/** Both run the script under a login shell, in the home, with umask 077 and none of Slurm's variables. */
export function submit({ flags, resources, command }, server, slurmArguments) {
  const body = flags.I ? `exec '${command.join("' '")}'` : readFileSync(0, 'utf8');
  const seconds = (resources.get('walltime') ?? '1:00:00').split(':').reduce((sum, part) => sum * 60 + Number(part), 0);
  // Slurm counts whole minutes. Like a real one, a job that is killed here goes on "running" for a few seconds.
  const isShort = seconds < 60;
  const shell = `${isShort ? `timeout ${seconds} ` : ''}bash -l -c "/tmp/$SLURM_JOB_ID.SC"`;
  const linger = `status=$?; [ $status != ${WALLTIME_STATUS} ] || sleep 4; exit $status`;
  const script = `#!/bin/bash
umask 077
cat >"/tmp/$SLURM_JOB_ID.SC" <<'END_OF_JOB_SCRIPT'
${body}
END_OF_JOB_SCRIPT
chmod +x "/tmp/$SLURM_JOB_ID.SC"
${isShort ? '' : 'exec '}${flags.I ? '/opt/lab/fronts/terminal.sh ' : ''}env -i HOME="$HOME" USER="$USER" LOGNAME="$USER" SHELL=/bin/bash PATH=/usr/bin:/bin \\
  PBS_JOBID="$SLURM_JOB_ID.${server}" PBS_JOBNAME="$SLURM_JOB_NAME" PBS_O_WORKDIR='${process.cwd()}' \\
  PBS_ENVIRONMENT=${flags.I ? 'PBS_INTERACTIVE' : 'PBS_BATCH'} ${shell}
${linger}
`;
  const common = ['--parsable', '--export=NONE', '-J', flags.N ?? 'STDIN', '-D', flags.d ?? process.env.HOME];
  return slurm(
    'sbatch',
    [...common, '-o', flags.o ?? '/dev/null', ...(flags.h ? ['--hold'] : []), ...slurmArguments],
    script,
  );
}

/** Prints the id. An interactive client then stays, and takes a running job with it, but not a waiting one. */
export async function announce({ flags }, number, server) {
  const id = `${number}.${server}`;
  if (!flags.I) return console.log(id);

  const isIn = (state) => slurmJobs().some((job) => job.number === number && job.state === state);
  console.log(`qsub: waiting for job ${id} to start`);
  process.on('SIGHUP', () => {
    if (isIn('RUNNING')) slurm('scancel', [number]);
    process.exit(129);
  });
  while (isIn('PENDING')) await delay(300);
  console.log(`qsub: job ${id} ready\n`);
  while (isIn('RUNNING')) await delay(300);
  const shown = `/run/lab/terminals/${process.getuid()}.${number}`;
  if (existsSync(shown)) process.stdout.write(readFileSync(shown));
  console.log(`\nqsub: job ${id} completed`);
}

export function printRecord(heading, attributes, indent = '    ') {
  const lines = Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined ? [] : `${indent}${key} = ${value}`,
  );
  console.log([heading, ...lines, ''].join('\n'));
}
