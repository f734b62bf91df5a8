// Collections under the lab's stand-in for VTune, on this machine. test/lab/cluster/vtune/vtune.mjs lists what it assumes.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { reportedProblem } from '../../src/app/results/problems';
import findVtuneSh from '../../src/webTools/vtune/find.sh';
import { useLocalNodes } from '../support/localNode';
import { until } from '../support/until';

const STANDINS = join(__dirname, '../lab/cluster/vtune');
const VTUNE = `#!/bin/sh\nexec '${process.execPath}' '${STANDINS}/vtune.mjs' "$@"\n`;

/** Like MPI_Init, it goes on when "$1" ranks have started. Then it runs the rest of its line. */
const APP = `#!/bin/bash
touch "started.$1.$$"
until [ "$(ls started."$1".* | wc -l)" -ge "$1" ]; do sleep 0.1; done
eval "\${@:2}"
`;

/** A launcher that sets `variables`, in which $rank counts from 0. */
const launch = (ranks, variables, line = ':') =>
  `for rank in $(seq 0 ${ranks - 1}); do ${variables} {profiler} ./app ${ranks} '${line}' & done; wait`;
const hydra = (ranks, line?) => launch(ranks, `PMI_RANK=$rank PMI_SIZE=${ranks}`, line);

const secondsOfRanks = ({ ranks }) => Object.fromEntries(ranks.map(({ rank, seconds }) => [rank, seconds]));

describe('a collection with VTune', () => {
  const newNode = useLocalNodes('mawk');

  function nodeWithVtune({ ptraceScope = 0, paranoia = 0 } = {}) {
    const node = newNode();
    node.write(join(node.root, 'bin/vtune'), VTUNE);
    node.write(join(node.project, 'app'), APP);
    rmSync(join(node.root, 'bin/readelf'));
    const settings = `*/ptrace_scope) echo ${ptraceScope} ;; */perf_event_paranoid) echo ${paranoia} ;;`;
    node.write(join(node.root, 'bin/cat'), `#!/bin/sh\ncase $1 in ${settings} *) exec /bin/cat "$@" ;; esac\n`);
    return node;
  }
  const collect = (node, task) => node.collect({ tool: 'vtune', ...task });
  const resultsOf = (node) =>
    readdirSync(node.result, { recursive: true })
      .filter((path) => path.endsWith('.vtune'))
      .map(dirname);

  it("gives a node's ranks one hardware collector, and splits them by name", async () => {
    const node = nodeWithVtune();
    const { summary, status } = await collect(node, { analysis: 'hpc-performance', command: hydra(3) });
    assert.deepEqual(secondsOfRanks(summary), { 0: 1.75, 1: 2.75, 2: 3.75 });
    assert.deepEqual([status, summary.failedRanks, resultsOf(node).length], ['0', [], 1]);
    assert.doesNotMatch(node.read('summary.tsv'), /^missing/m);
    assert.deepEqual([...new Set(summary.ranks.map(({ node: name }) => name))], [hostname()]);
  });

  it('splits them by process id where VTune does not know their numbers', async () => {
    const awaitNote = 'until grep -qsx $$ "$RP_OUTPUT/pids"; do sleep 0.1; done';
    const command = launch(2, 'SLURM_PROCID=$rank SLURM_STEP_NUM_TASKS=2', awaitNote);
    const { summary } = await collect(nodeWithVtune(), { analysis: 'memory-access', command });
    assert.deepEqual(secondsOfRanks(summary), { 0: 1.75, 1: 2.75 });
  });

  it('starts a new collection for a second launch, although that has more ranks', async () => {
    const node = nodeWithVtune();
    const { summary } = await collect(node, { analysis: 'memory-access', command: `${hydra(2)}; ${hydra(3)}` });
    assert.deepEqual([secondsOfRanks(summary), resultsOf(node).length], [{ 0: 3.5, 1: 5.5, 2: 3.75 }, 2]);
  });

  for (const [name, task] of Object.entries({
    'with -no-trace-mpi': { toolArgs: '-no-trace-mpi', command: hydra(2) },
    'under torchrun': { command: launch(2, 'SLURM_STEP_NUM_TASKS=2 RANK=$rank LOCAL_RANK=$rank WORLD_SIZE=2') },
  })) {
    it(`keeps a result for each rank ${name}`, async () => {
      const node = nodeWithVtune();
      const { summary } = await collect(node, task);
      assert.deepEqual([Object.keys(secondsOfRanks(summary)), resultsOf(node).length], [['0', '1'], 2]);
    });
  }

  it("keeps the program's exit status, and passes on the knobs and the user's words", async () => {
    const node = nodeWithVtune();
    const task = { knobs: { 'stack-size': 0 }, toolArgs: `-search-dir 'a b'`, command: `./app 1 'exit 3'` };
    assert.equal((await collect(node, task)).status, '3');
    assert.match(
      JSON.parse(node.read('rank-0/result/result.vtune')).args.join('|'),
      /^-collect\|hotspots\|-return-app-exitcode\|-knob\|stack-size=0\|-search-dir\|a b\|-r\|/,
    );
  });

  for (const analysis of ['gpu-hotspots', 'xpu-offload']) {
    it(`shows the kernels of ${analysis}`, async () => {
      const { summary } = await collect(nodeWithVtune(), { analysis, command: hydra(2) });
      assert.deepEqual(
        summary.kernels.map(({ name, nanoseconds, count, occupancy }) => [name, nanoseconds, count, occupancy]),
        [['triad$omp$offloading:29', 1e9, 20, 62.5]],
      );
      assert.deepEqual([summary.missingRanks, summary.functions.length > 0], [[], analysis === 'gpu-hotspots']);
    });
  }

  for (const [mode, commands] of [
    ['', 'stop\n'],
    ['deaf', undefined],
  ]) {
    it(`is stopped, and has time to finalise, when -command stop ${commands ? 'works' : 'fails'}`, async () => {
      const node = nodeWithVtune();
      // It takes until the keepers have looked many more times than a program is given to end.
      const finalise =
        'for n in $(seq 14); do touch tick; until [ "$RP_RUN/finishing" -nt tick ]; do sleep 0.1; done; done';
      const setup = [`export STANDIN_VTUNE=${mode} STANDIN_FINALISE='${finalise}'`];
      const command = hydra(2, 'trap "" TERM; touch running.$PMI_RANK; sleep 600');
      const collecting = collect(node, { setup, analysis: 'hpc-performance', command });
      await until('both ranks', () => [0, 1].every((rank) => existsSync(join(node.project, `running.${rank}`))));
      node.write(join(node.run, 'interrupt'), 'user\n');
      const { status, summary, output } = await collecting;
      assert.deepEqual([status, summary && secondsOfRanks(summary)], ['interrupted', { 0: 1.75, 1: 2.75 }], output);
      assert.equal(node.read(`${resultsOf(node)[0]}/commands`), commands);
    });
  }

  for (const [task, problem] of [
    [{}, 'ptrace-forbidden 1 hotspots allowed'],
    [{ knobs: { 'sampling-mode': 'hw' } }, undefined],
    [{ toolArgs: '-knob sampling-mode=hw' }, undefined],
    [{ analysis: 'threading', toolArgs: '-k=sampling-and-waits=hw' }, undefined],
    [{ knobs: { 'sampling-mode': 'hw' }, toolArgs: '-knob sampling-mode=sw' }, 'ptrace-forbidden 1 hotspots allowed'],
    [{ toolArgs: '-search-dir hw' }, 'ptrace-forbidden 1 hotspots allowed'],
  ]) {
    it(`${problem ? 'refuses' : 'runs'} ${JSON.stringify(task)} where ptrace is limited`, async () => {
      const outcome = await collect(nodeWithVtune({ ptraceScope: 1 }), { ...task, command: 'true' });
      assert.deepEqual([outcome.problem, outcome.summary?.seconds], [problem, problem ? undefined : 1.75]);
    });
  }

  for (const [task, paranoia, opening, button] of [
    [{ analysis: 'hotspots' }, 2, 'Set the knob sampling-mode=hw.', 'editTask'],
    [{ analysis: 'threading', knobs: { 'sampling-mode': 'hw' } }, 2, 'Set the knob sampling-and-waits=hw.', 'editTask'],
    [{ analysis: 'memory-consumption' }, 2, 'Send this', 'copyRequest'],
    [{ analysis: 'hotspots' }, 4, 'Send this', 'copyRequest'],
  ]) {
    it(`advises "${opening}" for ${task.analysis} without ptrace, at a paranoia of ${paranoia}`, async () => {
      const { problem } = await collect(nodeWithVtune({ ptraceScope: 1, paranoia }), { ...task, command: 'true' });
      const { code, remedy, actions } = reportedProblem(problem, { place: 'cn01', tool: 'vtune', output: '' });
      assert.deepEqual([code, remedy.slice(0, opening.length), actions[0].kind], ['ptrace-forbidden', opening, button]);
    });
  }

  describe('behind setvars.sh', () => {
    function nodeWithOneApi() {
      const node = nodeWithVtune();
      const root = join(node.root, 'intel/oneapi');
      rmSync(join(node.root, 'bin/vtune'));
      node.write(`${root}/setvars.sh`, readFileSync(`${STANDINS}/setvars.sh`));
      for (const name of ['vtune', 'vtune-backend']) node.write(`${root}/vtune/latest/bin64/${name}`, VTUNE);
      for (const path of [`${root}/mpi/latest`, node.root]) node.write(`${path}/bin/mpicc`, '');
      return { node, root };
    }
    const SAY_MPI = 'echo "$(type -P mpicc) ${I_MPI_ROOT-none} ${LD_LIBRARY_PATH-none}"';

    it("leaves the program the user's MPI", async () => {
      const { node } = nodeWithOneApi();
      const { summary } = await collect(node, { command: `./app 1 '${SAY_MPI} >seen'` });
      assert.deepEqual([summary.seconds, node.read('../seen')], [1.75, `${node.root}/bin/mpicc none none\n`]);
    });

    it('leaves it to the server too, whose programs inherit its variables', () => {
      const { node, root } = nodeWithOneApi();
      const script = `${findVtuneSh}\necho "$backend"; ${SAY_MPI}`;
      const stdout = execFileSync('bash', ['--norc', '-c', script], { env: node.env, encoding: 'utf8', stdio: 'pipe' });
      assert.equal(stdout, `${root}/vtune/latest/bin64/vtune-backend\n${node.root}/bin/mpicc none none\n`);
    });
  });
});
