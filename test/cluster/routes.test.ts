import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { Diagnosis } from '../../src/app/diagnosis/diagnosis';
import { releaseAllocations } from '../../src/app/jobs/allocations';
import { listAllocations } from '../../src/app/jobs/listing';
import { listNodes } from '../../src/clusters/inventory/inventory';
import { webTool } from '../../src/webTools/web';
import { startCli } from '../support/cli';
import { assertProblem, never, testEnvironment } from '../support/environment';
import {
  addFile,
  assertNothingLeft,
  dropSessions,
  editFile,
  HPC_NODES,
  KNOWN_HOSTS,
  on,
  prependSshConfig,
  processesOn,
  SITES,
  useLab,
} from '../support/lab';
import { assertOpens, greeting, newCluster, openSession, outliveDrop, setPassphrase } from '../support/sessions';
import { configureSshd, denyFirstLogins, requireCode, trustOnlyClusterKey } from '../support/sshd';
import { until } from '../support/until';

const { hpc } = SITES;
const playground = webTool('/opt/lab/node /opt/lab/playground/server.mjs');
const failedRoutes = ({ logged }) => logged.flatMap((line) => /^Route "(.*?)" failed/.exec(line)?.[1] ?? []);

const SITE_FOR = {
  'login-ssh': () => trustOnlyClusterKey(hpc, HPC_NODES),
  exec: () => configureSshd('hpc-login', 'AllowTcpForwarding no'),
  job: () => configureSshd(HPC_NODES, 'DenyUsers *'),
};

describe('the route to a node', () => {
  useLab();

  it('takes one code for a working day, on a login node that allows two sessions', async () => {
    SITE_FOR['login-ssh']();
    configureSshd('hpc-login', 'MaxSessions 2');
    const token = requireCode('hpc-login');
    const environment = testEnvironment([token, token]);
    const cluster = newCluster({ host: 'hpc' }, environment);

    assert.deepEqual(await listAllocations(cluster, never), []);
    await (await assertOpens(cluster)).leave();
    const [vtune, web, nodes] = await Promise.all([
      openSession(cluster),
      openSession(cluster, playground, { isExposureAgreed: true }),
      listNodes(cluster.loginNode),
    ]);
    assert.deepEqual(
      [vtune.state.phase, web.state.phase, web.state.job, nodes.length],
      ['ready', 'ready', vtune.state.job, 2],
    );

    const diagnosis = new Diagnosis(cluster, never);
    await diagnosis.run();
    assert.equal(diagnosis.checks.all.find(({ id }) => id === 'hop:2').state, 'ok');
    for await (const { job } of releaseAllocations(cluster, undefined, never)) assert.equal(job, vtune.state.job);

    await assertNothingLeft(hpc);
    assert.equal(environment.asked.length, 1);
  });

  for (const route of ['exec', 'job']) {
    it(`is not "${route}" without consent, and the problem says what was tried and how to allow it`, async () => {
      SITE_FOR[route]();
      const environment = testEnvironment([false, false]);
      await assertProblem(
        openSession(newCluster({ host: 'hpc' }, environment)),
        'route-not-allowed',
        new RegExp(
          `^Reaching cn0\\d by the route "${route}" needs your consent:\nTried "ssh": .+\nTried "login-ssh": .+$`,
        ),
        new RegExp(`"allowRoutes", or pass --allow-route ${route}`),
      );
      assert.match(environment.asked[0].text, /Some sites forbid this/);
      await assertNothingLeft(hpc);
    });
  }

  it('asks for consent once, remembers the route, and lets the setting take the consent back', async () => {
    SITE_FOR.job();
    const environment = testEnvironment([true, true]);
    await (await openSession(newCluster({ host: 'hpc' }, environment))).leave();
    assert.deepEqual(failedRoutes(environment), ['ssh', 'login-ssh']);

    const again = await openSession(newCluster({ host: 'hpc' }, environment));
    assert.deepEqual([again.state.route, failedRoutes(environment).length], ['job', 2]);

    await assertProblem(
      openSession(newCluster({ host: 'hpc', allowRoutes: [] }, environment)),
      'route-not-allowed',
      /"job"/,
    );
    assert.equal(environment.asked.length, 1);
  });

  it('takes --allow-route for a yes', async () => {
    SITE_FOR.exec();
    const cli = startCli(['open', 'hpc', '--allow-route', 'exec']);
    assert.equal((await cli.state('ready')).route, 'exec');
    assert.equal((await cli.interrupt()).status, 0);
  });

  it('ends in one problem when all have been tried', async () => {
    denyFirstLogins(99);
    // This makes srun ask for more than the job has.
    const srun = '#!/bin/sh\nexec /opt/lab/slurm/srun --cpus-per-task=99 "$@"';
    addFile('/run/lab/sites/hpc/opt/vtune/2025/bin64/srun', srun, 0o755);
    await assertProblem(
      openSession(newCluster({ host: 'hpc', allowRoutes: ['job'] })),
      'no-route',
      /^No route leads to cn0\d:\nTried "ssh": .*no active jobs on this node\nTried "login-ssh": .*\nTried "job": .*srun: error/,
    );
  });

  for (const [route, arrange] of Object.entries(SITE_FOR)) {
    it(`"${route}" is rebuilt after a drop, and leaves nothing on the login node`, async () => {
      arrange();
      const cluster = newCluster({ host: 'hpc', allowRoutes: ['exec', 'job'] });
      const session = await openSession(cluster);
      const visitor = await setPassphrase(session.entryUrl('tab'));
      await outliveDrop(session, 'jump.example');
      assert.deepEqual([session.state.route, await greeting(visitor)], [route, `Hello from ${session.state.node}`]);

      session.detach();
      cluster.disconnect();
      await until("the user's processes to end", () => processesOn('hpc-login', 'u200').length === 0);
      assert.equal(on('hpc-login', 'find /tmp -user u200').stdout, '');
    });
  }

  it('follows a login alias that leads to another node each time', async () => {
    const hosts = '/run/lab/sites/hpc/hosts';
    editFile(hosts, (text) => `${text}203.0.113.11 pool\n`);
    const keyOf = (host) => readFileSync(`/run/lab/hosts/${host}/ssh/ssh_host_ed25519_key.pub`, 'utf8');
    editFile(KNOWN_HOSTS, (text) => `${text}pool ${keyOf('cn01')}pool ${keyOf('hpc-login')}`);
    prependSshConfig('Host hpc\nHostName pool');
    const session = await openSession(newCluster({ host: 'hpc', schedulerArgs: '-w cn01' }));
    const visitor = await setPassphrase(session.entryUrl('tab'));
    assert.equal(session.state.route, 'direct');

    writeFileSync(hosts, readFileSync(hosts, 'utf8').replace('.11 pool', '.2 pool'));
    dropSessions('jump.example');
    await until('another route', () => session.state.phase === 'ready' && session.state.route === 'ssh');
    assert.equal(await greeting(visitor), 'Hello from cn01');
    assert.equal(await session.leave(), 'released');
  });
});
