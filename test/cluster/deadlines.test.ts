import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { runningTools, vtuneOn } from '../../src/app/gui/tools';
import { describeJob } from '../../src/app/jobs/describe';
import { listAllocations } from '../../src/app/jobs/listing';
import { ClusterWatch } from '../../src/app/jobs/watch';
import { Allocation } from '../../src/clusters/allocations/allocation';
import { reserve } from '../../src/clusters/allocations/reserve';
import { webTool } from '../../src/webTools/web';
import { assertProblem, never, testEnvironment } from '../support/environment';
import { allocationFile, collect, heldAt, resultStates } from '../support/faults';
import { addFile, afterTest, assertNothingLeft, homeOf, linesFrom, queueOf, SITES, useLab } from '../support/lab';
import { newCluster, newSession, openSession, setPassphrase } from '../support/sessions';
import { requireCode } from '../support/sshd';
import { until } from '../support/until';

const { hpc } = SITES;

function watch(cluster, lastKnown = undefined) {
  const news = [];
  const clusterWatch = new ClusterWatch(
    cluster,
    { isLooking: () => false, onNews: ({ job }, { kind }) => news.push([kind, job]) },
    lastKnown,
  );
  afterTest(() => clusterWatch.dispose());
  return { news, clusterWatch };
}

describe("an allocation's life", () => {
  useLab();

  it('at walltime: a warning, a follow-on, a collection that is stopped in time, and the reason while open or starting', async () => {
    const held = await heldAt('open', { walltime: '1m' });
    const { cluster, session } = held;
    const { news } = watch(cluster);
    const starting = newSession(newCluster({ host: 'hpc', walltime: '1m', setup: ['sleep 600'] }));
    const neverReady = assertProblem(starting.open(never), 'job-ended', /has ended/);
    await collect(await setPassphrase(session.entryUrl('tab')));

    const followOn = () =>
      reserve(cluster.loginNode, never, { ...cluster.config.request }, session.state.allocationName);
    await until('the result', () => resultStates()[0] === 'finalised', 60);
    assert.match(
      readFileSync(
        `${homeOf(hpc)}/.remote-profiler/allocations/${session.lease.allocation.path.split('/').at(-1)}/log`,
        'utf8',
      ),
      /walltime is nearly over/,
    );
    assert.equal(session.state.phase, 'ready');
    assert.deepEqual(
      news.filter(([, job]) => job === session.state.job),
      [['walltime', session.state.job]],
    );

    const allocation = await followOn();
    assert.deepEqual([allocation.job === session.state.job, (await followOn()).isNew], [false, false]);
    await until('the end', () => session.state.phase === 'failed', 90);
    await neverReady;
    await until('the reason', () =>
      session.lease.allocation.status(never).catch(({ message }) => message.includes('reached its walltime')),
    );
    assert.equal((await reserve(cluster.loginNode, never)).job, allocation.job);
  });

  it('when idle: its deadline is in view, there is a warning, and Keep lifts it', async () => {
    const cluster = newCluster({ host: 'hpc', idleRelease: '20s' });
    const { news } = watch(cluster);
    await cluster.connect(never);
    const allocation = await reserve(cluster.loginNode, never);
    const idle = await until('the deadline', async () =>
      (await listAllocations(cluster, never)).find(({ idleAt }) => idleAt),
    );
    assert.match(describeJob(idle), /idle, released in under 1m · 59m left/);
    assert.ok(news.some(([kind]) => kind === 'idle'));

    await allocation.keep(true, never);
    await until('the count to start again', () => readFileSync(allocationFile('idle'), 'utf8') === '1\n');
    assert.match(describeJob(await allocation.status(never)), /kept/);
    await allocation.keep(false, never);
    await assertNothingLeft(hpc);
  });

  it('a job that started while the laptop was off is picked up, unless that needs a code', async () => {
    const environment = testEnvironment();
    const evening = newCluster({ host: 'hpc', schedulerArgs: '--hold' }, environment);
    const { clusterWatch } = watch(evening);
    await evening.connect(never);
    const allocation = await reserve(evening.loginNode, never);
    await allocation.status(never);
    clusterWatch.dispose();
    evening.disconnect();
    linesFrom(hpc.login, `scontrol release ${allocation.job}`);
    await until('the start', () => existsSync(allocationFile('node')));

    const { news } = watch(newCluster({ host: 'hpc' }, environment), clusterWatch.lastKnown);
    await until('the news', () => news.length > 0);
    assert.deepEqual(news, [['started', allocation.job]]);

    const withCode = testEnvironment([requireCode('hpc-login')]);
    await newCluster({ host: 'hpc' }, withCode).connect(never);
    const logins = () => withCode.logged.filter((line) => line.startsWith('Logged in')).length;
    watch(newCluster({ host: 'hpc' }, withCode), clusterWatch.lastKnown);
    await until('it to give up', () => withCode.logged.some((line) => line.includes('asks for a password')));
    assert.deepEqual([withCode.asked.length, logins()], [1, 2]);
  });

  it('another laptop, with other settings, finds the tools that are running and joins them', async () => {
    const first = newCluster({ host: 'hpc', setup: ['module load vtune/2020'] });
    await openSession(first);
    await openSession(first, webTool('/opt/lab/playground/server.mjs', 'Playground'), { isExposureAgreed: true });

    const other = newCluster({ host: 'hpc' });
    const [allocation] = await listAllocations(other, never);
    const tools = await runningTools(new Allocation(other.loginNode, allocation), never);
    assert.deepEqual(
      tools.map(({ title }) => title),
      ['VTune', 'Playground'],
    );
    for (const tool of tools) await openSession(other, tool, { placement: { allocation }, isExposureAgreed: true });
    assert.equal(readdirSync(allocationFile('runs')).length, 2);
  });

  it('a collection outlives the crash of the VTune that started it, and Restart uses the same node', async () => {
    const { cluster, session } = await heldAt('open');
    await collect(await setPassphrase(session.entryUrl('tab')));
    linesFrom('cn01', 'pkill -KILL -u u200 -f "^/opt/lab/node .*vtune-backend"');
    await until('the failure', () => session.state.problem?.code === 'tool-exited');
    const again = await openSession(cluster, vtuneOn(cluster), { placement: { resume: session.state.allocationName } });
    assert.deepEqual([queueOf(hpc), resultStates()], [[again.state.job], ['sampling']]);
  });

  it('old directories are tidied, but never a live one, a newer format or a result', async () => {
    const root = `${homeOf(hpc)}/.remote-profiler/allocations`;
    const record = (format) =>
      `${JSON.stringify({ format, name: 'rp-old', idleSeconds: 60, scheduler: 'slurm', mode: 'batch' })}\nEND\n`;
    await collect(await setPassphrase((await openSession(newCluster({ host: 'hpc' }))).entryUrl('tab')));
    const [live] = readdirSync(root);
    for (const [name, format, files] of [
      ['ended.1', 1, ['node']],
      ['recent.1', 1, ['node']],
      ['unstarted.1', 1, []],
      ['newer.1', 2, ['node']],
    ]) {
      addFile(`${root}/${name}/allocation.json`, record(format));
      for (const file of ['job', ...files]) addFile(`${root}/${name}/${file}`, '');
    }
    linesFrom(
      hpc.login,
      `cd /home/u200; chown -R u200 .; touch -d '30 days ago' .remote-profiler/allocations/[!r]* intel/vtune/projects/*`,
    );

    const environment = testEnvironment();
    await listAllocations(newCluster({ host: 'hpc' }, environment), never);
    await until('the tidying', () => !existsSync(`${root}/ended.1`));
    assert.deepEqual(
      [readdirSync(root).sort(), resultStates()],
      [[live, 'newer.1', 'recent.1', 'unstarted.1'].sort(), ['sampling']],
    );
    assert.match(
      environment.logged.join('\n'),
      /newer.1 has format 2, from a newer Remote Profiler, and is left alone/,
    );
  });
});
