import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { quote } from '../../src/base/shell';
import { problemOf } from '../../src/app/results/problems';
import { assertProblem } from '../support/environment';
import { addFile, linesFrom, scratch, useLab } from '../support/lab';
import { profile, project, projectWithApp, ranksOf } from '../support/profiling';
import { newCluster } from '../support/sessions';

const bash = (...lines) => ['#!/bin/bash', ...lines, ''].join('\n');
const onHpc = (settings = {}) => newCluster({ host: 'hpc', ...settings });

/** Leaves perf only where `module load perf` finds it, until the end of the test. */
function movePerfToModule() {
  const directory = scratch();
  linesFrom('cn01', `cp /usr/bin/perf ${directory}/`);
  addFile('/run/lab/sites/hpc/opt/modulefiles/perf.lua', `prepend_path('PATH', '${directory}')\n`);
  linesFrom('cn01', 'mv /usr/bin/perf /usr/bin/perf.away');
  return () => linesFrom('cn01', 'mv /usr/bin/perf.away /usr/bin/perf');
}

describe('the mark', () => {
  useLab();

  const WRAPPERS = {
    'wrap.sh': bash('exec {profiler} "$@"'),
    'outer.sh': bash('./inner "$@"'),
    inner: bash('exec $REMOTE_PROFILER "$@"'),
  };
  const PLACES = {
    'under --export=NONE': ['sbatch job.sh', bash('#SBATCH -n 2 --export=NONE', 'srun {profiler} ./app')],
    'in a login shell': ['sbatch job.sh', '#!/bin/bash -l\n#SBATCH -n 2\nsrun {profiler} ./app\n'],
    'in tcsh': ['sbatch job.sh', '#!/bin/tcsh\n#SBATCH -n 2\nsrun {profiler} ./app\n'],
    "in a job script's wrapper": ['sbatch job.sh', bash('#SBATCH -n 2', 'srun ./wrap.sh ./app')],
    "in a wrapper's wrapper, behind a variable": [
      'sbatch job.sh',
      bash('#SBATCH -n 2', 'srun $SLURM_SUBMIT_DIR/outer.sh ./app'),
    ],
    "in a command's wrapper": ['srun ./wrap.sh ./app'],
    'as a variable in a command': ['mpiexec -n 2 $REMOTE_PROFILER ./app'],
    'where no search finds it': ['make -sf job.sh', 'all:\n\tsrun $$REMOTE_PROFILER ./app\n'],
  };
  for (const [where, [command, script = '']] of Object.entries(PLACES)) {
    it(`works ${where}`, async () => {
      const cwd = projectWithApp({ ...WRAPPERS, 'job.sh': script });
      const { result, summary } = await profile(onHpc({ tasks: 2 }), { cwd, command });
      assert.deepEqual(
        [problemOf(result, summary, 'hpc'), ranksOf(summary), summary.functions[0].name],
        [undefined, [0, 1], 'hot'],
      );
    });
  }

  it('works from a directory with a space in its name', async () => {
    const cwd = projectWithApp({ 'job.sh': bash('srun $REMOTE_PROFILER ./app', 'srun {profiler} ./app') });
    const { summary } = await profile(onHpc({ stateDirectory: `${cwd}/it's my state` }), {
      cwd,
      command: 'sbatch job.sh',
    });
    assert.equal(summary.functions[0].name, 'hot');
  });

  it('finds the tool after `module purge`, and where the script loads it, and says so if it is nowhere', async () => {
    const job = (line) => bash(line, 'srun {profiler} ./app');
    const cwd = projectWithApp({ 'purge.sh': job('module purge'), 'load.sh': job('module load perf') });
    const putBack = movePerfToModule();
    try {
      for (const [script, setup] of [
        ['purge.sh', ['module load perf']],
        ['load.sh', []],
      ]) {
        const { summary } = await profile(onHpc({ setup }), { cwd, command: `sbatch -w cn01 ${script}` });
        assert.equal(summary.functions[0].name, 'hot');
      }
      await assertProblem(
        profile(onHpc(), { cwd, command: 'sbatch purge.sh' }),
        'tool-not-found',
        /perf was not found/,
      );
    } finally {
      putBack();
    }
  });

  it('numbers the ranks as the nearest launcher does', async () => {
    const torchrun = bash('shift', 'for r in 0 1 2; do RANK=$r LOCAL_RANK=$r WORLD_SIZE=3 "$@" & done', 'wait');
    const cwd = projectWithApp({ torchrun });
    const cluster = onHpc({ tasks: 3 });
    const LAUNCHES = {
      'PMIX_RANK=0 mpiexec -n 3': [1, 2],
      'PMI_RANK=0 RANK=0 LOCAL_RANK=0 srun -n 3': [1, 2],
      'srun -n 1 --mpi=pmi2 ./torchrun --no-python': [1, 2],
    };
    for (const [launch, ranks] of Object.entries(LAUNCHES)) {
      const { summary } = await profile(cluster, { cwd, command: `${launch} {profiler} ./app`, ranks });
      assert.deepEqual([ranksOf(summary), summary.missingRanks], [ranks, []], launch);
    }
    const { summary } = await profile(cluster, { cwd, command: 'RANK=5 {profiler} ./app' });
    assert.deepEqual(ranksOf(summary), [0]);
  });

  it('names the ranks that it has not seen', async () => {
    const command = 'mpiexec -n 1 {profiler} ./app : -n 2 ./app';
    const { summary } = await profile(onHpc({ tasks: 3 }), { cwd: projectWithApp(), command });
    assert.deepEqual([ranksOf(summary), summary.missingRanks], [[0], [1, 2]]);
  });

  it('is missed when a run has sampled only a launcher', async () => {
    const cwd = projectWithApp({ 'run.sh': bash('$MPIRUN ./app') });
    const { result, summary } = await profile(onHpc(), { cwd, before: 'export MPIRUN=srun', command: 'bash run.sh' });
    assert.match(problemOf(result, summary, 'hpc').message, /only the launcher srun/);
  });

  it('profiles many ranks on a node that may lock 64 kB', async () => {
    const cluster = onHpc({ tasks: 4, nodes: 1, setup: ['ulimit -l 64'] });
    const { summary } = await profile(cluster, { cwd: projectWithApp(), command: 'mpiexec -n 12 {profiler} ./app' });
    assert.equal(summary.ranks.length, 12);
  });

  it("shows the tool's own errors", async () => {
    const wrapper = '#!/bin/sh\necho "WARNING: perf not found for kernel 5.15.0-1" >&2\nexit 2\n';
    const cwd = projectWithApp({ perf: wrapper });
    const task = { cwd, command: 'srun {profiler} ./app' };
    await assertProblem(
      profile(onHpc(), { ...task, toolArgs: '-e no-such-event' }),
      'profiler-failed',
      /no-such-event/,
    );
    await assertProblem(profile(onHpc({ setup: [`PATH=${cwd}:$PATH`] }), task), 'tool-not-found', /for kernel 5\.15/);
    const { output } = await profile(onHpc(), { cwd, command: 'true; {profiler} ./gone' });
    assert.match(output, /gone.*No such file/);
  });
});

describe("the user's shell", () => {
  useLab();

  /** Names that scripts like ours have used, and any others. Bash gives a meaning only to upper-case ones. */
  const OURS =
    'output rank ranks result build script program directory command before after status record tool dir name run marker launcher scratch step';
  const variables = fc.dictionary(
    fc.oneof(fc.constantFrom(...OURS.split(' ')), fc.stringMatching(/^[a-z][a-z0-9_]{0,8}$/)),
    fc.string({ unit: fc.constantFrom(...'a 1/*$"\'\\\n;é=') }),
    { minKeys: 4, noNullPrototype: true },
  );
  const options = fc.subarray([
    'errexit',
    'nounset',
    'pipefail',
    'noclobber',
    'noglob',
    'allexport',
    'errtrace',
    'posix',
  ]);
  const lines = fc.record({ variables, options });
  const textOf = ({ variables, options }) =>
    [
      ...options.map((option) => `set -o ${option}`),
      ...Object.entries(variables).map(([name, value]) => `export ${name}=${quote(value)}`),
      ':',
    ].join('\n');

  for (const command of ['bash job.sh', 'sbatch job.sh']) {
    it(`keeps any variables and options of setup, before and the script for the program, with ${command}`, async () => {
      const property = fc.asyncProperty(lines, lines, lines, fc.nat(2), async (setup, before, script, status) => {
        const program = `\${REMOTE_PROFILER-} bash -p -c 'cat /proc/$$/environ >seen; for ((i = 0; i < 9000; i++)); do :; done; exit ${status}'`;
        const cwd = project({ 'setup.sh': textOf(setup), 'job.sh': bash(textOf(script), program) });
        const task = { cwd, before: `${textOf(before)}\nexport SHELLOPTS`, after: 'echo "the end"', command };
        const { result, summary, output } = await profile(onHpc({ setup: [`. ${cwd}/setup.sh`] }), task);

        const entries = readFileSync(`${cwd}/seen`, 'utf8').split('\0');
        const seen = new Map(entries.map((entry) => [entry.split('=')[0], entry.slice(entry.indexOf('=') + 1)]));
        const wanted = { ...setup.variables, ...before.variables, ...script.variables };
        for (const name of new Set([...Object.keys(wanted), ...OURS.split(' ')]))
          assert.equal(seen.get(name), wanted[name], name);
        const seenOptions = seen.get('SHELLOPTS').split(':');
        // A bash that starts in POSIX mode drops the options that it inherits, by hand too.
        const inherited = [...setup.options, ...before.options].includes('posix') ? [] : before.options;
        assert.deepEqual(
          [...inherited, ...script.options].filter((option) => !seenOptions.includes(option)),
          [],
        );
        assert.ok(!seenOptions.includes('privileged'));
        assert.deepEqual([result.exitStatus, summary.seconds > 0, output.includes('the end')], [status, true, true]);
      });
      await fc.assert(property, { seed: 13, numRuns: 8, endOnFailure: true });
    });
  }

  it("keeps the login node's variables too, in batch and interactive jobs", async () => {
    const names = `${OURS} mode idle_limit`.split(' ');
    const loginSetup = [`export ${names.map((name) => `${name}=my-${name}`).join(' ')}`];
    for (const interactive of [false, true]) {
      const { output } = await profile(
        onHpc({ loginSetup, interactive }),
        { command: `printenv ${names.join(' ')}` },
        { ownJob: true },
      );
      assert.deepEqual(
        output.match(/^my-.*/gm),
        names.map((name) => `my-${name}`),
      );
    }
  });

  it('may end itself, and the run still says where', async () => {
    const run = (task, settings = {}) => profile(onHpc(settings), { command: 'true', ...task });
    await assertProblem(run({ build: 'set -e; false; echo built' }), 'build-failed', /building$/);
    await assertProblem(run({ before: 'echo leaving; exit 0' }), 'build-failed', /leaving/);
    await assertProblem(run({}, { setup: ['set -u', 'echo $NO_SUCH'] }), 'setup-failed', /NO_SUCH: unbound/);
  });
});
