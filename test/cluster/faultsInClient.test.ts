import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { runCli, startCli } from '../support/cli';
import { allocationFile, assertClean, collect, gateAt, resultStates } from '../support/faults';
import { afterTest, lastJobNumber, queueOf, SITES, useLab } from '../support/lab';
import { greeting, setPassphrase } from '../support/sessions';
import { until } from '../support/until';

const { hpc } = SITES;

async function cliAt(phase, ...options) {
  const gate = gateAt(phase);
  const args = [
    'open',
    'hpc',
    '--scheduler-args',
    gate.schedulerArgs,
    ...gate.setup.flatMap((line) => ['--setup', line]),
    ...options,
  ];
  const cli = startCli(args);
  afterTest(() => cli.child.kill('SIGKILL'));
  await cli.state(phase === 'open' ? 'ready' : phase);
  return { cli, args, goOn: gate.open };
}

describe('a fault in the client', () => {
  useLab();
  let nextJob;
  beforeEach(() => (nextJob = lastJobNumber(hpc) + 1));

  for (const phase of ['connecting', 'queued', 'starting', 'open']) {
    it(`it is killed while ${phase}, and another finds the job and its run`, async () => {
      const { cli, args, goOn } = await cliAt(phase);
      cli.child.kill('SIGKILL');
      await cli.exit;
      goOn();

      const next = startCli(args);
      const { job, url } = await next.state('ready');
      assert.deepEqual([job, await greeting(await setPassphrase(url))], [String(nextJob), 'Hello from cn01']);
      await next.interrupt();
      await runCli('release', 'hpc');
      await assertClean(undefined, nextJob);
    });

    it(`it is frozen while ${phase}, and goes on when it wakes`, async () => {
      const { cli, goOn } = await cliAt(phase);
      cli.child.kill('SIGSTOP');
      goOn();
      if (phase !== 'connecting') await until('the job to start without it', () => existsSync(allocationFile('node')));
      cli.child.kill('SIGCONT');
      assert.equal(await greeting(await setPassphrase((await cli.state('ready')).url)), 'Hello from cn01');
      assert.equal((await cli.interrupt()).lines.at(-1).state, 'released');
      await assertClean(undefined, nextJob);
    });
  }

  it('it is frozen for longer than the idle time, and is told why the job has gone', async () => {
    const { cli } = await cliAt('open', '--idle-release', '4s');
    cli.child.kill('SIGSTOP');
    await until('the job to end', () => queueOf(hpc).length === 0);
    cli.child.kill('SIGCONT');
    assert.match((await cli.exit).lines.at(-1).message, /nobody had used it/);
    await assertClean(undefined, nextJob);
  });

  it('it is killed during a collection, which holds the node until it is finalised', async () => {
    const { cli } = await cliAt('open', '--idle-release', '4s');
    const collector = await collect(await setPassphrase((await cli.state('ready')).url));
    cli.child.kill('SIGKILL');

    // A job with three times the idle time is the clock.
    const clock = startCli(['open', 'hpc', '--idle-release', '12s']);
    await clock.state('ready');
    clock.child.kill('SIGKILL');
    await until('the idle job to end', () => String(queueOf(hpc)) === String(nextJob));
    assert.deepEqual(resultStates(), ['sampling']);

    process.kill(collector, 'SIGINT');
    await assertClean(undefined, nextJob + 1);
    assert.deepEqual(resultStates(), ['finalised']);
  });
});
