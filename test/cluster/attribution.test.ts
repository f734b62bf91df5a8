import assert from 'node:assert/strict';
import { byHand, EIGEN, profileSample, TOOLCHAIN } from '../support/attribution';
import { assertBetween, assertNear, functionNamed, lineAt, placeOf } from '../support/figures';
import { useLab } from '../support/lab';
import { project, summaryOf } from '../support/profiling';
import { newCluster } from '../support/sessions';

const HEADERS = 'g++ -O2 -g headers.cpp -o app';
const TWO_THREADS = 'export OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive';
const notesOf = ({ notes }) => notes.join('\n');

/** Nearly all of headers.cpp's time is in what its line 9 inlines. */
function assertOnHotLine({ cwd, summary }) {
  const [{ file, line, text, share }] = summary.lines;
  assert.deepEqual([file, line], [`${cwd}/headers.cpp`, 9]);
  assert.match(text, /^sum \+= std::inner_product/);
  assertBetween('its share', share, 0.9, 1);
}

describe("the user's own lines", () => {
  useLab();

  // Each spends nearly all of its time in a header or in libm.
  const LANGUAGES = {
    C: ['gcc bigframe.c -lm', 'bigframe.c:4'],
    'C++': ['g++ headers.cpp', 'headers.cpp:9'],
    Fortran: ['gfortran powers.f90', 'powers.f90:8'],
  };
  for (const [language, [compile, place]] of Object.entries(LANGUAGES)) {
    for (const flags of ['-pie -fPIE', '-no-pie -fno-PIE']) {
      it(`get 95% of the samples in ${language}, with ${flags} and a compiler outside /usr`, async () => {
        const { cwd, summary } = await profileSample({ build: `${compile} -O2 -g ${flags} -o app` }, TOOLCHAIN);
        assertBetween('ownShare', summary.ownShare, 0.95, 1);
        assert.equal(placeOf(summary.lines[0]), place);
        assertBetween('its share', summary.lines[0].share, 0.85, 1);
        assert.deepEqual(
          summary.lines.filter(({ file }) => !file.startsWith(`${cwd}/`)),
          [],
        );
      });
    }
  }

  it("get the time of Eigen's templates, inlined or not", async () => {
    const build = `g++ -O3 -g -DNDEBUG -I ${EIGEN} eigen.cpp -o app`;
    const { summary } = await profileSample({ build }, TOOLCHAIN);
    const [product, expression] = [lineAt(summary, 'eigen.cpp:10'), lineAt(summary, 'eigen.cpp:11')];
    assertBetween("the product's share", product.share, 0.4, 0.6);
    assertBetween("the expression's share", expression.share, 0.4, 0.6);
    assertBetween('their sum', product.share + expression.share, 0.9, 1);
    assert.match(product.spentIn[0].name, /^Eigen::/);
    assertBetween('ownShare', summary.ownShare, 0.95, 1);
  });

  it('get the time of BLAS, libm and libc, with what it was spent in', async () => {
    // OpenBLAS's Haswell kernel, which AMD's processors use too, has no unwind table.
    const before = 'export OPENBLAS_NUM_THREADS=1 OPENBLAS_CORETYPE=Haswell';
    const task = { build: 'gcc -O2 -g blas.c -lopenblas -lm -o app', before };
    const { summary } = await profileSample(task, TOOLCHAIN);
    const CALLS = { 'blas.c:16': /^dgemm_$/, 'blas.c:17': /pow/, 'blas.c:18': /mem(cpy|move)|libc/ };
    for (const [place, callee] of Object.entries(CALLS)) {
      const { share, seconds, spentIn } = lineAt(summary, place);
      assertBetween(`the share of ${place}`, share, 0.25, 0.42);
      assert.match(spentIn[0].name, callee);
      assertBetween(`the time in ${spentIn[0].name}`, spentIn[0].seconds, seconds / 2, seconds + 1e-6);
    }
    assertBetween('ownShare', summary.ownShare, 0.95, 1);
    assert.match(notesOf(summary), /OpenBLAS/);
  });

  it('are in the file that gdb names, for a template from a header with DWARF 5', async () => {
    const { cwd, result, summary } = await profileSample({ build: 'g++ -O2 -gdwarf-5 spin.cpp -o app' });
    const samples = `perf script -i ${result.path}/rank-0/perf.data -G --no-demangle -F ip,sym,symoff`;
    const hottest = byHand(cwd, `${samples} | awk '{ print $2 }' | sort | uniq -c | sort -n | tail -n 1`);
    const address = hottest.trim().split(' ')[1];
    const answer = byHand(cwd, `gdb -batch -ex 'info line *((char *) ${address})' app`);
    const [, line, file] = /^Line (\d+) of "(.*?)"/.exec(answer);
    assert.equal(placeOf({ file, line }), 'spin.hpp:3');
    assert.equal(placeOf(summary.lines[0]), placeOf({ file, line }));
    assertBetween('its share', summary.lines[0].share, 0.9, 1);
  });

  it('are found in a recording that the user had compressed', async () => {
    assertOnHotLine(await profileSample({ build: HEADERS, toolArgs: '-z' }));
  });

  for (const prefix of ['.', '/build/solver']) {
    it(`are found in a build whose directory was mapped to ${prefix}`, async () => {
      const build = `g++ -O2 -g -ffile-prefix-map="$PWD"=${prefix} "$PWD"/headers.cpp -o app`;
      assertOnHotLine(await profileSample({ build }));
    });
  }

  it('are found in a separate debug file', async () => {
    const split = 'objcopy --only-keep-debug app app.debug && strip app && objcopy --add-gnu-debuglink=app.debug app';
    const run = await profileSample({ build: `${HEADERS} && ${split}` });
    assertOnHotLine(run);
    assertBetween("main's share", functionNamed(run.summary, 'main').share, 0.9, 1);
  });

  it('keep their text when the source is newer than the binary', async () => {
    const run = await profileSample({ build: `${HEADERS} && touch -d '+5 min' headers.cpp` });
    assertOnHotLine(run);
    assert.match(notesOf(run.summary), /newer/);
  });

  it('keep their old text when the source is saved during the run', async () => {
    const cwd = project({ 'run.sh': `./app && sed -i '1i // One.\\n// Two.' headers.cpp\n` });
    const { summary } = await profileSample({ cwd, build: HEADERS, command: 'sh run.sh' });
    assert.match(byHand(cwd, 'sed -n 11p headers.cpp'), /inner_product/);
    assert.equal(placeOf(summary.lines[0]), 'headers.cpp:9');
    assert.match(summary.lines[0].text, /^sum \+= std::inner_product/);
  });
});

describe('call stacks', () => {
  useLab();

  it('show inlined functions, count a recursion once, and leave own times as perf report has them', async () => {
    const { cwd, result, summary } = await profileSample({ build: 'gcc -O2 -g calls.c -o app' });
    const [smooth, sweep, descend] = ['smooth', 'sweep', 'descend'].map((name) => functionNamed(summary, name));
    assert.deepEqual([smooth.isInlined, sweep.isInlined], [true, false]);
    // Not against its total, which on a busy machine has the kernel's time too.
    assertNear("smooth's self time", smooth.selfSeconds, sweep.seconds, 0.05);
    assertBetween("sweep's self time", sweep.selfSeconds, 0, sweep.totalSeconds / 20);
    assertNear(
      'the total of the line that calls smooth',
      lineAt(summary, 'calls.c:7').totalSeconds,
      smooth.totalSeconds,
      0.05,
    );

    const bottom = lineAt(summary, 'calls.c:10').seconds;
    assertNear("descend's total", descend.totalSeconds, bottom, 0.05);
    assertNear("the recursive call's total", lineAt(summary, 'calls.c:11').totalSeconds, bottom, 0.05);
    assertNear("the first call's total", lineAt(summary, 'calls.c:16').totalSeconds, bottom, 0.05);
    assertBetween("main's total", functionNamed(summary, 'main').totalShare, 0.9, 1);
    assert.doesNotMatch(notesOf(summary), /\bcut\b|frame pointer|newer|rebuilt/);

    const options = '--stdio -q --no-children --no-inline -g none -d app -s sym -F period,sym';
    const report = byHand(cwd, `perf report -i ${result.path}/rank-0/perf.data ${options}`);
    for (const { symbol, seconds } of [sweep, descend]) {
      const [, period] = new RegExp(`(\\d+) +\\[\\.\\] ${symbol}\\b`).exec(report);
      assertNear(symbol, seconds, period / 1e9, 1e-4);
    }
  });

  it('lead out of the C library in programs that wrappers have started', async () => {
    // Each exec leaves perf with an old address of the library, which is the one that it uses in half of all runs.
    const build = 'gcc -O2 -g -DTERMS=1 -DWRITES=200000 -DROUNDS=0 -DNAPS=0 io.c -o app';
    const { summary } = await profileSample({ build, command: 'for n in 1 2 3 4 5 6; do env env ./app; done' });
    const write = summary.functions.find(({ name, seconds }) => /write/.test(name) && seconds > 0);
    const { spentIn } = lineAt(summary, 'io.c:10');
    assertBetween(
      'its time on the line',
      spentIn.find(({ name }) => name === write.name).seconds,
      write.totalSeconds * 0.99,
    );
  });

  const BIG_FRAME = 'gcc -O2 -g -fno-omit-frame-pointer bigframe.c -lm -o app';

  it('reach the caller of libm, and are said to be cut below a large frame', async () => {
    const { summary } = await profileSample({ build: BIG_FRAME });
    assertBetween("kernel's total", functionNamed(summary, 'kernel').totalShare, 0.9, 1);
    assert.match(lineAt(summary, 'bigframe.c:4').spentIn[0].name, /pow/);
    assert.match(notesOf(summary), /\bcut\b/);
  });

  it('by frame pointer are said to skip callers', async () => {
    const { summary } = await profileSample({ build: BIG_FRAME, stacks: 'fp' });
    assert.match(notesOf(summary), /frame pointer/);
  });

  it("lead from OpenMP's workers back to the caller of each region", async () => {
    const build = 'g++ -O2 -g -fopenmp regions.cpp -o app';
    const { summary } = await profileSample({ build, before: TWO_THREADS });
    // The first thread alone would give each of them half as much.
    assertBetween("main's total", functionNamed(summary, 'main').totalShare, 0.9, 1);
    const [coarse, fine] = [12, 13].map((line) => lineAt(summary, `regions.cpp:${line}`).totalShare);
    assertBetween("the first call's total", coarse, 0.15, 0.4);
    assertBetween("the second call's total", fine, 0.55, 0.85);
    for (const region of [1, 2]) {
      assertBetween(`region ${region}`, functionNamed(summary, `solve [OpenMP region ${region}]`).share, 0.3, 0.7);
    }
  });
});

describe('names', () => {
  useLab();

  it('have parameters only where overloads need them', async () => {
    const { summary } = await profileSample({ build: 'g++ -O2 -g overloads.cpp -o app' });
    const [narrow, wide] = ['scale(int)', 'scale(long)'].map((name) => functionNamed(summary, name).seconds);
    assertBetween('the ratio of the overloads', wide / narrow, 2, 8);
    assertBetween("shift's share", functionNamed(summary, 'shift').share, 0.05, 0.35);
  });

  it("of C++'s inlined static functions are their own, and never that of the symbol around them", async () => {
    const { summary } = await profileSample({ build: 'g++ -O2 -g statics.cpp -o app' });
    const inlined = summary.tables.profile.frames.filter(({ isInlined, module }) => isInlined && module.isProgram);
    assert.deepEqual([...new Set(inlined.map(({ symbol }) => symbol.name))].sort(), ['divide', 'sweep']);
  });

  it("are readable for Fortran's modules and their OpenMP regions", async () => {
    const build = 'gfortran -O1 -g -fno-inline -fopenmp powers.f90 -o app';
    const { summary } = await profileSample({ build, before: TWO_THREADS }, TOOLCHAIN);
    assert.equal(functionNamed(summary, 'solver::relax').symbol, '__solver_MOD_relax');
    assertBetween("the region's total", functionNamed(summary, 'solver::relax [OpenMP region 1]').totalShare, 0.85, 1);
  });

  it('and lines are found for a program inside an Apptainer image', async () => {
    const cwd = project();
    byHand(
      cwd,
      `mkdir -p ../image/{opt/app,etc,tmp,var/tmp,proc,sys,dev,home}
      cp --parents -L /bin/sh $(ldd /bin/sh | grep -o '/[^ ]*') ../image
      gcc -O1 -g split.c library.c -o ../image/opt/app/solve`,
    );
    const command = 'srun {profiler} apptainer exec ../image /opt/app/solve with-a-sleep';
    const { summary } = await profileSample({ cwd, command }, TOOLCHAIN);
    const { module, seconds } = functionNamed(summary, 'after_sleep');
    assert.equal(module, 'solve');
    assertBetween('its line', lineAt(summary, 'split.c:13').seconds, seconds * 0.9);
  });
});

describe('a binary that has been rebuilt', () => {
  useLab();

  // The two sources have the same code at the same addresses, under each other's names.
  const build = (source, id) => `cp ${source} app.c && gcc -O2 -g -Wl,--build-id=${id} app.c -o app`;

  function assertUnused(summary) {
    assert.deepEqual(
      new Set(summary.functions.filter(({ module }) => module === 'app').map(({ name }) => name)),
      new Set(['[unknown]']),
    );
    assert.deepEqual(summary.lines, []);
    assert.match(notesOf(summary), /rebuilt/);
  }

  for (const [name, id] of Object.entries({ 'a build id': 'sha1', 'no build id': 'none' })) {
    it(`after a recording by hand is not used, with ${name}`, async () => {
      const [cwd, cluster] = [project(), newCluster({ host: 'hpc' })];
      const record = 'mkdir early late; perf record -q -F 999 -e cpu-clock:u -o early/perf.data ./app';
      byHand(cwd, `${build('hotFirst.c', id)}; ${record}; cp -p early/perf.data late`);
      const early = await summaryOf(cluster, `${cwd}/early/perf.data`);
      assert.deepEqual([early.functions[0].name, placeOf(early.lines[0])], ['hot', 'app.c:3']);

      byHand(cwd, build('coldFirst.c', id));
      assertUnused(await summaryOf(cluster, `${cwd}/late/perf.data`));
    });

    it(`during the run is not used, with ${name}`, async () => {
      const cwd = project({ 'run.sh': `./app && ${build('coldFirst.c', id)}\n` });
      const { summary } = await profileSample({ cwd, build: build('hotFirst.c', id), command: 'sh run.sh' });
      assertUnused(summary);
    });
  }
});
