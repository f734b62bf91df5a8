import assert from 'node:assert/strict';
import { assertProblem, never, testEnvironment } from '../support/environment';
import { heldAt, HOPS } from '../support/faults';
import {
  addFile,
  assertNothingLeft,
  dropPackets,
  dropSessions,
  lastJobNumber,
  prependSshConfig,
  processesOn,
  queueOf,
  scratch,
  SITES,
  useLab,
} from '../support/lab';
import { newCluster, openSession } from '../support/sessions';
import { requireCode } from '../support/sshd';
import { until } from '../support/until';

const { hpc } = SITES;
const troubleOf = ({ state }) => state.problem ?? state.interruption;

describe('a fault in a link', () => {
  useLab();

  for (const host of ['jump.example', 'hpc-login']) {
    it(`${host}'s sshd is killed while connecting`, async () => {
      const environment = testEnvironment();
      environment.log.info = (line) =>
        line.startsWith('Logged in') && line.includes(host === 'hpc-login' ? 'hop 2' : 'hop 1') && dropSessions(host);
      const held = await heldAt('connecting', {}, environment);
      await held.begin();
      await held.assertFails('connection-lost', /^The connection to .*hop \d of 2/, 0);
    });
  }

  it('packets are dropped while connecting', async () => {
    prependSshConfig('Host hpc\nConnectTimeout 2');
    const held = await heldAt('connecting');
    dropPackets('hpc-login', HOPS['hpc-login']);
    await held.begin();
    await held.assertFails('connection-timed-out', /^hpc \(hop 2 of 2\)/, 0);
  });

  it('the connection drops while sbatch is on its way', async () => {
    const directory = scratch();
    const slowSbatch = `#!/bin/sh\nuntil [ -e ${directory}/go ]; do sleep 0.1; done\nexec /opt/lab/slurm/sbatch "$@"`;
    addFile('/run/lab/sites/hpc/opt/vtune/2025/bin64/sbatch', slowSbatch, 0o755);
    const held = await heldAt('connecting');
    void held.begin();
    await until('sbatch', () => processesOn('hpc-login', 'u200').some((line) => line.includes('bin64/sbatch')));
    dropSessions('jump.example');
    await until('the loss', () => held.session.state.interruption);
    addFile(`${directory}/go`, '');
    await held.assertRecovers();
  });

  for (const phase of ['queued', 'starting', 'open']) {
    for (const host of Object.keys(HOPS).filter((name) => phase !== 'queued' || name !== 'cn01')) {
      it(`${host}'s sshd is killed while ${phase}`, async () => {
        const held = await heldAt(phase);
        // The loss can be mended between two looks at the state.
        let trouble;
        held.session.onDidChange(() => (trouble ??= troubleOf(held.session)));
        dropSessions(host);
        if (phase === 'open' || host !== 'cn01') await until('the loss', () => trouble);
        held.goOn();
        await held.assertRecovers();
      });
    }
  }

  for (const [phase, host] of [
    ['queued', 'jump.example'],
    ['starting', 'hpc-login'],
    ['open', 'jump.example'],
    ['open', 'cn01'],
  ]) {
    it(`packets to ${host} are dropped while ${phase}`, async () => {
      const held = await heldAt(phase);
      const origin = phase === 'open' && new URL(held.session.entryUrl('tab')).origin;
      const mend = dropPackets(host, HOPS[host]);
      const { code, place } = await until('the loss', () => troubleOf(held.session));
      assert.deepEqual(
        [code, /hop (\d)/.exec(place)[1]],
        ['connection-lost', String(Object.keys(HOPS).indexOf(host) + 1)],
      );
      mend();
      held.goOn();
      if (origin) assert.equal(new URL(held.session.entryUrl('tab')).origin, origin);
      await held.assertRecovers();
    });
  }

  it('a login that cost a code outlasts a silence, with no new prompt', async () => {
    const environment = testEnvironment([requireCode('hpc-login')]);
    const held = await heldAt('open', {}, environment);
    // A login that cost nothing is the clock: it is given up, while the other is kept.
    const cheap = await newCluster({ host: 'u200@jump.example' }).login.open(never);
    const mend = dropPackets('jump.example', HOPS['jump.example']);
    await until('the loss', () => troubleOf(held.session) && cheap.closed.aborted);
    mend();
    await held.assertRecovers();
    assert.equal(environment.asked.length, 1);
  });

  it('a drop while queued, where a new login needs a code, asks nothing and keeps the place in the queue', async () => {
    const token = requireCode('hpc-login');
    const environment = testEnvironment([token, token]);
    const held = await heldAt('queued', {}, environment);
    dropSessions('jump.example');
    await until('the failure', () => held.session.state.problem?.code === 'login-needed');
    assert.deepEqual([environment.asked.length, queueOf(hpc)], [1, [held.session.state.job]]);

    held.goOn();
    assert.equal((await openSession(held.cluster)).state.job, held.session.state.job);
  });

  it('a release that cannot reach the cluster is done at the next connection, by another process too', async () => {
    const environment = testEnvironment();
    const held = await heldAt('open', {}, environment);
    held.cluster.disconnect();
    await assertProblem(held.session.leave(), 'release-failed', /may still hold its node/, /next connection/);
    assert.equal(queueOf(hpc).length, 1);

    const jobs = lastJobNumber(hpc);
    await newCluster({ host: 'hpc' }, environment).connect(never);
    await assertNothingLeft(hpc);
    assert.deepEqual(
      [lastJobNumber(hpc), [...environment.stored].find(([key]) => key.startsWith('pending'))[1]],
      [jobs, '[]'],
    );
  });
});
