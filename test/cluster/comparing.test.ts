import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { compareWithBaseline } from '../../src/app/results/comparison';
import { readChanges } from '../../src/app/results/revision';
import { findResult, listResults, pinResult } from '../../src/app/results/store';
import { PREEMPTED } from '../../src/profile/compare';
import { byHand } from '../support/attribution';
import { BUILT_CLI, runCli } from '../support/cli';
import { never } from '../support/environment';
import { assertBetween, changeNamed } from '../support/figures';
import { assertNothingLeft, lastJobNumber, SITES, useLab } from '../support/lab';
import { profile, project } from '../support/profiling';
import { newCluster } from '../support/sessions';

const { hpc } = SITES;
const READING = { signal: never, vendored: [] };
const SPIN = `awk 'BEGIN { for (i = 0; i < 1e6; i++) sum += i }'`;

const collect = (cwd, ...words) => runCli('collect', 'hpc', '--tool', 'perf', '--cwd', cwd, ...words);

async function collected(cwd, ...words) {
  const { status, lines, stderr } = await collect(cwd, ...words);
  assert.deepEqual([status, lines.filter(({ state }) => state === 'done').length], [0, 1], stderr);
  return lines.at(-1).result;
}

async function compared(...words) {
  const { status, lines, stderr } = await runCli('compare', 'hpc', ...words);
  assert.equal(lines.length, 1, stderr);
  return { status, stderr, ...lines[0] };
}

const reportOn = async (path) => (await runCli('report', 'hpc', path)).lines.at(-1);
const textOf = (...words) => execFileSync(BUILT_CLI[0], [BUILT_CLI[1], ...words], { encoding: 'utf8' });

describe('compare', () => {
  useLab();

  it('calls doing without MPI_Pack a gain, and as a check fails only the other way round', async () => {
    const cwd = project();
    // Thrice the work, so that no busy moment of the machine can hide the gain.
    const thrice = ['sh', '-c', './app slow; ./app slow; ./app slow'];
    const slow = await collected(cwd, '--repeat', '3', '--build', 'mpicc -O2 -g pack.c -o app', '--', ...thrice);
    const fast = await collected(cwd, '--', './app', 'fast');
    assert.deepEqual(
      (await reportOn(slow)).runs.map(({ round, state }) => `${round} ${state}`),
      ['1 complete', '2 complete', '3 complete'],
    );

    // One trial against one run, since the scatter of three on a busy machine could hide any change.
    const gain = await compared(`${slow}/trial-2`, fast, '--fail-if-slower', '5');
    assert.deepEqual([gain.status, gain.verdict, gain.isSameBinary], [0, 'faster', true]);
    assertBetween('the change', gain.change, -0.99, -0.2);
    const [{ name, after, line }] = gain.changes.filter((row) => row.name !== PREEMPTED);
    assert.deepEqual([name, after, line], ['MPI_Pack at pack.c:15', 0, undefined]);
    assert.match(
      textOf('compare', 'hpc', `${slow}/trial-2`, fast),
      /^\d+% ± \d+% faster\n[^]*Changes\n(.*\n)? +-\d.* MPI_Pack at pack\.c:15/,
    );

    const loss = await compared(fast, `${slow}/trial-2`, '--fail-if-slower', '5%');
    assert.deepEqual([loss.status, loss.verdict], [1, 'slower']);
    assert.equal((await compared(fast, `${slow}/trial-2`, '--fail-if-slower', '10000')).status, 0);
    assert.equal((await compared(slow, fast)).before.length, 3);
  });

  it('is done by collect, against the last run of the same command', async () => {
    const cwd = project();
    const run = () => collect(cwd, '--', 'sh', '-c', SPIN);
    const first = (await run()).lines.at(-1);
    assert.deepEqual([first.state, first.comparison], ['done', undefined]);
    const { lines, stderr } = await run();
    const { result, comparison } = lines.at(-1);
    const { verdict, change, margin } = await compared(first.result, result);
    assert.deepEqual(comparison, { baseline: first.result, verdict, change, margin });
    // A pipe gets the headings without their bold.
    assert.match(stderr, /^== collecting$/m);
  });

  it('sees work that is shared better, though its sum is the same', async () => {
    const cwd = project();
    byHand(cwd, 'mpicc -O2 -g balance.c -o app');
    const run = (how) =>
      collected(
        cwd,
        '--tasks',
        '2',
        '--nodes',
        '1',
        '--repeat',
        '5',
        '--',
        'mpiexec',
        '-n',
        '2',
        '{profiler}',
        './app',
        how,
      );
    const { measure, changes } = await compared(await run('bad'), await run('good'));
    const [slowest, work] = ['Work on the slowest rank', 'work'].map((name) => changeNamed(changes, name));
    assert.equal(measure, 'wall time');
    assertBetween("the slowest rank's part of the work before", slowest.before / work.before, 0.68, 0.9);
    assertBetween('its part now', slowest.after / work.after, 0.48, 0.65);
    assert.equal(changeNamed(changes, 'MPI_Allreduce at balance.c:11').line, 11);
  });

  it('does not take one profiled rank after two for a gain, unless it is asked to', async () => {
    const cwd = project();
    const run = (...more) => collected(cwd, '--tasks', '2', ...more, '--', `srun -n 2 {profiler} ${SPIN}`);
    const paths = [await run(), await run('--ranks', '0')];
    const { status, verdict, change, differences } = await compared(...paths, '--fail-if-slower', '5');
    assert.deepEqual(
      [status, verdict, change, differences],
      [1, 'incomparable', null, ['2 ranks before, and 1 of 2 ranks now']],
    );
    assert.notEqual((await compared(...paths, '--anyway')).verdict, 'incomparable');
  });
});

describe("a task's baseline", () => {
  useLab();

  function tasks() {
    const cwd = project();
    const cluster = newCluster({ host: 'hpc', resultsDirectory: `${cwd}/results` });
    return {
      cwd,
      cluster,
      run: async (more = {}) => (await profile(cluster, { cwd, command: SPIN, ...more })).result,
      compare: (result) => compareWithBaseline(cluster.loginNode, result, READING),
    };
  }

  it('is the last run that was made alike, or the one that is pinned', async () => {
    const { cluster, run, compare } = tasks();
    const [first, other] = [await run(), await run({ stacks: 'none' })];
    const alone = await compare(other);
    assert.deepEqual(
      [alone.baseline, alone.passedOver.why],
      [undefined, 'the default stacks before, and stacks "none" now'],
    );

    const [second, third] = [await run(), await run()];
    assert.equal((await compare(second)).baseline.result.path, first.path);
    assert.deepEqual(
      (await compare(third)).history.map(({ path }) => path),
      [first.path, second.path, third.path],
    );

    for (const result of [second, first]) await pinResult(cluster.loginNode, result, true, never);
    assert.deepEqual(
      (await listResults(cluster.loginNode, never)).flatMap(({ isPinned, path }) => (isPinned ? path : [])),
      [first.path],
    );
    assert.equal((await compare(third)).baseline.result.path, first.path);
    await pinResult(cluster.loginNode, first, false, never);
    assert.equal((await compare(third)).baseline.result.path, second.path);
  });

  it('never hides the new result, however it is damaged', async () => {
    const { run, compare } = tasks();
    const [first, second] = [await run(), await run()];
    const text = readFileSync(`${first.path}/summary.tsv`, 'utf8');
    for (const damaged of [text.slice(0, 200), text.replace('format\t2', 'format\t9'), 'x']) {
      writeFileSync(`${first.path}/summary.tsv`, damaged);
      const { report, baseline, passedOver } = await compare(second);
      assert.deepEqual([report.summary.seconds > 0, baseline, passedOver.isReadable], [true, undefined, false]);
      assert.match(passedOver.why, /damaged|newer/);
    }
  });

  it('tells what has changed in a checkout on the cluster, and whether the binary has', async () => {
    const { cwd, cluster, run, compare } = tasks();
    const git = 'git -c user.name=test -c user.email=test@localhost';
    byHand(
      cwd,
      `echo 'int main() { for (volatile int i = 0; i < 1e7; i++); }' >tiny.c; git init -q; git add .; ${git} commit -qm first`,
    );
    const task = { build: 'gcc -g -o tiny tiny.c', command: './tiny' };
    byHand(cwd, 'sed -i s/1e7/2e7/ tiny.c');
    const first = await run(task);
    assert.equal((await compare(await run(task))).baseline.outcome.sameBinary, `${cwd}/tiny`);

    const second = await run({
      ...task,
      build: `${git} commit -qam second && sed -i s/2e7/3e7/ tiny.c && ${task.build}`,
    });
    assert.equal((await compare(second)).baseline.outcome.sameBinary, undefined);
    assert.equal(second.commit, byHand(cwd, 'git rev-parse HEAD').trim());
    const text = await readChanges(cluster.loginNode, [first, second], () => false, never);
    assert.deepEqual(
      text.match(/^[-+]int.*?\de7/gm).map((line) => line[0] + line.slice(-3)),
      ['-2e7', '+3e7'],
    );
  });
});

describe('a series', () => {
  useLab();

  it('is a study in one job that is large enough, and names what stops scaling', async () => {
    const [cwd, jobs] = [project(), lastJobNumber(hpc)];
    byHand(cwd, 'mpicc -O2 -g amdahl.c -o app');
    const path = await collected(cwd, '--vary', 'N=1,2', '--', 'sh', '-c', 'srun --mpi=pmi2 -n $N {profiler} ./app');
    assert.equal(lastJobNumber(hpc), jobs + 1);

    const { points, bottlenecks, ranks } = await reportOn(path);
    assert.deepEqual(
      points.map(({ parameters, idealSpeedUp }) => [parameters, idealSpeedUp]),
      [
        [{ N: '1' }, 1],
        [{ N: '2' }, 2],
      ],
    );
    assertBetween('the efficiency', points[1].efficiency, 0.1, 0.95);
    const names = bottlenecks.map(({ name }) => name);
    assert.ok(names.includes('prepare') && names.includes('MPI_Bcast at amdahl.c:10'), names.join());
    assert.deepEqual([ranks.length, (await reportOn(points[0].result)).ranks.length], [2, 1]);
    assert.match(
      textOf('report', 'hpc', path),
      /^Points\n.* s {2}N=1 · speed-up 1\.00 · efficiency 100\.0%\n.*N=2.*\nWhat stops scaling/,
    );
    assert.equal((await runCli('results', 'hpc')).lines.length, 1);
  });

  it('keeps the other points of a study when one fails', async () => {
    const { status, lines } = await collect(project(), '--vary', 'N=1,2,3', '--', `{profiler} ${SPIN}; [ $N != 2 ]`);
    const [{ state, result }, { message }] = lines.slice(-2);
    assert.deepEqual([status, state], [1, 'partial']);
    assert.match(message, /In N=2: the program ended with status 1/);
    assert.deepEqual(
      (await reportOn(result)).points.map(({ wallSeconds }) => wallSeconds > 0),
      [true, false, true],
    );
  });

  it("runs a job script's repeats with no client", async () => {
    const cwd = project({
      'job.sh': `#!/bin/bash\n#SBATCH -o out.txt\necho "round of $1"\nsrun $REMOTE_PROFILER ${SPIN}\n`,
    });
    const { lines } = await collect(cwd, '--repeat', '3', '--detach', '--', 'sbatch', 'job.sh', 'three');
    await assertNothingLeft(hpc);
    const { state, trials } = await findResult(
      await newCluster({ host: 'hpc' }).connect(never),
      lines.at(-1).result,
      never,
    );
    assert.deepEqual(
      [state, trials.length, readFileSync(`${cwd}/out.txt`, 'utf8')],
      ['complete', 3, 'round of three\n'.repeat(3)],
    );
  });

  it('leaves nothing where its program is not found, and refuses to vary what is submitted only once', async () => {
    const cwd = project({ 'job.sh': '#!/bin/sh\n' });
    const codeOf = async (...words) => (await collect(cwd, '--vary', 'N=1,2', '--', ...words)).lines.at(-1).code;
    assert.deepEqual(
      [await codeOf('./absent'), await codeOf('sbatch -n $N job.sh')],
      ['program-not-found', 'job-script-unfit'],
    );
    assert.deepEqual((await runCli('results', 'hpc')).lines, []);
  });
});
