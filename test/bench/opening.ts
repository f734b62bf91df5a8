// From the click to a GUI that answers, beside the manual recipe and the least that any tool could take.
import getPort from 'get-port';
import { spawn } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';
import { assertNothingLeft, dropPackets, on, SITES } from '../support/lab';
import { newCluster, openSession } from '../support/sessions';
import { until } from '../support/until';
import { atEachRoundTrip, run } from './link';
import { interleave, median, report, timed } from './measure';

const { hpc } = SITES;
/** With the stand-in's own start, the tool then takes about a second. */
const SLOW_START = 'sleep 0.5';
const SUBMIT_AND_WAIT = `bash -lc 'rm -f out
  sbatch -o out --wrap "bash -lc \\"echo; hostname; ${SLOW_START}; vtune-backend --enable-server-profiling\\""
  until grep -qs "39m$" out; do sleep 0.02; done; cat out'`;

async function manualRecipe() {
  const [, node, remotePort] = /^(cn\d+)$[^]*127\.0\.0\.1:(\d+)/m.exec(await run('ssh', 'hpc', SUBMIT_AND_WAIT));
  const port = await getPort();
  const inner = `ssh -N -o StrictHostKeyChecking=no -L ${port}:127.0.0.1:${remotePort} ${node}`;
  const ssh = spawn('ssh', ['-tt', '-L', `${port}:127.0.0.1:${port}`, 'hpc', inner], {
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  while (!(await run('curl', '-ks', `https://127.0.0.1:${port}/login`).catch(() => delay(10))));
  ssh.kill();
}

const cold = (work) => async () => {
  on(hpc.login, `scancel -u ${hpc.user}`);
  await assertNothingLeft(hpc);
  // Slurm starts jobs on a one-second beat, which nobody should be in step with.
  await delay(1000 + Math.random() * 1000);
  return { ms: await timed(work) };
};

async function openingCold() {
  async function oneClick() {
    const cluster = newCluster({ host: 'hpc', setup: [SLOW_START] });
    (await openSession(cluster)).detach();
    cluster.disconnect();
  }
  const contestants = {
    ours: cold(oneClick),
    manual: cold(manualRecipe),
    floor: cold(() => run('ssh', 'hpc', SUBMIT_AND_WAIT)),
  };
  const { ours, manual, floor } = await interleave(contestants, 11);
  report('click to ready, cold', ours.ms, 'the manual recipe', manual.ms);
  report('click to ready, cold', ours.ms, 'the floor', floor.ms);
}

async function openingAgain() {
  const cluster = newCluster({ host: 'hpc' });
  async function reopenings() {
    const times = [];
    for (let turn = 0; turn < 7; turn++) {
      await delay(300);
      times.push(await timed(async () => (await openSession(cluster)).detach()));
    }
    return median(times).toFixed(0);
  }
  const first = await openSession(cluster);
  console.log(`  click to ready, allocation live, node reached: ${await reopenings()} ms`);
  first.detach();
  console.log(`  click to ready, allocation live, only the login node reached: ${await reopenings()} ms`);
}

async function recovering() {
  const session = await openSession(newCluster({ host: 'hpc' }));
  const times = [];
  for (let turn = 0; turn < 5; turn++) {
    const mend = dropPackets('jump.example', '192.0.2.2');
    await delay(20_000 + turn * 4100);
    if (session.state.phase !== 'lost') throw new Error('The outage went unnoticed');
    mend();
    times.push(await timed(() => until('the tunnel', () => session.state.phase === 'ready')));
  }
  console.log(`  healthy again after the link returns: ${median(times).toFixed(0)} ms`);
}

// The manual recipe needs the login node's key on the compute nodes.
on(hpc.login, 'cat .ssh/id_ed25519.pub >>.ssh/authorized_keys', hpc.user);
void atEachRoundTrip(async (roundTripMs) => {
  await openingCold();
  await openingAgain();
  if (roundTripMs > 0) await recovering();
});
