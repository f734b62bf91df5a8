import assert from 'node:assert/strict';
import fc from 'fast-check';
import { mpiCallIn, shortName } from '../../src/profile/names';
import { assertNear, findingOf, functionNamed, lineAt, mpiCall, placeOf } from '../support/figures';
import { summaryFrom } from '../support/tables';
import { sum } from '../support/transcripts';

const MAIN = 'main main.c:5';
const kindsOf = ({ findings }) => findings.map(({ kind }) => kind);
const inMpi = (line, call, leaf = 'progress') =>
  `main main.c:${line} > ${call} /opt/libmpi.so > ${leaf} /opt/libmpi.so`;

describe("the user's code", () => {
  const hotPlace = (stack, options = {}) => placeOf(summaryFrom([[[stack, 1]]], options).lines[0]);

  it('is not a header from elsewhere, wherever the compiler lives', () => {
    for (const header of ['/usr/include/a.h', '/sw/gcc/include/a.h', '/home/me/conda/include/a.h', '/work/solver2/a.h'])
      assert.equal(hotPlace(`${MAIN} > dot ${header}:9`), 'main.c:5');
    assert.equal(hotPlace(`${MAIN} > dot include/a.h:9`), 'a.h:9');
  });

  it("is the program's own tree when the task runs elsewhere, or in the home", () => {
    const stack = 'main /home/me/p/bin/app /home/me/p/src/main.c:5 > f /home/me/p/bin/app /home/me/p/include/f.h:7';
    for (const directory of ['/scratch/run', '/home/me'])
      assert.equal(hotPlace(`${stack} > g /home/me/p/bin/app /home/me/conda/include/g.h:9`, { directory }), 'f.h:7');
  });

  it('leaves out what is vendored, however the setting is typed', () => {
    const stack = `${MAIN} > dot extern/eigen/a.h:9`;
    for (const entry of ['extern', 'extern/eigen/', './extern', '**/extern/**', 'extern\\eigen', '/work/solver/extern'])
      assert.equal(hotPlace(stack, { vendored: [entry] }), 'main.c:5', entry);
    for (const entry of ['', '/', 'ext', 'eigen/extern'])
      assert.equal(hotPlace(stack, { vendored: [entry] }), 'a.h:9', entry);
  });

  it('gets each second on exactly one line, and no total above the whole, whatever recurses', () => {
    const frame = fc.constantFrom('f a.c:1', 'f a.c:2', 'g b.c:3', 'qsort /lib/libc.so.6', 'dot /sw/a.h:4');
    const sample = fc.tuple(
      fc.array(frame, { maxLength: 8 }),
      fc.integer({ min: 1, max: 9 }),
      fc.constantFrom('user', 'kernel'),
    );
    const toRank = (samples) => samples.map(([frames, ...rest]) => [[MAIN, ...frames].join(' > '), ...rest]);
    fc.assert(
      fc.property(fc.array(fc.array(sample, { minLength: 1 }), { minLength: 1, maxLength: 3 }), (ranks) => {
        const { seconds, lines, functions } = summaryFrom(ranks.map(toRank));
        assertNear('the whole', seconds, sum(ranks.flat().map(([, each]) => each)), 1e-9);
        for (const rows of [lines, functions]) {
          assertNear('the rows', sum(rows.map((row) => row.seconds)), seconds, 1e-9);
          assert.ok(rows.every((row) => row.seconds <= row.totalSeconds + 1e-9 && row.totalShare <= 1 + 1e-9));
        }
      }),
      { seed: 15, numRuns: 200 },
    );
  });
});

describe('a name', () => {
  const PROCEDURES = {
    __mesh_MOD_refine: 'mesh::refine',
    mesh_mp_refine_: 'mesh::refine',
    _QMmeshPrefine: 'mesh::refine',
    refine_: 'refine',
    MAIN__: 'main program',
    '__mesh_MOD_refine._omp_fn.1': 'mesh::refine [OpenMP region 2]',
  };
  for (const [symbol, name] of Object.entries(PROCEDURES)) {
    it(`in Fortran is ${name} for ${symbol}`, () => {
      assert.equal(summaryFrom([[[`${symbol} mesh.f90:3`, 1]]]).functions[0].name, name);
    });
  }

  it('of an MPI call is the same from C and from Fortran', () => {
    const callIn = (raw) => mpiCallIn({ raw });
    for (const raw of [
      'MPI_Comm_rank',
      'PMPI_Comm_rank',
      'mpi_comm_rank_',
      'pmpi_comm_rank__',
      'ompi_comm_rank_f',
      'mpi_comm_rank_f08_',
    ])
      assert.equal(callIn(raw), 'MPI_Comm_rank', raw);
    assert.deepEqual(['mpi_helper', 'MPIR_Allreduce', 'ompi_request_wait'].map(callIn), [
      undefined,
      undefined,
      undefined,
    ]);
  });

  it('is shortened by its template arguments, but not its operator', () => {
    assert.deepEqual(['a::b<c<d>, 2>::run<e>', 'operator<<', 'pow@@GLIBC_2.29'].map(shortName), [
      'a::b::run',
      'operator<<',
      'pow',
    ]);
  });
});

describe('time in MPI', () => {
  it('is waiting, except where it moves data or runs a function of the user', () => {
    const rank = [
      [inMpi(8, 'PMPI_Allreduce'), 4],
      [inMpi(8, 'PMPI_Allreduce', 'memcpy'), 2],
      [`${inMpi(8, 'PMPI_Allreduce')} > combine main.c:2`, 1],
    ];
    const summary = summaryFrom([rank, rank]);
    const { seconds, waitingSeconds } = mpiCall(summary, 'MPI_Allreduce at main.c:8');
    assert.deepEqual([seconds, waitingSeconds, lineAt(summary, 'main.c:2').seconds], [12, 8, 2]);
    assert.equal(summaryFrom([rank]).ranks[0].waitingSeconds, 0);
  });
});

describe("an OpenMP worker's time", () => {
  it("goes to the region's callers, in the shares of the first thread's", () => {
    const region = 'solve._omp_fn.0 solve.c:9';
    const from = (line) => `main main.c:${line} > solve solve.c:8 > GOMP_parallel /lib/libgomp.so > ${region}`;
    const worker = `start_thread /lib/libc.so.6 > gomp_thread_start /lib/libgomp.so > ${region}`;
    const summary = summaryFrom([
      [
        [from(1), 1],
        [from(2), 3],
        [worker, 4, 'user', 2],
      ],
    ]);
    assert.deepEqual(
      ['main.c:1', 'main.c:2'].map((place) => lineAt(summary, place).totalSeconds),
      [2, 6],
    );
    assert.equal(functionNamed(summary, 'main').totalShare, 1);
    assert.deepEqual(summary.notes, []);
  });

  it('has no line between regions, and a note says so', () => {
    const idle = 'start_thread /lib/libc.so.6 > gomp_thread_start /lib/libgomp.so > sched_yield /lib/libc.so.6';
    const { ownShare, notes } = summaryFrom([
      [
        [MAIN, 3],
        [idle, 1, 'user', 2],
      ],
    ]);
    assert.equal(ownShare, 0.75);
    assert.match(notes.join(), /^25(\.0)?% of the samples have no line of yours, .* chiefly libgomp\.so\./);
  });
});

describe('a finding', () => {
  const region = (seconds, thread) => [`${MAIN} > main._omp_fn.0 main.c:6`, seconds, 'user', thread];
  const unit = (options) => ({ rows: [['unit', '/work/solver/app', 'main.c', `GNU C17 12.2.0 ${options}`]] });

  /** Each makes a profile in which the fault is plain, and which lasts about `s` seconds. */
  const PROFILES = {
    'rank-imbalance': (s) => [
      [
        [[MAIN, s]],
        [
          [MAIN, s / 4],
          [inMpi(8, 'MPI_Barrier'), (s * 3) / 4],
        ],
      ],
    ],
    'phase-imbalance': (s) => [
      [8, 9].map((line) => [
        [MAIN, s / 2],
        [inMpi(line, 'MPI_Barrier'), s / 2],
      ]),
    ],
    'thread-imbalance': (s) => [[[region(s, 1), region(s / 4, 2)]]],
    'kernel-time': (s) => [
      [
        [
          [MAIN, s / 2],
          [MAIN, s / 2, 'kernel'],
        ],
      ],
    ],
    blocked: (s) => [
      [
        [
          [MAIN, s / 2],
          [MAIN, s / 2, 'blocked'],
        ],
      ],
    ],
    oversubscribed: (s) => [
      [
        [
          [MAIN, s / 2],
          [MAIN, s / 2, 'preempted'],
        ],
      ],
    ],
    'idle-cores': (s) => [[[[MAIN, s]]], { cpus: '0-3,8-11' }],
    'no-optimisation': (s) => [[[[MAIN, s]]], unit('-g -O2 -O0')],
  };
  for (const [kind, profileOf] of Object.entries(PROFILES)) {
    it(`of ${kind} comes alone, and not from a handful of samples`, () => {
      assert.deepEqual(kindsOf(summaryFrom(...profileOf(2))), [kind]);
      assert.deepEqual(kindsOf(summaryFrom(...profileOf(0.02))), []);
    });
  }

  it('gives its figures and its line', () => {
    assert.deepEqual(findingOf(summaryFrom(...PROFILES['rank-imbalance'](2)), 'rank-imbalance'), {
      kind: 'rank-imbalance',
      text: 'Rank 0 is the slowest: it works for 2.000 s, against a mean of 1.250 s. Its largest excess is at main.c:5.',
      file: '/work/solver/main.c',
      line: 5,
    });
  });

  it('of kernel time that no line has much of names the innermost function that has most of it', () => {
    const inKernel = (stack) => [`${MAIN} > step main.c:10 > ${stack}`, 0.1, 'kernel'];
    const spread = [
      'fill main.c:20',
      'fill main.c:21',
      'fill main.c:22 > copy main.c:30',
      'a main.c:40',
      'b main.c:50',
    ];
    const { text, line } = findingOf(summaryFrom([[[MAIN, 2], ...spread.map(inKernel)]]), 'kernel-time');
    assert.match(text, /20\.0% of the CPU time.* 0\.300 s of that is in fill and what it calls\./);
    assert.equal(line, undefined);
  });

  it('of blocked time gives the share that has made it one, where the program was pre-empted too', () => {
    const textOf = (ranks) => findingOf(summaryFrom(ranks), 'blocked').text;
    const [[samples]] = PROFILES.blocked(2);
    assert.match(textOf([samples]), /which is 50\.0% of the wall time: /);
    assert.match(
      textOf([[...samples, [MAIN, 18, 'preempted']]]),
      /which is 5\.0% of the wall time, or 50\.0% without the pre-empted time: /,
    );
  });

  it('is not made of an optimised run whose ranks are even, and wait as long as each other', () => {
    const rank = [
      [MAIN, 5],
      [inMpi(8, 'MPI_Allreduce'), 3],
    ];
    assert.deepEqual(kindsOf(summaryFrom([rank, rank], unit('-g -O0 -O3'))), []);
  });
});
