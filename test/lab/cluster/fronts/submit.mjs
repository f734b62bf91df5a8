import { existsSync, readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { fail, slurm, slurmJobs, WALLTIME_STATUS } from './slurm.mjs';

const short = (letters, type, more) => [...letters].map((name) => [name, { type, short: name, ...more }]);
const OPTIONS = Object.fromEntries([
  ...short('AFJNSdejkmoqrtv', 'string'),
  ...short('IVhx', 'boolean'),
  ...short('l', 'string', { multiple: true }),
]);
const quote = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

function readScript(file) {
  if (file !== undefined && !existsSync(file)) fail(1, 'qsub: script file:: No such file or directory');
  return readFileSync(file ?? 0, 'utf8');
}

/** The words of the #PBS lines before the first command. */
function directivesIn(script) {
  const lines = script.replace(/^(#PBS.*)\\\n/gm, '$1').split('\n');
  const end = lines.findIndex((line) => !/^\s*(#|$)/.test(line));
  return lines
    .slice(0, end < 0 ? undefined : end)
    .flatMap((line) => /^#PBS(.*)/.exec(line)?.[1].match(/"[^"]*"|\S+/g) ?? [])
    .map((word) => word.replaceAll('"', ''));
}

/** `prepare` is what a qsub does to the script's text. */
export function readQsubArguments(prepare = (script) => script) {
  const parse = (args) => parseArgs({ args, allowPositionals: true, options: OPTIONS });
  const { values: typed, positionals: command } = parse(process.argv.slice(2));
  if (typed.I && !process.stdin.isTTY) {
    fail(1, 'qsub:\tstandard input and output must be a terminal for\n\tinteractive job submission');
  }
  const script = typed.I ? `exec ${command.map(quote).join(' ')}` : prepare(readScript(command[0]));
  const { values: directives } = parse(directivesIn(script));
  const flags = { N: typed.I ? 'STDIN' : basename(command[0] ?? 'STDIN'), ...directives, ...typed };
  const resources = new Map(
    [...(directives.l ?? []), ...(typed.l ?? [])]
      .flatMap((list) => list.split(','))
      .map((item) => /^([^=]*)=?(.*)$/.exec(item).slice(1)),
  );
  if (/^\d+:\d\d$/.test(resources.get('walltime'))) resources.set('walltime', `00:${resources.get('walltime')}`);
  return { flags, resources, script };
}

/** Both run the script under a login shell, in the home, with umask 077 and none of Slurm's variables. */
export function submit({ flags, resources, script: body }, server, slurmArguments) {
  const seconds = (resources.get('walltime') ?? '1:00:00').split(':').reduce((sum, part) => sum * 60 + Number(part), 0);
  // Slurm counts whole minutes. Like a real one, a job that is killed here goes on "running" for a few seconds.
  const isShort = seconds < 60;
  const loginShell = flags.S ?? '/bin/bash';
  const shell = `${isShort ? `timeout ${seconds} ` : ''}${loginShell} ${/csh$/.test(loginShell) ? '' : '-l '}-c "/tmp/$SLURM_JOB_ID.SC ${flags.F ?? ''}"`;
  const linger = `status=$?; [ $status != ${WALLTIME_STATUS} ] || sleep 4; exit $status`;
  const passed = (flags.v?.split(',') ?? []).map((item) =>
    quote(item.includes('=') ? item : `${item}=${process.env[item]}`),
  );
  const script = `#!/bin/bash
umask 077
cat >"/tmp/$SLURM_JOB_ID.SC" <<'END_OF_JOB_SCRIPT'
${body}
END_OF_JOB_SCRIPT
chmod +x "/tmp/$SLURM_JOB_ID.SC"
${isShort ? '' : 'exec '}${flags.I ? '/opt/lab/fronts/terminal.sh ' : ''}env -i HOME="$HOME" USER="$USER" LOGNAME="$USER" SHELL=${loginShell} PATH=/usr/bin:/bin \\
  PBS_JOBID="$SLURM_JOB_ID.${server}" PBS_JOBNAME="$SLURM_JOB_NAME" PBS_O_WORKDIR=${quote(process.cwd())} ${passed.join(' ')} \\
  PBS_ENVIRONMENT=${flags.I ? 'PBS_INTERACTIVE' : 'PBS_BATCH'} ${shell}
${linger}
`;
  const fileFor = (letter) => (flags.I ? '/dev/null' : resolve(flags[letter] ?? `${flags.N}.${letter}%j`));
  const files = ['-o', fileFor('o'), ...(flags.j === 'oe' ? [] : ['-e', fileFor('e')])];
  const common = [
    '--parsable',
    '--export=NONE',
    '--ignore-pbs',
    '-J',
    flags.N,
    '-D',
    resolve(flags.d ?? process.env.HOME),
  ];
  return slurm('sbatch', [...common, ...files, ...(flags.h ? ['--hold'] : []), ...slurmArguments], script);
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
