import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { listResults } from '../../src/app/results/store';
import { findingOf } from '../support/figures';
import { never } from '../support/environment';
import { homeOf, on, SITES, useLab } from '../support/lab';
import { profile, project, summaryOf } from '../support/profiling';
import { newCluster } from '../support/sessions';
import { exportedStacks } from '../support/view';

const { hpc } = SITES;
const LIBRARY = 'gcc -g -O1 -shared -fPIC -o libwork.so library.c';
const buildSplit = (flags) => `${LIBRARY} && gcc -g -O1 ${flags} -o app split.c -L. -lwork -Wl,-rpath,'$ORIGIN'`;
const onLaptop = (path) => path.replace(`/home/${hpc.user}`, homeOf(hpc));

/** perf's own seconds for each value of `key`, in these binaries. */
function perfReport(result, key) {
  const report = `perf report -i ${result.path}/rank-0/perf.data --stdio -q --no-children -g none -d app,libwork.so`;
  const { stdout } = on('cn01', `${report} -s ${key} -F period,${key} --full-source-path`, hpc.user);
  const rows = [...stdout.matchAll(/^ *(\d+) +(?:\[\.\] )?(.*?) *$/gm)];
  return new Map(rows.map(([, period, name]) => [name, period / 1e9]));
}

function assertAgrees(ours: Map<string, number>, theirs: Map<string, number>, names: string[]) {
  for (const name of names) {
    assert.ok(theirs.get(name) > 0.01, `perf has no ${name} among ${[...theirs.keys()]}`);
    assert.ok(Math.abs(ours.get(name) - theirs.get(name)) < 1e-5, `${name}: ${ours.get(name)}, ${theirs.get(name)}`);
  }
}

describe('real perf, as an ordinary user', () => {
  useLab();

  const inC = [
    ['before_sleep', 'after_sleep', 'in_library'],
    ['split.c:7', 'split.c:13', 'library.c:3'],
  ];
  const PROGRAMS = {
    'C with a shared library, as a PIE': [buildSplit('-pie -fPIE'), ...inC],
    'C with a shared library, at a fixed address': [buildSplit('-no-pie -fno-PIE'), ...inC],
    'C++': [
      'g++ -g -O1 -o app templates.cpp',
      ['solver::relax<double, 3>', 'solver::relax<float, 2>'],
      ['templates.cpp:4'],
    ],
    Fortran: ['gfortran -g -O1 -fno-inline -no-pie -o app modules.f90', ['__solver_MOD_relax'], ['modules.f90:7']],
  };
  for (const [name, [build, functions, lines]] of Object.entries(PROGRAMS)) {
    it(`agrees with perf report on ${name}`, async () => {
      const cwd = project();
      const { result, summary } = await profile(newCluster({ host: 'hpc' }), { cwd, build, command: './app' });
      const byFunction = new Map(
        summary.functions.flatMap(({ name, symbol, seconds }) => [name, symbol].map((key) => [key, seconds])),
      );
      assertAgrees(byFunction, perfReport(result, 'sym'), functions);
      assertAgrees(
        new Map(
          summary.lines.map(({ file, line, seconds, kernelSeconds }) => [`${file}:${line}`, seconds - kernelSeconds]),
        ),
        perfReport(result, 'srcline'),
        lines.map((line) => `${cwd}/${line}`),
      );
    });
  }

  for (const stacks of ['fp', 'dwarf']) {
    it(`charges a sleep to nobody, with ${stacks} stacks`, async () => {
      const cluster = newCluster({ host: 'hpc' });
      const task = { cwd: project(), build: buildSplit('-fno-omit-frame-pointer'), command: './app sleep', stacks };
      const { result, summary } = await profile(cluster, task);
      assert.ok(result.wallSeconds > summary.seconds + 1.9);

      const exported = exportedStacks(summary);
      const inGraph = new Map();
      for (const [seconds, names] of exported) inGraph.set(names.at(-1), (inGraph.get(names.at(-1)) ?? 0) + seconds);
      assertAgrees(inGraph, perfReport(result, 'sym'), inC[0]);
      assert.ok(exported.some(([, names]) => names.length > 1));
    });
  }

  it('profiles the chosen ranks of an MPI program apart, over two nodes', async () => {
    const { result, summary, output } = await profile(newCluster({ host: 'hpc', nodes: 2, tasks: 4 }), {
      cwd: project(),
      build: 'mpicc -g -O1 -o app stencil.c',
      before: 'srun hostname',
      command: 'mpiexec -n 4 {profiler} ./app',
      ranks: [0, 3],
    });
    assert.deepEqual(new Set(output.match(/^cn0\d/gm)), new Set(['cn01', 'cn02']));
    assert.equal(output.match(/of 4 is done/g).length, 4);
    assert.deepEqual(
      readdirSync(onLaptop(result.path)).filter((name) => name.startsWith('rank')),
      ['rank-0', 'rank-3'],
    );
    assert.match(findingOf(summary, 'rank-imbalance').text, /^Rank 3 is the slowest/);
    const { min, mean, max, slowestRank } = summary.functions.find(({ name }) => name === 'weigh');
    assert.ok(min < mean && mean < max);
    assert.equal(slowestRank, 3);
    assert.ok(summary.ranks[1].waitingSeconds > 0);
  });

  it('keeps spaces, quotes and other scripts in paths and arguments', async () => {
    const name = `it's "näive" $HOME (計算)`;
    const cwd = project({}, { name });
    const cluster = newCluster({ host: 'hpc', resultsDirectory: `${cwd}/r 'é'` });
    const { result, summary, output } = await profile(cluster, {
      cwd,
      build: `${LIBRARY} && gcc -g -O1 -o 'my äpp' split.c library.c`,
      command: `{profiler} './my äpp' && printf '<%s>' "a 'b'" '$c' 日本`,
    });
    assert.match(output, /<a 'b'><\$c><日本>/);
    assert.ok(result.path.startsWith(`${cwd}/r 'é'/`));
    assert.deepEqual(
      [summary.functions[0].name, summary.functions[0].module, summary.lines[0].file, summary.lines[0].text],
      ['after_sleep', 'my äpp', `${cwd}/split.c`, 'for (long i = 0; i < count; i++) x = 2 / x;'],
    );
    assert.ok(readFileSync(`${result.path}/summary.tsv`).length < 10_000);
  });

  it('summarises what was recorded by hand in a job, and names no lines of a binary that has been rebuilt', async () => {
    const cwd = project();
    const record = (name) => `mkdir ${name} && perf record -q -e cpu-clock:u -o ${name}/perf.data ./${name}-app`;
    const build = (name, level) => `gcc -g -O${level} -o ${name}-app split.c library.c`;
    const steps = [build('kept', 1), record('kept'), build('stale', 1), record('stale'), build('stale', 0)];
    assert.equal(on('cn01', `cd ${cwd} && ${steps.join(' && ')}`, hpc.user).status, 0);

    const cluster = newCluster({ host: 'hpc', resultsDirectory: cwd });
    await cluster.connect(never);
    const linesOf = {};
    for (const found of await listResults(cluster.loginNode, never)) {
      assert.deepEqual([found.tool, found.state, found.hasSummary], ['perf', 'complete', false]);
      const { lines } = await summaryOf(cluster, found.path);
      linesOf[found.path.split('/').at(-2)] = lines.find(({ file }) => file.endsWith('split.c'))?.line;
    }
    assert.deepEqual(linesOf, { kept: 13, stale: undefined });
  });
});
