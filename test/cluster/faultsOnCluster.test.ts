import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { collect, heldAt, HOPS, resultStates, runFile } from '../support/faults';
import { afterTest, dropPackets, jobProcesses, linesFrom, on, SITES, useLab } from '../support/lab';
import { setPassphrase } from '../support/sessions';
import { until } from '../support/until';

const { hpc } = SITES;
const SMALL = '/run/lab/small';
const admin = (command) => linesFrom(hpc.login, command);

function controllerPid() {
  const pid = readFileSync('/run/lab/hosts/hpc-login/pid', 'utf8').trim();
  return Number(spawnSync('pgrep', ['-ox', '--ns', pid, '--nslist', 'net', 'slurmctld']).stdout);
}

/** Each breaks the scheduler, and returns a way to mend it. */
const SCHEDULER_FAULTS = {
  stalled() {
    const pid = controllerPid();
    process.kill(pid, 'SIGSTOP');
    return () => process.kill(pid, 'SIGCONT');
  },
  down() {
    admin(
      'nft "table ip down { chain input { type filter hook input priority 0; tcp dport 6817 reject with tcp reset; }; }"',
    );
    return () => on(hpc.login, 'nft delete table ip down');
  },
};

function fillDisk() {
  afterTest(() => linesFrom(hpc.login, `rm -rf ${SMALL}/*`));
  on(hpc.login, `cat /dev/zero >${SMALL}/filler`);
  return () => rmSync(`${SMALL}/filler`);
}

describe('a fault on the cluster', () => {
  useLab();

  for (const [fault, inject] of Object.entries(SCHEDULER_FAULTS)) {
    it(`the scheduler is ${fault} while connecting`, async () => {
      const held = await heldAt('connecting');
      const mend = inject();
      afterTest(mend);
      await held.begin();
      mend();
      await held.assertFails('scheduler-unavailable', /on hpc did not answer/, 0);
    });

    for (const phase of ['queued', 'starting', 'open']) {
      it(`the scheduler is ${fault} while ${phase}`, async () => {
        const held = await heldAt(phase);
        const mend = inject();
        afterTest(mend);
        await assert.rejects(held.cluster.loginNode.poller.snapshot(new AbortController().signal), {
          code: 'scheduler-unavailable',
        });
        if (phase === 'queued') mend();
        held.goOn();
        await until('the GUI', () => held.session.state.phase === 'ready');
        mend();
        await held.assertRecovers();
      });
    }
  }

  for (const phase of ['queued', 'starting', 'open']) {
    it(`the job is cancelled from outside while ${phase}`, async () => {
      const held = await heldAt(phase);
      if (phase === 'open') await collect(await setPassphrase(held.session.entryUrl('tab')));
      admin(`scancel ${held.session.state.job}`);
      await held.assertFails('job-ended', /on hpc has ended/);
      if (phase === 'open') assert.deepEqual(resultStates(), ['finalised']);
    });
  }

  for (const phase of ['starting', 'open']) {
    it(`the tool dies while ${phase}`, async () => {
      const held = await heldAt(phase);
      const pattern = phase === 'open' ? 'bin64/vtune-backend' : 'RP_SCRIPT';
      process.kill(
        Number(jobProcesses().find((pid) => readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(pattern))),
        'SIGKILL',
      );
      await held.assertFails('tool-exited', /^VTune exited on cn01 with status 137/);
    });

    it(`the node dies while ${phase}`, async () => {
      const held = await heldAt(phase);
      afterTest(() =>
        until('the node', () =>
          on(hpc.login, 'scontrol update node=cn01 state=resume; sinfo -h -n cn01 -o %t').stdout.startsWith('idle\n'),
        ),
      );
      const mend = dropPackets('cn01', HOPS.cn01);
      on('cn01', 'pkill -KILL --ns $$ --nslist net -u u200');
      // Slurm does this itself after SlurmdTimeout.
      admin('scontrol update node=cn01 state=down reason=dead');
      await until('the failure', () => held.session.state.phase === 'failed', 80);
      mend();
      await held.assertFails('job-ended', /its node failed/);
    });
  }

  it('the home is full while connecting', async () => {
    const held = await heldAt('connecting', { stateDirectory: `${SMALL}/state` });
    fillDisk();
    await held.begin();
    await held.assertFails('state-unwritable', /Files could not be written on hpc/, 0);
  });

  it('the home is full while queued', async () => {
    const held = await heldAt('queued', { stateDirectory: `${SMALL}/state` });
    fillDisk();
    held.goOn();
    await held.assertFails('state-unwritable', /Files could not be written on hpc/);
  });

  it('the home is full while starting', async () => {
    const held = await heldAt('starting', { stateDirectory: `${SMALL}/state` });
    fillDisk();
    held.goOn();
    await held.assertFails('tool-exited', /where the disk is full/);
  });

  it('the home is full while open', async () => {
    const held = await heldAt('open', { stateDirectory: `${SMALL}/state` });
    fillDisk();
    await held.assertRecovers();
  });

  for (const [fault, text] of Object.entries({ empty: '', 'cut short': 'Serving GUI at https://127.0.0.1:1' })) {
    it(`the ready file is ${fault} at first, and so late`, async () => {
      const held = await heldAt('starting');
      writeFileSync(runFile('ready'), text);
      const run = held.session.run;
      assert.equal(await run.awaitReady(1, { tool: 'VTune', place: 'cn01' }, new AbortController().signal), undefined);
      held.goOn();
      await held.assertRecovers();
    });
  }

  it('the ready file is whole, and nonsense', async () => {
    const held = await heldAt('starting');
    writeFileSync(runFile('ready'), 'nonsense\nEND\n');
    await held.assertFails('tool-silent', /VTune started on cn01/);
  });
});
