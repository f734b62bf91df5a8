import assert from 'node:assert/strict';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { reserve } from '../../src/clusters/allocations/reserve';
import { liveAllocations } from '../../src/clusters/jobs/snapshot';
import { awaitNode } from '../../src/app/jobs/awaitStart';
import { problemOf } from '../../src/app/results/problems';
import { findResult } from '../../src/app/results/store';
import { runCli, startCli } from '../support/cli';
import { assertProblem, never } from '../support/environment';
import { afterTest, assertNothingLeft, homeOf, linesFrom, on, queueOf, scratch, SITES, useLab } from '../support/lab';
import { profile, project, projectWithApp, ranksOf, startProfile, summaryOf } from '../support/profiling';
import { newCluster } from '../support/sessions';
import { until } from '../support/until';

const { hpc } = SITES;
const onHpc = (settings = {}) => newCluster({ host: 'hpc', ...settings });
const printed = (run, text) => until(`"${text}" to be printed`, () => run.output.includes(text));
/** Runs until the test makes this file. */
const gated = (name) => `echo began; until [ -e ${name} ]; do sleep 0.1; done; ./app`;
const open = (cwd, name) => linesFrom(hpc.login, `touch ${cwd}/${name}`);

/** A running job, as the sidebar has it. */
async function hold(cluster, request = {}) {
  await cluster.connect(never);
  const allocation = await reserve(cluster.loginNode, never, { ...cluster.config.request, ...request });
  await awaitNode(allocation, () => undefined, never);
  return liveAllocations(await cluster.loginNode.poller.snapshot(never)).find(({ job }) => job === allocation.job);
}

describe("a collection's job", () => {
  useLab();

  it('lets collections take turns, and ends with the last of them', async () => {
    const cwd = projectWithApp();
    const first = startProfile(onHpc(), { cwd, command: gated('one') }, { keepsJob: false });
    await printed(first, 'began');
    const second = startProfile(onHpc(), { cwd, command: gated('two') }, { keepsJob: false });
    await printed(second, 'waiting for another collection');
    assert.doesNotMatch(second.output, /began/);

    open(cwd, 'one');
    const { result } = await first.done;
    await printed(second, 'began');
    open(cwd, 'two');
    assert.equal((await second.done).result.record.job, result.record.job);
    await assertNothingLeft(hpc);
  });

  it('is a new one if the held one ends just as the collection is sent to it', async () => {
    const cluster = onHpc();
    const held = await hold(cluster);
    // The client still has the snapshot in which it runs.
    on(hpc.login, `printf 'finished\\nEND\\n' >.remote-profiler/allocations/${held.directory}/ended`, hpc.user);
    const { result, output } = await profile(
      cluster,
      { cwd: projectWithApp(), command: './app' },
      { placement: { allocation: held } },
    );
    assert.match(output, /is not used, as it (is ending|has ended)/);
    assert.deepEqual([result.state, result.record.job === held.job], ['complete', false]);
  });

  it('has its node named, even if it is over before the client has seen it run', async () => {
    const nodes = [];
    const progress = {
      onOutput() {},
      onStep: (_step, allocation) => nodes.push(allocation?.node),
      // This blocks the client, so its first look comes after the job has ended.
      onScheduled: () => linesFrom(hpc.login, 'while squeue -h | grep -q .; do sleep 0.1; done'),
    };
    const run = profile(onHpc(), { tool: 'py-spy', command: 'true' }, { keepsJob: false, progress });
    await assertProblem(run, 'tool-not-found', /^py-spy was not found on cn0\d\.$/);
    assert.match(nodes.at(-1), /^cn0\d$/);
  });

  const MISFITS = {
    'room for 1 task, and not 3': [{}, 'srun -n 3 {profiler} ./app'],
    'only .* left': [{ walltimeSeconds: 60 }, './app'],
  };
  for (const [why, [request, command]] of Object.entries(MISFITS)) {
    it(`is a new one if the held one has ${why}`, async () => {
      const cluster = onHpc();
      const held = await hold(cluster, request);
      const { result, output } = await profile(
        cluster,
        { cwd: projectWithApp(), command },
        { placement: { allocation: held } },
      );
      assert.match(output, new RegExp(`Job ${held.job} is not used, as it has ${why}`));
      assert.deepEqual([result.state, queueOf(hpc).sort()], ['complete', [held.job, result.record.job].sort()]);
    });
  }
});

describe('Ctrl+C', () => {
  useLab();
  const DEAF = `trap '' TERM INT; echo began; while :; do :; done`;

  for (const step of ['build', 'before']) {
    it(`stops a ${step} that ignores signals, and frees the node`, async () => {
      const run = startProfile(onHpc(), { command: 'true', [step]: DEAF }, { keepsJob: false });
      await printed(run, 'began');
      run.stop();
      await assertProblem(run.done, 'cancelled', /./);
      await assertNothingLeft(hpc);
    });
  }

  it('stops `after`, and the result is whole', async () => {
    const run = startProfile(onHpc(), { cwd: projectWithApp(), command: './app', after: DEAF });
    await printed(run, 'began');
    run.stop();
    assert.equal((await run.done).result.state, 'complete');
  });

  it('stops a program that ignores signals, and the rest of its line, and still runs `after`', async () => {
    const command = `{profiler} bash -c "for ((i = 0; i < 9000; i++)); do :; done; ${DEAF}"; sleep 600`;
    const run = startProfile(onHpc(), { command, after: 'echo tidied' });
    await printed(run, 'began');
    run.stop();
    const { result, summary, output } = await run.done;
    assert.deepEqual([result.reason, summary.seconds > 0, output.includes('tidied')], ['it was stopped', true, true]);
  });

  it('is not what a hang-up means under nohup', async () => {
    const cwd = projectWithApp();
    const cli = startCli(['collect', 'hpc', '--tool', 'perf', '--cwd', cwd, '--', 'sh', '-c', gated('go')]);
    await cli.state('collecting');
    cli.child.kill('SIGHUP');
    open(cwd, 'go');
    assert.equal((await cli.exit).lines.at(-1).state, 'done');
  });
});

describe('the ranks of an MPI program', () => {
  useLab();
  const start = (command) =>
    startProfile(onHpc({ tasks: 4 }), { cwd: project(), build: 'mpicc -g -o app ranks.c', command });

  it('are all kept when it is stopped', async () => {
    const run = start('mpiexec -n 4 {profiler} ./app');
    await until('the ranks to work', () => run.output.match(/has worked/g)?.length === 4);
    run.stop();
    const { summary } = await run.done;
    assert.deepEqual([ranksOf(summary), summary.missingRanks, summary.cutRanks], [[0, 1, 2, 3], [], []]);
  });

  it('are all kept when one of them crashes, and that one is named', async () => {
    const { result, summary } = await start('mpiexec -n 4 {profiler} ./app 2').done;
    assert.deepEqual([ranksOf(summary), summary.cutRanks], [[0, 1, 2, 3], []]);
    assert.match(problemOf(result, summary, 'hpc').message, /Rank 2 ended with status 139 \(SIGSEGV\)\./);
  });

  it('are kept in part, or named, when their tools are killed', async () => {
    const run = startProfile(onHpc({ tasks: 2, nodes: 1 }), {
      cwd: projectWithApp({
        'rank.sh': '#!/bin/sh\n[ $SLURM_PROCID = 0 ] && exec ./app forever; echo idle; sleep 600\n',
      }),
      command: 'srun {profiler} ./rank.sh',
    });
    await printed(run, 'idle');
    const data = `${run.path.replace(`/home/${hpc.user}`, homeOf(hpc))}/rank-0/perf.data`;
    await until('samples to be written', () => existsSync(data) && statSync(data).size > 30_000);
    linesFrom(hpc.login, `pkill -KILL -u ${hpc.user} -x perf`);
    run.stop();
    const { result, summary } = await run.done;
    assert.deepEqual([summary.functions[0].name, summary.cutRanks, summary.missingRanks], ['hot', [0], [1]]);
    assert.match(
      problemOf(result, summary, 'hpc').message,
      /No samples were kept of rank 1\. The last samples of rank 0/,
    );
  });
});

describe('the reason for an end', () => {
  useLab();

  const ENDS = {
    'it was cancelled': (job) => linesFrom(hpc.login, `scancel ${job}`),
    'its node failed': (job) => {
      const [node] = linesFrom(hpc.login, `squeue -h -j ${job} -o %N`);
      afterTest(() => on(hpc.login, `scontrol update node=${node} state=resume`));
      linesFrom(hpc.login, `scontrol update node=${node} state=down reason=test`);
    },
  };
  for (const [reason, end] of Object.entries(ENDS)) {
    it(`is that ${reason}, and stays with the result`, async () => {
      const cluster = onHpc();
      const run = startProfile(cluster, { cwd: projectWithApp(), command: './app forever' });
      await printed(run, 'worked');
      end(queueOf(hpc)[0]);
      const { result } = await run.done;
      assert.equal(result.reason, `its job has ended, as ${reason}`);
      assert.match(
        readFileSync(`${result.path.replace(`/home/${hpc.user}`, homeOf(hpc))}/reason`, 'utf8'),
        new RegExp(reason),
      );
    });
  }

  it('is the walltime, which is asked for again first', async () => {
    const cwd = projectWithApp();
    const runs = ['cn01', 'cn02'].map((node) =>
      startProfile(onHpc({ walltime: '1m', schedulerArgs: `-w ${node}` }), { cwd, command: `./app; ${gated('go')}` }),
    );
    for (const run of runs) await printed(run, 'began');
    const [longer] = linesFrom(hpc.login, 'squeue -h -w cn01 -o %i');
    linesFrom(hpc.login, `scontrol update job=${longer} timelimit=30`);
    assert.equal((await runs[1].done).result.reason, 'its job reached its walltime');
    await until(
      'the shorter job to be well into its margin',
      () => Number(on(hpc.login, `squeue -h -j ${longer} -o %M`).stdout.split(':')[1]) > 42,
      60,
    );
    open(cwd, 'go');
    assert.equal((await runs[0].done).result.state, 'complete');
  });

  it('is a full disk', async () => {
    const disk = scratch();
    afterTest(() => on(hpc.login, `umount -l ${disk}`));
    linesFrom(hpc.login, `mount -t tmpfs -o size=60m,mode=1777 tmpfs ${disk}`);
    const cluster = onHpc({ scheduler: 'none', resultsDirectory: disk });
    const run = startProfile(cluster, {
      cwd: projectWithApp(),
      command: `./app; cat /dev/zero >${disk}/big; ./app forever`,
    });
    await run.done.catch(() => undefined);
    const result = await findResult(cluster.loginNode, run.path, never);
    assert.deepEqual([result.state, result.reason], ['partial', 'the disk that holds it is full, or over its quota']);
    await runCli('release', 'hpc', '--scheduler', 'none');
  });

  it("is a signal's name, and the line before the crash is in the log", async () => {
    const { result, output } = await profile(onHpc(), {
      cwd: projectWithApp(),
      command: 'srun {profiler} ./app crash',
    });
    assert.equal(result.reason, 'the program ended with status 139 (SIGSEGV)');
    assert.match(output, /^worked$/m);
  });
});

describe('a result', () => {
  useLab();
  const listed = async () => (await runCli('results', 'hpc')).lines.map(({ path, state, code }) => [path, state, code]);

  it('is listed by one path while it waits, while it runs and when its build has failed', async () => {
    const cwd = projectWithApp();
    const options = ['--results-directory', '~//remote-profiler-results/', '--scheduler-args=--hold', '--cwd', cwd];
    const build = `${gated('go')}; gcc nothing.c`;
    const { job, result } = (
      await runCli('collect', 'hpc', '--tool', 'perf', '--detach', ...options, '--build', build, '--', './app')
    ).lines.at(-1);
    assert.match(result, /^\/home\/u200\/remote-profiler-results\/[^/]+$/);
    assert.deepEqual(await listed(), [[result, 'queued', undefined]]);
    linesFrom(hpc.login, `scontrol release ${job}`);
    await until('it to run', async () => (await listed())[0][1] === 'running');
    open(cwd, 'go');
    await assertNothingLeft(hpc);

    assert.deepEqual(await listed(), [[result, 'failed', 'build-failed']]);
    const { status, lines } = await runCli('report', 'hpc', result);
    assert.deepEqual([status, lines[0].code], [1, 'build-failed']);
    assert.match(lines[0].message, /nothing\.c: No such file/);
  });

  it('has the only copy of a large output, of which the terminal skips most', async () => {
    const { result, output } = await profile(onHpc(), { command: 'head -c 200M /dev/zero; echo; echo last' });
    assert.match(output, /== skipped [\d.]+ MB of output/);
    assert.ok(output.includes('\nlast\n') && output.length < 50e6);
    assert.ok(Number(linesFrom(hpc.login, `stat -c %s ${result.path}/output.log`)) > 200 * 2 ** 20);
    assert.ok(parseInt(linesFrom(hpc.login, `du -sm /home/${hpc.user}/.remote-profiler`)) < 5);
  });

  it('can be summarised again after the tool has failed to read it, and needs no TMPDIR', async () => {
    const perf = `#!/bin/sh\n[ $1 != script ] || [ -e \${0%/*}/mended ] || { echo 'incompatible file format' >&2; exit 1; }\nexec /usr/bin/perf "$@"\n`;
    const cwd = projectWithApp({ perf });
    const cluster = onHpc({ setup: [`export PATH=${cwd}:$PATH TMPDIR=/no/such/place`] });
    const run = startProfile(cluster, { cwd, command: './app' });
    await assertProblem(run.done, 'extraction-failed', /incompatible file format/);
    open(cwd, 'mended');
    assert.equal((await summaryOf(cluster, run.path)).functions[0].name, 'hot');
    assert.equal((await findResult(cluster.loginNode, run.path, never)).state, 'complete');
  });
});
