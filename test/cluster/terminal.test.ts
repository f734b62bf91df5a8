import assert from 'node:assert/strict';
import { once } from 'node:events';
import { listAllocations } from '../../src/app/jobs/listing';
import { openNodeTerminal } from '../../src/app/jobs/terminal';
import { startControlMaster } from '../support/agents';
import { never } from '../support/environment';
import { afterTest, DEVCLOUD_NODES, SITES, useLab } from '../support/lab';
import { newCluster, openSession } from '../support/sessions';
import { configureSshd, trustOnlyClusterKey, useShell } from '../support/sshd';
import { until } from '../support/until';

const { hpc, devcloud } = SITES;

describe('a terminal on the node', () => {
  useLab();

  for (const [name, site, arrange] of [
    ['on Slurm, in tcsh', hpc, () => useShell('tcsh')],
    ['on Slurm, through a ControlMaster', hpc, () => startControlMaster('hpc')],
    ['on Torque', devcloud, () => undefined],
    ['on Torque, by the route login-ssh', devcloud, () => trustOnlyClusterKey(devcloud, DEVCLOUD_NODES)],
    ['on Torque, by the route job', devcloud, () => configureSshd(DEVCLOUD_NODES, 'DenyUsers *')],
  ]) {
    it(`has the job's environment and follows the window's size, ${name}`, async () => {
      await arrange();
      const cluster = newCluster({ host: site.alias, setup: ['export FROM_SETUP="a b"'], allowRoutes: ['job'] });
      const session = await openSession(cluster);
      const [allocation] = await listAllocations(cluster, never);
      const { stream, resize } = await openNodeTerminal(cluster, allocation, { columns: 101, rows: 31 }, never);
      afterTest(() => stream.destroy());
      let screen = '';
      stream.on('data', (data) => (screen += data)).resume();
      const shows = (command, text) =>
        until(`"${text}"`, () => screen.includes(text) || !stream.write(`${command}\r`), 20).catch((error) => {
          throw new Error(`${error.message}, in ${screen.slice(-500)}`);
        });

      const jobId = site === hpc ? '$SLURM_JOB_ID' : '$PBS_JOBID';
      await shows(`echo "[\`hostname\` ${jobId} $FROM_SETUP]"`, `[${allocation.node} ${allocation.job} a b]`);
      await shows('stty size', '31 101');
      resize({ columns: 77, rows: 22 });
      await shows('stty size', '22 77');

      assert.equal(await session.leave(), 'detached', 'the terminal is using the job');
      stream.write('exit\r');
      await once(stream, 'close');
    });
  }
});
