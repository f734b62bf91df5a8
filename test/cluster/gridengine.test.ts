import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { awaitNode } from '../../src/app/jobs/awaitStart';
import { reserve } from '../../src/clusters/allocations/reserve';
import { describeContract } from '../contract/contract';
import { runCli, startCli } from '../support/cli';
import { assertProblem, never } from '../support/environment';
import {
  addToProfile,
  afterTest,
  GRID_ENGINE,
  jobProcesses,
  on,
  scratch,
  startGridEngine,
  undoChanges,
} from '../support/lab';
import { profile, projectWithApp, ranksOf, SPIN, startProfile } from '../support/profiling';
import { connected, greeting, newCluster, openSession, setPassphrase } from '../support/sessions';
import { until } from '../support/until';

const { alias: host, login, user } = GRID_ENGINE;

function run(script, who = 'root') {
  const { status, stdout, stderr } = on(login, `. /etc/profile.d/sge.sh; ${script}`, who);
  assert.equal(status, 0, `${script}: ${stdout}${stderr}`);
  return stdout.trim();
}

const queue = () => run(`qstat -u ${user} | awk 'NR > 2 { print $1 }'`).split('\n').filter(Boolean);
const nothingLeft = () => until('the jobs to end', () => queue().length === 0 && jobProcesses().length === 0);

describe('the real Grid Engine', () => {
  before(startGridEngine);
  after(nothingLeft);

  describeContract({ host });

  describe('in use', () => {
    afterEach(async () => {
      await undoChanges();
      run(`qdel -u ${user} || :`);
      await nothingLeft();
    });

    it('goes from an alias to the GUI on a node with a GPU, and frees the node', async () => {
      const session = await openSession(newCluster({ host, gpus: 1, account: 'p1', features: ['avx512'] }));
      assert.equal(await greeting(await setPassphrase(session.entryUrl('tab'))), 'Hello from ge02');
      assert.ok(session.state.endsAt > Date.now() + 50 * 60_000);
      assert.equal(await session.leave(), 'released');
      await nothingLeft();
    });

    it('profiles MPI ranks on two nodes, and outlives the notice of a suspension', async () => {
      const cwd = projectWithApp({}, GRID_ENGINE);
      const cluster = await connected({ host, nodes: 2, tasks: 5 });
      const allocation = await reserve(cluster.loginNode, never);
      await awaitNode(allocation, () => undefined, never);
      // The notice of a suspension is a signal that would end the supervisor.
      run(`qmod -sj ${allocation.job}`);
      const trace = () => ['ge01', 'ge02'].map((node) => on(node, 'cat /var/spool/sge/*/active_jobs/*/trace').stdout);
      await until('the notice', () => /kill\(-\d+, USR1\)/.test(trace().join()));
      run(`qmod -usj ${allocation.job}`);

      const command = `mpiexec -n 5 {profiler} sh -c 'uname -n; exec ./app'`;
      const { result, summary, output } = await profile(cluster, { cwd, command });
      assert.deepEqual(
        [result.state, result.record.job, ranksOf(summary)],
        ['complete', allocation.job, [0, 1, 2, 3, 4]],
      );
      assert.deepEqual([...new Set(output.match(/^ge0\d/gm))].sort(), ['ge01', 'ge02']);
      assert.ok(summary.lines.some(({ file }) => file === `${cwd}/app.c`));
    });

    for (const [kind, command] of [
      ['a command', SPIN],
      ['a job script', 'qsub -cwd job.sh'],
    ]) {
      it(`keeps what was collected of ${kind} whose job is deleted`, async () => {
        const cwd = projectWithApp({ 'job.sh': `$REMOTE_PROFILER ${SPIN}\n` }, GRID_ENGINE);
        const collection = startProfile(newCluster({ host }), { cwd, command });
        await until('the program to start', () => collection.output.includes('spinning'));
        await until(
          'some samples',
          () => Number(on(login, `ps -o times= -p $(pgrep -n -f '^bash -c echo spinning')`).stdout) >= 1,
        );
        run(`qdel ${queue()[0]}`, user);
        const { result, summary } = await collection.done;
        assert.deepEqual([result.state, result.reason], ['partial', 'its job has ended, as it was cancelled']);
        assert.ok(summary.seconds > 0.5, `${summary.seconds} s`);
      });
    }

    it('keeps what was collected of a job script that reaches its walltime', async () => {
      const cwd = projectWithApp({ 'job.sh': '#$ -cwd -l h_rt=5\n$REMOTE_PROFILER ./app forever\n' }, GRID_ENGINE);
      const { result, summary } = await profile(newCluster({ host }), { cwd, command: 'qsub job.sh' });
      assert.equal(result.state, 'partial');
      assert.match(result.reason, /walltime/);
      assert.ok(summary.seconds > 0.5, `${summary.seconds} s`);
    });

    it("gives a job script the shell that its queue would, with the profile's functions", async () => {
      addToProfile(GRID_ENGINE, 'greet() { :; }');
      const facts = 'echo $(ps -o args= -p $$ | cut -d" " -f1) $SHELL $(command -v greet) >facts\n';
      const cwd = projectWithApp({ 'job.sh': `#!/bin/dash\n${facts}`, 'plain.sh': facts }, GRID_ENGINE);
      const cluster = newCluster({ host });
      for (const [words, expected] of [
        ['-q all.q -S /bin/bash job.sh', '-bash /bin/bash greet'],
        ['-q gpu.q -S /bin/tcsh job.sh', '/bin/dash /bin/tcsh'],
        ['-q gpu.q plain.sh', '/bin/sh /bin/bash'],
      ]) {
        const byHand = run(`cd ${cwd} && qsub -cwd -sync y ${words} >/dev/null && cat facts && rm facts`, user);
        await profile(cluster, { cwd, command: `qsub -cwd ${words}` });
        assert.deepEqual([byHand, readFileSync(`${cwd}/facts`, 'utf8').trim()], [expected, expected], words);
      }
    });

    it("joins the user's own job, which is one task of an array, and leaves it running", async () => {
      run('cat ~/.ssh/id_ed25519.pub >>~/.ssh/authorized_keys', user);
      afterTest(() => run(`sed -i '$d' ~/.ssh/authorized_keys`, user));
      const job = parseInt(run('qsub -terse -t 3 -o /dev/null -j y -b y sleep 600', user));
      await until('it to run', () => run('qstat -s r -u "*"') !== '');

      const cwd = projectWithApp({}, GRID_ENGINE);
      const line = 'echo $JOB_ID.$SGE_TASK_ID >where; {profiler} ./app';
      const { status, lines, stderr } = await runCli(
        'collect',
        host,
        '--tool',
        'perf',
        '--job',
        `${job}.3`,
        '--cwd',
        cwd,
        '--',
        line,
      );
      assert.equal(status, 0, JSON.stringify(lines) + stderr);
      assert.equal(readFileSync(`${cwd}/where`, 'utf8'), `${job}.3\n`);

      const cli = startCli(['open', host, '--job', String(job)]);
      assert.match((await cli.state('ready')).node, GRID_ENGINE.node);
      await cli.interrupt();
      assert.deepEqual(queue(), [String(job)]);
    });

    it('leaves no job behind when qsub fails and still submits', async () => {
      const forEachQueue = (option) =>
        run(`for each in $(qconf -sql); do qconf ${option} queue xuser_lists barred $each; done`);
      run(`qconf -au ${user} barred`);
      forEachQueue('-aattr');
      afterTest(() => forEachQueue('-dattr'));

      const cluster = await connected({ host });
      const words = /not allowed to run in any queue\nYour job \d+ .* has been submitted/;
      await assertProblem(reserve(cluster.loginNode, never), 'submit-refused', words);
      const cwd = projectWithApp({ 'job.sh': './app\n' }, GRID_ENGINE);
      await assertProblem(profile(cluster, { cwd, command: 'qsub job.sh' }), 'submit-refused', words);
      assert.deepEqual(queue(), []);
    });

    it('gives up on a job in an error state, with the cause', async () => {
      const cluster = newCluster({ host, schedulerArgs: '-wd /absent' });
      await assertProblem(openSession(cluster), 'job-unrunnable', /can't chdir to \/absent/);
      await nothingLeft();
    });

    it('says so when an interactive job cannot start at once', () =>
      assertProblem(
        openSession(newCluster({ host, interactive: true, gpus: 9 })),
        'job-ended',
        /could not be scheduled/,
      ));

    it('is told from PBS by the qstat that comes first, even while its server is down', async () => {
      const pbs = scratch();
      run(`ln -s /opt/lab/pbs/qstat.mjs ${pbs}/qstat && ln -s /opt/lab/pbs/qsub.mjs ${pbs}/qsub`);
      const detected = async (line) => {
        addToProfile(GRID_ENGINE, line);
        return (await connected({ host })).loginNode.scheduler.id;
      };
      assert.equal(await detected(`PATH=$PATH:${pbs}`), 'gridengine');
      assert.equal(await detected('export SGE_QMASTER_PORT=1'), 'gridengine');
      assert.equal(await detected(`PATH=${pbs}:$PATH`), 'pbs');
    });
  });
});
