import assert from 'node:assert/strict';
import { joinCommand } from '../../src/app/profiling/command';
import { describeTime, labellerFor } from '../../src/app/results/describe';
import { problemOf, reasonOf } from '../../src/app/results/problems';
import { candidatesFor } from '../../src/profile/baseline';
import { compare } from '../../src/profile/compare';
import { parseResults } from '../../src/profile/listing';
import { parseSummary, whyUnreadable } from '../../src/profile/read';
import { describeRankTrouble } from '../../src/profile/summary';
import { shapeOf } from '../../src/profilers/collection/command';
import { locateSummaries } from '../../src/supervisor/resultFiles';

const textOf = (rows) => `format\t1\n${rows.map((row) => `${row.join('\t')}\n`).join('')}END\n`;
const summaryOf = (seconds: Record<string, number>) =>
  parseSummary(
    textOf([
      ['rank', 0, Object.values(seconds).reduce((a, b) => a + b), 0, 1],
      ...Object.entries(seconds).map(([name, time]) => ['function', time, time, time, 0, 0, 'app', name]),
    ]),
  );

describe('a summary', () => {
  it('is refused when it is cut short or newer', () => {
    const text = textOf([['rank', 0, 1, 0, 1]]);
    assert.equal(parseSummary(text).seconds, 1);
    assert.equal(parseSummary(text.slice(0, -2)), undefined);
    assert.equal(whyUnreadable(text.slice(0, -2)), 'its summary is damaged');
    assert.equal(parseSummary(text.replace('1', '3')), undefined);
    assert.match(whyUnreadable(text.replace('1', '3')), /format 3, from a newer Remote Profiler/);
  });

  it('names the rank that works longest, not the one that waits', () => {
    const ranks = (waiting) =>
      parseSummary(
        textOf([
          ['rank', 0, 11, waiting, 1],
          ['rank', 1, 10, 0, 1],
        ]),
      );
    assert.match(ranks(9).findings[0].text, /^Rank 1 .* 10\.0 s.* 6\.000 s/);
    assert.deepEqual(ranks(0).findings, []);
  });

  it('names the ranks that have failed, are missing or are cut short', () => {
    const rows = [
      ['rank', 0, 1, 0, 1],
      ['cut', 0],
      ['cut', 1],
      ['exit', 0, 134],
      ...[3, 4, 5, 6, 7, 9].map((rank) => ['missing', rank]),
    ];
    assert.deepEqual(describeRankTrouble(parseSummary(textOf(rows))), [
      'Rank 0 ended with status 134 (SIGABRT).',
      'No samples were kept of ranks 1, 3-7 and 9.',
      'The last samples of rank 0 are missing, as the tool was killed.',
    ]);
  });

  it('is compared in seconds, so that what was left alone does not change', () => {
    const changes = compare(
      [summaryOf({ fixed: 5, alone: 1, gone: 2 })],
      [summaryOf({ fixed: 0.25, alone: 1, new: 1 })],
    );
    assert.deepEqual(
      changes.map(({ name, before, after }) => `${name} ${before} ${after}`),
      ['fixed 5 0.25', 'gone 2 0', 'new 0 1', 'alone 1 1'],
    );
  });
});

describe('a list of results', () => {
  const line = (time, status, command = './a', hasSummary = 'yes') => {
    const record = { format: 1, tool: 'perf', command, cwd: '~', job: '1', allocation: 'rp-1' };
    return ['', time, hasSummary, status, JSON.stringify(record), '/s', `/r/${time}`].join('\t');
  };

  it('tells running from partial by whether the job lives', () => {
    const stateWith = (live) => parseResults(line(1, '', './a', ''), live)[0].state;
    assert.deepEqual([stateWith(['rp-1']), stateWith([])], ['running', 'partial']);
  });

  it('gives the reason for each end', () => {
    const endOf = (status, ...more) => {
      const [result] = parseResults([line(1, status, './a', ''), ...more].join('\t'), []);
      return `${result.state}: ${reasonOf(result, 'hpc')}`;
    };
    assert.equal(endOf('139 1 0'), 'partial: the program ended with status 139 (SIGSEGV)');
    assert.equal(endOf('255 1 0'), 'partial: the program ended with status 255');
    assert.equal(endOf('interrupted 1 0'), 'partial: it was stopped');
    assert.equal(endOf('interrupted 1 0 walltime'), 'partial: its job reached its walltime');
    assert.equal(endOf('interrupted 1 0 terminated', '', 'it was pre-empted'), 'partial: it was pre-empted');
    assert.match(endOf('failed 0 0', 'build-failed '), /^failed: The build/);
    assert.match(endOf('1 1 0', 'nsight-too-old 2022.1 2023.1'), /^failed: .* the program was not run/);
  });

  it('says once with which status a rank has failed', () => {
    const summary = parseSummary(textOf([['exit', 1, 134]]));
    const messageFor = (status) => problemOf(parseResults(line(1, `${status} 1 0`), [])[0], summary, 'hpc').message;
    assert.deepEqual(messageFor(134).match(/status \d+/g), ['status 134']);
    assert.deepEqual(messageFor(9).match(/status \d+/g), ['status 9', 'status 134']);
  });

  it('labels each by its name, or by what its command has that the others lack', () => {
    const commands = [
      'srun -n 4 {profiler} ./a small.in',
      'srun -n 8 {profiler} ./a small.in',
      'srun -n 8 ./a small.in',
    ];
    const lines = commands.map((command, index) => line(`20260101-120000-a-perf-${index}`, '0 1 0', command));
    const results = parseResults(
      [lines[0], lines[1], lines[2].replace('/s', '/t'), 'name\t/t\tthe fix'].join('\n'),
      [],
    );
    assert.deepEqual(results.slice(0, 2).map(labellerFor(results.slice(0, 2))), ['a -n 4', 'a -n 8']);
    assert.deepEqual([labellerFor([results[0]])(results[0]), labellerFor(results)(results[2])], ['a', 'the fix']);
  });

  it('gives the seconds of today, and the date of any other day', () => {
    const made = new Date(2026, 4, 17, 9, 41, 23);
    assert.match(describeTime(made.getTime(), made), /^09.41.23$/);
    assert.match(describeTime(made.getTime(), new Date(2026, 4, 18)), /17.*09.41$/);
    assert.match(describeTime(made.getTime(), new Date(2027, 4, 17)), /2026/);
  });

  it('finds the summary of one that was collected by hand where the last release has put it', () => {
    // The digest is that of `echo '12.5 300 /r/perf.data' | sha256sum`.
    const row = ['perf', '12.5', '', '', '', '12.5 300 /r/perf.data', '/r/perf.data'].join('\t');
    const [result] = parseResults(locateSummaries(`${row}\n/s/summaries/183bf7766d4f092e\n`, '/s'), []);
    assert.deepEqual([result.summaryDirectory, result.hasSummary], ['/s/summaries/183bf7766d4f092e', true]);
    assert.equal(parseResults(locateSummaries(row, '/s'), [])[0].hasSummary, false);
  });

  it('has the wall time and the energy, and the last whole run of the same command', () => {
    const text = [line(1, '0 2.5 900'), line(2, '0 1 0', './b'), line(3, 'interrupted 1 0'), line(4, '0 1 0')];
    const results = parseResults(text.join('\n'), []);
    const [{ path, wallSeconds, joules }] = candidatesFor(results[0], results);
    assert.deepEqual([path, wallSeconds, joules], ['/r/1', 2.5, 900]);
  });
});

describe('a command', () => {
  const LAUNCHERS = {
    'srun -n 4 ./app': 'srun',
    'cd run && OMP_NUM_THREADS=2 /opt/bin/mpiexec.hydra ./app': '/opt/bin/mpiexec.hydra',
    'cd run;mpirun ./app': 'mpirun',
    '(srun ./app)': 'srun',
    "bash -c 'srun ./app'": 'srun',
    '{profiler} mpirun ./app': 'mpirun',
    'srun -n 4 {profiler} ./app': undefined,
    'srun -n 4 $REMOTE_PROFILER ./app': undefined,
    'srun ${profiler} ./app': 'srun',
    './srun-helper --mode=fast': undefined,
  };
  for (const [command, launcher] of Object.entries(LAUNCHERS)) {
    it(`${command} would profile ${launcher ?? 'the program'}`, () => {
      assert.equal(shapeOf(command).bareLauncher, launcher);
    });
  }

  it('has its program named only where that is sure', () => {
    const commands = ['srun {profiler} ./app x', 'A=1 ./app', 'cd x && ./app', '$APP', '~/app'];
    assert.deepEqual(
      commands.map((command) => shapeOf(command).program),
      ['./app', './app', undefined, undefined, undefined],
    );
  });

  it("is put together from the command line's words as they were", () => {
    assert.equal(joinCommand(['srun', '{profiler}', './a b', '$x']), `srun {profiler} './a b' '$x'`);
    assert.equal(joinCommand(['cd', 'a b', '&&', 'sbatch', 'job.sh']), `cd 'a b' && sbatch job.sh`);
    assert.equal(joinCommand(['cd x && sbatch job.sh']), 'cd x && sbatch job.sh');
    assert.equal(joinCommand(['./my app']), `'./my app'`);
  });
});
