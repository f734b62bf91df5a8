// What the Torque fronts share: the lab's Slurm, seen in Torque's terms.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename } from 'node:path';

export const SERVER = 'v-qsvr-1.aidevcloud';
const program = basename(process.argv[1], '.mjs');

export function fail(code, message) {
  console.error(message);
  process.exit(code);
}

export function answerVersion() {
  if (process.argv[2] !== '--version') return;
  console.log('Version: 6.1.3\nCommit: ');
  process.exit(0);
}

/** A test takes the server down by making this file. */
const OUTAGE_FILE = '/tmp/torque-down';

export function slurm(command, args, input) {
  if (existsSync(OUTAGE_FILE)) {
    fail(
      program === 'pbsnodes' ? 1 : 111,
      `\nUnable to communicate with ${SERVER}(198.51.100.2)\n` +
        `Cannot connect to specified server host '${SERVER}'.\n` +
        `${program}: cannot connect to server ${SERVER} (errno=111) Connection refused`,
    );
  }
  const env = { ...process.env, SLURM_TIME_FORMAT: '%s' };
  return spawnSync(`/opt/lab/slurm/${command}`, args, { input, env, encoding: 'utf8' });
}

export const rows = (command, args) =>
  slurm(command, ['-h', ...args])
    .stdout.split('\n')
    .filter(Boolean)
    .map((line) => line.split('|'));

export const element = (name, value) =>
  value === undefined ? '' : `<${name}>${String(value).replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</${name}>`;

const STATES = { PENDING: 'Q', CONFIGURING: 'R', RUNNING: 'R', COMPLETING: 'E' };

export function jobs() {
  return rows('squeue', ['-t', 'all', '-o', '%i|%T|%r|%B|%e|%P|%u|%C|%j']).map(
    ([number, state, reason, node, end, queue, user, cpus, name]) => ({
      number,
      id: `${number}.${SERVER}`,
      state: reason.startsWith('JobHeld') && state === 'PENDING' ? 'H' : (STATES[state] ?? 'C'),
      host: state === 'RUNNING' ? `${node}/0${cpus > 1 ? `-${cpus - 1}` : ''}` : undefined,
      remaining: state === 'RUNNING' ? Math.round(end - Date.now() / 1000) : undefined,
      exitStatus: { CANCELLED: 271, TIMEOUT: -11, COMPLETED: 0, FAILED: 1 }[state],
      queue,
      user,
      name,
    }),
  );
}

export const findJob = (id) => jobs().find((job) => job.id === id || job.number === id);
