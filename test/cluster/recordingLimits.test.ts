import assert from 'node:assert/strict';
import { statSync, truncateSync, writeFileSync } from 'node:fs';
import { readSummary } from '../../src/app/results/contents';
import { byHand, profileSample } from '../support/attribution';
import { never } from '../support/environment';
import { assertBetween, assertNear, functionNamed, lineAt } from '../support/figures';
import { useLab } from '../support/lab';
import { profile, project, summaryOf } from '../support/profiling';
import { newCluster } from '../support/sessions';

describe("a long run's recording", () => {
  useLab();

  it('goes on at a lower rate once it has its size, and keeps the time of both parts', async () => {
    const cwd = project({ 'run.sh': './app "$RP_OUTPUT/perf.data.1"\n' });
    const task = { cwd, build: 'gcc -O2 -g noisy.c -o app', command: 'sh run.sh' };
    const { result, summary, output } = await profileSample(task, { resultsDirectory: cwd });
    const sizeOf = (name) => statSync(`${result.path}/rank-0/${name}`).size / 2 ** 20;
    assertBetween('the first part in MiB', sizeOf('perf.data'), 16, 24);
    assertBetween('the second', sizeOf('perf.data.1'), 0.5, 4);
    assert.match(summary.notes.join('\n'), /rate was lowered during the run, to 125 Hz/);
    assertNear('the CPU time', summary.seconds, Number(/cpu ([\d.]+)/.exec(output)[1]), 0.15);
    assertBetween('the time after the change', lineAt(summary, 'noisy.c:11').totalSeconds, 1.2, 2.5);
  });

  it("goes on after a USR1 to all of the step's processes, such as warns of the walltime", async () => {
    const warned =
      'trap "touch warned" USR1; scancel -s USR1 $SLURM_JOB_ID.$SLURM_STEP_ID; until [ -e warned ]; do :; done';
    const cwd = project({ 'run.sh': `${warned}; TIMEFORMAT='user %U'; time ./app\n` });
    const task = { cwd, build: 'gcc -O2 -g calls.c -o app', command: 'srun -n 1 {profiler} bash run.sh' };
    const { summary, output } = await profileSample(task);
    assertNear(
      "main's total",
      functionNamed(summary, 'main').totalSeconds,
      Number(/user ([\d.]+)/.exec(output)[1]),
      0.3,
    );
  });
});

describe('a stack that does not compress', () => {
  useLab();

  it('is read, with all of its samples, from a recording that perf itself gives up on', async () => {
    const cwd = project();
    const record = 'perf record -q -N -m 512 -F 499 -e cpu-clock:u --call-graph dwarf --user-callchains -z';
    const output = byHand(
      cwd,
      `gcc -O2 -g noisy.c -o app; ${record} env ./app app; perf script 2>&1 </dev/null || true`,
    );
    assert.match(output, /Couldn't decompress/);
    const summary = await summaryOf(newCluster({ host: 'hpc' }), `${cwd}/perf.data`);
    assertNear("its line's total", lineAt(summary, 'noisy.c:11').totalSeconds, 2, 0.15);
  });
});

describe('a perf that lacks a feature', () => {
  useLab();

  /** The real perf, behind a script that refuses one option. */
  function profileWithout(option) {
    const cwd = project();
    const refusal = `case " $* " in " record"*" ${option} "*) echo "unknown option" >&2; exit 129 ;; esac`;
    const real = byHand(cwd, 'command -v perf').trim();
    writeFileSync(`${cwd}/perf`, `#!/bin/sh\n${refusal}\nexec ${real} "$@"\n`, { mode: 0o755 });
    return profileSample({ cwd, build: 'gcc -O2 -g calls.c -o app', before: `PATH=${cwd}:$PATH` });
  }

  const LOSSES = {
    '-z': [/cannot compress/, true],
    '--call-graph': [/could not record call stacks/, false],
    '--switch-events': [/Context switches were not recorded/, true],
    '--buildid-mmap': [/^$/, true],
  };
  for (const [option, [note, hasStacks]] of Object.entries(LOSSES)) {
    it(`records without ${option}, and says what is lost`, async () => {
      const { summary } = await profileWithout(option);
      assert.match(summary.notes.join('\n'), note);
      assert.equal(summary.hasStacks, hasStacks);
      assertBetween("sweep's share", functionNamed(summary, 'sweep').share, 0.15, 0.85);
      assertBetween("its line's share", lineAt(summary, 'calls.c:10').share, 0.15, 0.85);
    });
  }
});

describe('a summary', () => {
  useLab();

  it('in a newer format, or of over 100 MB, is refused with the reason', async () => {
    const cwd = project();
    const cluster = newCluster({ host: 'hpc', resultsDirectory: cwd });
    const { result } = await profile(cluster, { cwd, build: 'gcc -O2 -g calls.c -o app', command: './app' });
    const refusal = (message) =>
      assert.rejects(readSummary(cluster.loginNode, result, never), { code: 'result-unreadable', message });

    writeFileSync(`${result.path}/summary.tsv`, 'format\t3\nEND\n');
    await refusal(/format 3, from a newer Remote Profiler/);
    truncateSync(`${result.path}/summary.tsv`, 5e9);
    await refusal(/has 5000 MB, and the limit is 100 MB/);
  });
});
