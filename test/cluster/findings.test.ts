import assert from 'node:assert/strict';
import { compare, PREEMPTED } from '../../src/profile/compare';
import { workOf } from '../../src/profile/summary';
import { byHand, profileSample, TOOLCHAIN } from '../support/attribution';
import {
  assertBetween,
  assertNear,
  assertNoFinding,
  changeNamed,
  findingOf,
  functionNamed,
  lineAt,
  mpiCall,
  placeOf,
} from '../support/figures';
import { useLab } from '../support/lab';
import { project, summaryOf } from '../support/profiling';
import { newCluster } from '../support/sessions';

const PAGES_PER_ROUND = 16384;

/** io.c adds terms, writes values one by one, touches 64 MiB in each round, and naps for 0.1 s at a time. */
const buildIo = ({ terms = 1, writes = 0, rounds = 0, naps = 0 }) =>
  `gcc -O2 -g -DTERMS=${terms} -DWRITES=${writes} -DROUNDS=${rounds} -DNAPS=${naps} io.c -o app`;

function usageIn(output) {
  const [, user, system] = /user ([\d.]+) system ([\d.]+)/.exec(output).map(Number);
  return { user, system };
}

describe('the wall time', () => {
  useLab();

  it('includes the kernel, on the lines that led there, and sleep', async () => {
    const build = buildIo({ terms: 30e6, writes: 1e6, rounds: 8, naps: 20 });
    const { summary, output } = await profileSample({ build });
    const { user, system } = usageIn(output);
    assertNear('the CPU time', summary.seconds, user + system, 0.1);
    assertBetween("compute's share", functionNamed(summary, 'compute').share, 0.005, 0.15);
    assertBetween("the kernel's share", functionNamed(summary, '[kernel]').share, 0.4, 1);
    const [writing, touching] = [10, 14].map((line) => lineAt(summary, `io.c:${line}`).share);
    assertBetween("the writes' share", writing, 0.1, 0.9);
    assertBetween("the page faults' share", touching, 0.05, 0.9);
    // The faults have only a dozen samples, and what follows the last of those has no line.
    assertBetween('their sum', writing + touching, 0.6, 1);
    assert.match(placeOf(findingOf(summary, 'kernel-time')), /^io\.c:1[04]$/);

    const { wallSeconds, blockedSeconds, activities } = summary.time;
    assertBetween('the time asleep', blockedSeconds, 1.9, wallSeconds - 0.9 * (user + system));
    assertNear(
      'the sum of the activities',
      Object.values<number>(activities).reduce((a, b) => a + b),
      wallSeconds,
      0.01,
    );
    assertBetween('the time unseen', activities.unseen, 0, wallSeconds / 10);
    findingOf(summary, 'blocked');
  });

  it("agrees with getrusage's user and system time, and gives the peak memory", async () => {
    // getrusage splits the time by counting ticks. With 300 of them, a part is off by 4%; with 1,000, by about 2%.
    const { summary, output } = await profileSample({ build: buildIo({ terms: 2e9, writes: 1.5e6, rounds: 75 }) });
    const { user, system } = usageIn(output);
    assertNear('the user time', summary.time.userSeconds, user, 0.1);
    assertNear('the system time', summary.time.systemSeconds, system, 0.1);
    assertBetween('the peak in MiB', summary.ranks[0].peakBytes / 2 ** 20, 62, 80);
    assertNoFinding(summary, 'blocked', 'no-debug-info', 'no-optimisation');
  });
});

describe('a build', () => {
  useLab();

  it('without -g is pointed out, and keeps its functions', async () => {
    const { summary } = await profileSample({ build: 'gcc -O2 calls.c -o app' });
    assert.match(findingOf(summary, 'no-debug-info').text, /-g\b/);
    assert.deepEqual(summary.lines, []);
    assertBetween("sweep's share", functionNamed(summary, 'sweep').share, 0.25, 0.75);
  });

  it('without optimisation is pointed out', async () => {
    const { summary } = await profileSample({ build: 'gcc -O0 -g calls.c -o app' });
    findingOf(summary, 'no-optimisation');
    assertNoFinding(summary, 'no-debug-info', 'kernel-time');
  });
});

describe('MPI', () => {
  useLab();

  const TWO_RANKS = { nodes: 1, tasks: 2 };
  const IMPLEMENTATIONS = {
    MPICH: [TWO_RANKS, 'mpiexec -n 2'],
    'Open MPI': [{ ...TWO_RANKS, ...TOOLCHAIN }, 'mpiexec -n 2 --bind-to none'],
  };
  for (const [name, [settings, launcher]] of Object.entries(IMPLEMENTATIONS)) {
    it(`shows a slow rank, the call that waits for it, and the gain from sharing the work, with ${name}`, async () => {
      const [cwd, build] = [project(), 'mpicc -O2 -g balance.c -o app'];
      const run = async (task) => (await profileSample({ cwd, ...task }, settings)).summary;
      const bad = await run({ build, command: `${launcher} {profiler} ./app bad` });
      const good = await run({ command: `${launcher} {profiler} ./app good` });

      const work = functionNamed(bad, 'work');
      assertBetween("the ratio of the ranks' work", work.max / work.min, 2, 4.5);
      assert.match(findingOf(bad, 'rank-imbalance').text, /rank 1\b/i);
      assertNoFinding(good, 'rank-imbalance');

      const { seconds, waitingSeconds, min, mean, max, slowestRank } = mpiCall(bad, 'MPI_Allreduce at balance.c:11');
      assertBetween('the wait', waitingSeconds, 0.8 * seconds, seconds + 1e-6);
      assert.ok(min < mean && mean < max);
      assert.equal(slowestRank, 0);
      assert.equal(lineAt(bad, 'balance.c:11').spentIn[0].name, 'MPI_Allreduce');

      const changes = compare([bad], [good]);
      const slowest = changeNamed(changes, 'Work on the slowest rank');
      assertBetween("what is left of the slowest rank's work", slowest.after / slowest.before, 0.45, 0.9);
      // On a busy machine even equal ranks wait for each other, so the call's time need not fall.
      assertBetween("the call's time", changeNamed(changes, 'MPI_Allreduce at balance.c:11').before, min + 1e-6);
    });
  }

  it('shows ranks that wait for each other in turn, though their totals are equal', async () => {
    const task = { build: 'mpicc -O2 -g phases.c -o app', command: 'mpiexec -n 2 {profiler} ./app' };
    const { summary } = await profileSample(task, TWO_RANKS);
    assert.match(placeOf(findingOf(summary, 'phase-imbalance')), /^phases\.c:1[02]$/);
    assertNoFinding(summary, 'rank-imbalance');
    const [first, second] = [10, 12].map((line) => mpiCall(summary, `MPI_Barrier at phases.c:${line}`));
    assert.deepEqual([first.slowestRank, second.slowestRank], [1, 0]);
    assertBetween('the share lost', (first.waitingSeconds + second.waitingSeconds) / summary.seconds, 0.25, 0.9);
  });

  it('counts packing as work, so that a gain from doing without it is the largest change', async () => {
    const cwd = project();
    const { summary: slow } = await profileSample({ cwd, build: 'mpicc -O2 -g pack.c -o app', command: './app slow' });
    const { summary: fast } = await profileSample({ cwd, command: './app fast' });
    const pack = mpiCall(slow, 'MPI_Pack at pack.c:15');
    assertBetween("packing's share", pack.seconds / slow.seconds, 0.6, 1);
    assert.equal(pack.waitingSeconds, 0);
    assertBetween('the wait', slow.ranks[0].waitingSeconds, 0, slow.seconds / 20);

    // On a busy machine, the wait for a core may change by more.
    const [{ name, before, after }] = compare([slow], [fast]).filter((row) => row.name !== PREEMPTED);
    assert.deepEqual([name, after], ['MPI_Pack at pack.c:15', 0]);
    assertNear('the time gone', before, pack.seconds, 0.01);
  });
});

describe('threads', () => {
  useLab();

  const build = 'gcc -O2 -g -fopenmp threads.c -o app';
  const profileWith = async (variables) => (await profileSample({ build, before: `export ${variables}` })).summary;

  // An active wait makes the threads' CPU times equal, but not their work.
  for (const policy of ['passive', 'active']) {
    it(`that share a region 1:3 are pointed out, when their wait is ${policy}`, async () => {
      const summary = await profileWith(`OMP_NUM_THREADS=2 OMP_SCHEDULE=static OMP_WAIT_POLICY=${policy}`);
      const [region] = summary.regions;
      assert.deepEqual([region.name, region.threads], ['main [OpenMP region 1]', 2]);
      assert.match(placeOf(region), /^threads\.c:[5-7]$/);
      assertBetween('the busiest against the mean', region.busiestSeconds / region.meanSeconds, 1.3, 1.7);
      assert.equal(placeOf(findingOf(summary, 'thread-imbalance')), placeOf(region));
      const [most, least] = summary.threads.map(workOf);
      assertBetween("the ratio of the threads' work", most / least, 1.8, 5);
      assert.equal(summary.ranks[0].threads, 2);
    });
  }

  it('that share a region evenly on one core are called oversubscribed, but not unbalanced', async () => {
    // Dynamic scheduling gives equal work only to threads that get equal time, as they do on one core.
    const core = "$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)";
    const summary = await profileWith(`OMP_NUM_THREADS=2 OMP_SCHEDULE=dynamic,100 GOMP_CPU_AFFINITY=${core}`);
    const [{ busiestSeconds, meanSeconds }] = summary.regions;
    assertBetween('the busiest against the mean', busiestSeconds / meanSeconds, 1, 1.15);
    assertNoFinding(summary, 'thread-imbalance');
    findingOf(summary, 'oversubscribed');
  });
});

describe('page faults', () => {
  useLab();

  const build = buildIo({ terms: 150e6, rounds: 2 });

  function assertCounted(summary) {
    const { unit, total } = summary.metrics.find(({ name }) => name === 'page-faults');
    assert.equal(unit, 'page faults');
    assertNear('the total', total, 2 * PAGES_PER_ROUND, 0.03);
    assertNear("scratch's count", functionNamed(summary, 'scratch').counts['page-faults'], 2 * PAGES_PER_ROUND, 0.03);
    assertNear("its line's count", lineAt(summary, 'io.c:14').counts['page-faults'], 2 * PAGES_PER_ROUND, 0.03);
  }

  async function recordByHand(options) {
    const cwd = project();
    const usage = usageIn(byHand(cwd, `${build}; perf record -q ${options} ./app`));
    return { ...usage, summary: await summaryOf(newCluster({ host: 'hpc' }), `${cwd}/perf.data`) };
  }

  it('recorded by hand are counted, and are no seconds', async () => {
    const { summary } = await recordByHand('-e page-faults -c 1');
    assertCounted(summary);
    assert.equal(summary.seconds, 0);
  });

  it('recorded beside a clock leave the seconds to the clock', async () => {
    const { summary, user, system } = await recordByHand('-e page-faults/period=16/,cpu-clock:u');
    assertCounted(summary);
    assertBetween('the CPU time', summary.seconds, 0.7 * user, 1.2 * (user + system));
    assertBetween("compute's time", functionNamed(summary, 'compute').seconds, user / 2);
  });

  it("are collected when the tool's arguments ask for each one", async () => {
    const { result, summary } = await profileSample({ build, toolArgs: '-e page-faults:u -c 1' });
    assert.equal(result.state, 'complete');
    assertCounted(summary);
  });
});
