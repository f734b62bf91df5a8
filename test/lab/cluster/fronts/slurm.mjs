// What the Torque and PBS fronts share: the lab's Slurm, which does their real work.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename } from 'node:path';

export const program = basename(process.argv[1], '.mjs');

export function fail(code, message) {
  console.error(message);
  process.exit(code);
}

export function answerVersion(words) {
  if (process.argv[2] !== '--version') return;
  console.log(words);
  process.exit(0);
}

/** A test takes the server down by making this file, or by naming a port for it. */
export const isDown = () => existsSync('/tmp/server-down') || /:/.test(process.env.PBS_DEFAULT ?? '');

export function slurm(command, args, input) {
  const env = { ...process.env, SLURM_TIME_FORMAT: '%s' };
  return spawnSync(`/opt/lab/slurm/${command}`, args, { input, env, encoding: 'utf8' });
}

const rows = (command, args) =>
  slurm(command, ['-h', ...args])
    .stdout.split('\n')
    .filter(Boolean)
    .map((line) => line.split('|'));

/** What `timeout` exits with. */
export const WALLTIME_STATUS = 124;

export function slurmJobs() {
  let statuses;
  const statusOf = (number) =>
    (statuses ??= new Map(rows('squeue', ['-t', 'F', '-O', 'JobID:|,exit_code:|']))).get(number) >> 8;
  return rows('squeue', ['-t', 'all', '-o', '%i|%T|%r|%B|%S|%e|%P|%u|%C|%k|%j']).map(
    ([number, state, reason, node, start, end, partition, user, cpus, comment, name]) => ({
      state: state === 'FAILED' && statusOf(number) === WALLTIME_STATUS ? 'TIMEOUT' : state,
      status: state === 'FAILED' ? statusOf(number) || 1 : 0,
      ...{ number, node, partition, user, comment, name },
      ...{ start: Number(start), end: Number(end), cpus: Number(cpus) },
      isHeld: state === 'PENDING' && reason.startsWith('JobHeld'),
      hasRun: node !== 'n/a',
    }),
  );
}

export function slurmNodes() {
  const nodes = rows('sinfo', ['-N', '-o', '%N|%T|%c|%f|%E']).map(([name, state, cpus, features, note]) => ({
    ...{ name, cpus, features },
    note: note === 'none' ? undefined : note,
    isFull: state === 'allocated' || state === 'completing',
    hasJobs: state === 'allocated' || state === 'mixed',
    trouble: state.startsWith('drain') ? 'offline' : /^(down|unk)|\*$/.test(state) ? 'down' : undefined,
  }));
  return [...new Map(nodes.map((node) => [node.name, node])).values()];
}
