// The lab's Slurm, seen in Torque's terms.
import { answerVersion, fail, isDown, program, slurmJobs } from '../fronts/slurm.mjs';

export const SERVER = 'v-qsvr-1.aidevcloud';

answerVersion('Version: 6.1.3\nCommit: ');
if (isDown()) {
  fail(
    program === 'pbsnodes' ? 1 : 111,
    `\nUnable to communicate with ${SERVER}(198.51.100.2)\n` +
      `Cannot connect to specified server host '${SERVER}'.\n` +
      `${program}: cannot connect to server ${SERVER} (errno=111) Connection refused`,
  );
}

export const element = (name, value) =>
  value === undefined ? '' : `<${name}>${String(value).replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</${name}>`;

const STATES = { PENDING: 'Q', CONFIGURING: 'R', RUNNING: 'R', COMPLETING: 'E' };

export function jobs() {
  return slurmJobs().map(({ number, state, status, isHeld, node, start, end, partition, user, cpus, name }) => ({
    number,
    id: `${number}.${SERVER}`,
    state: isHeld ? 'H' : (STATES[state] ?? 'C'),
    host: state === 'RUNNING' ? `${node}/0${cpus > 1 ? `-${cpus - 1}` : ''}` : undefined,
    remaining: state === 'RUNNING' ? Math.round(end - Date.now() / 1000) : undefined,
    walltime: state === 'RUNNING' ? new Date((end - start) * 1000).toISOString().slice(11, 19) : undefined,
    exitStatus: { CANCELLED: 271, TIMEOUT: -11, COMPLETED: 0, FAILED: status }[state],
    queue: partition,
    user,
    name,
  }));
}

export const findJob = (id) => jobs().find((job) => job.id === id || job.number === id);
