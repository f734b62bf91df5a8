import assert from 'node:assert/strict';
import { describeVerdict, evidenceFor, outcomeOf } from '../../src/app/results/outcome';
import { problemOf } from '../../src/app/results/problems';
import { candidatesFor, differencesBetween } from '../../src/profile/baseline';
import { compare, sameBinaryIn } from '../../src/profile/compare';
import { parseResults } from '../../src/profile/listing';
import { shownRunOf } from '../../src/profile/result';
import { ENDED, listed, listedRepeats, reportIn, resultsIn, viewBeside } from '../support/results';
import { summaryFrom } from '../support/tables';
import { stateWith } from '../support/view';

const STEADY = [1, 1.004, 0.996, 1.002, 0.998];
const times = (factor, list = STEADY) => list.map((seconds) => factor * seconds);

describe('repeats', () => {
  it('are one result, with the typical time and the profile of the median run', () => {
    const [result, ...others] = resultsIn(listedRepeats(1, [3, 1, 90, 2, 2.5]));
    assert.deepEqual([others, result.state, result.hasSummary], [[], 'complete', true]);
    assert.equal(result.wallSeconds.toFixed(3), Math.cbrt(2 * 2.5 * 3).toFixed(3));
    assert.deepEqual([shownRunOf(result).path, result.commandSeconds], ['/r/1/trial-5', 98.5]);
  });

  it('are under way until the series has ended, however many have a summary', () => {
    const [result] = parseResults(listed(1, { ...ENDED, status: '' }, { repeat: 2, trials: [1, 1] }), ['rp-1']);
    assert.deepEqual([result.state, result.hasSummary], ['running', false]);
  });

  it('keep their whole runs when one fails or they are stopped, and say which', () => {
    const messageOf = (run, last) => {
      const [result] = resultsIn(listed(1, run, { repeat: 5, trials: [2, last] }));
      assert.deepEqual([result.state, result.wallSeconds], ['partial', 2]);
      return problemOf(result, undefined, 'hpc').message;
    };
    assert.match(messageOf(ENDED, { status: '139 0.1 0' }), /In run 2: the program ended with status 139/);
    assert.match(
      messageOf({ ...ENDED, status: 'ended 0 0 user' }, { status: 'interrupted 0.1 0 user' }),
      /partial:\s+it was stopped\.$/,
    );
  });
});

describe("a comparison's verdict", () => {
  const outcome = (before, after) => {
    const lineOf = (time, runs) => (runs.length > 1 ? listedRepeats(time, runs) : listed(time, runs[0]));
    return outcomeOf(reportIn(lineOf(1, before)), reportIn(lineOf(2, after)));
  };
  const NOISY = [1, 1.1, 0.9, 1.2, 0.85];

  for (const [before, after, words] of [
    [times(2), times(1.38), '31% ± 1% faster'],
    [times(1), times(1.1), '10% ± 1% slower'],
    [times(1), times(1.005), 'the same within 2%'],
    [[1], [0.9], 'unsure: run it 5 times'],
    [[1], times(0.97), 'unsure: the baseline has only 1 run'],
    [[1], times(0.8), '20% ± 10% faster'],
    [NOISY, times(0.95, NOISY), 'unsure: run it 10 times'],
  ])
    it(`can be "${words}"`, () => assert.equal(describeVerdict(outcome(before, after)), words));

  it('gives its evidence', () => {
    assert.deepEqual(evidenceFor(outcome([1], [0.9]), 'the first'), [
      'The wall time is 0.900 s in 1 run, and was 1.000 s in 1 run (the first).',
      'The change lies between -30% and +10%.',
    ]);
  });

  it('goes by the wall time, where less CPU time takes longer', () => {
    const before = reportIn(listed(1, 1), () => [[['main', 1]]]);
    const after = reportIn(listed(2, 2), () => [
      [
        ['main', 0.5],
        ['main', 1.5, 'blocked'],
      ],
    ]);
    const { verdict, changes } = outcomeOf(before, after);
    assert.deepEqual([verdict.kind, changes[0].name], ['slower', 'Sleep and I/O']);
  });
});

describe("a comparison's rows", () => {
  const runOf = (seconds) =>
    summaryFrom([Object.entries(seconds).map(([name, time]) => [`main a.c:1 > ${name} a.c:2`, time])]);
  const beyondNoise = (before, after) =>
    compare(before.map(runOf), after.map(runOf)).flatMap(({ name, isNoise }) => (isNoise ? [] : name));

  it('are noise where sampling alone would differ as much, or where one run cannot tell', () => {
    assert.deepEqual(beyondNoise([{ rare: 0.01, near: 1, fixed: 1 }], [{ rare: 0.024, near: 1.15, fixed: 0.5 }]), [
      'fixed',
    ]);
  });

  it("credit an inlined function of the user's, with the library code that is inlined into it", () => {
    const run = (seconds) =>
      summaryFrom([
        [
          ['main a.c:1', 1],
          ['main a.c:2 > inlined cool a.c:9', seconds],
          ['main a.c:2 > inlined cool a.c:9 > inlined swap /usr/include/move.h:5', seconds],
        ],
      ]);
    assert.deepEqual(
      compare([run(2)], [run(0.25)]).map(({ name, before, after, source }) => [name, before, after, source.line]),
      [
        ['cool', 4, 0.5, 9],
        ['main', 1, 1, 1],
      ],
    );
  });

  it('go by the scatter of the repeats', () => {
    const side = (factor) =>
      STEADY.map((seconds, run) => ({ steady: 5 * factor * seconds, jumpy: factor * (1 + run) }));
    assert.deepEqual(beyondNoise(side(1), side(0.9)), ['steady']);
  });

  const before = summaryFrom([
    [
      ['main a.c:1 > fixed a.c:5', 4],
      ['main a.c:2 > gone a.c:7', 1],
      ['main a.c:3 > alone a.c:9', 2],
    ],
  ]);
  const after = summaryFrom([
    [
      ['main a.c:3 > alone a.c:9', 2.05],
      ['main a.c:1 > fixed a.c:5', 0.001],
      ['main a.c:4 > added a.c:11', 1],
    ],
  ]);
  const contentOf = (choice) => viewBeside(after, before).render(stateWith(choice)).content;

  it('are folded where they are noise, until they are asked or searched for', () => {
    const { rows } = contentOf({});
    assert.deepEqual(
      rows.map(({ name }) => name),
      ['fixed', 'added', 'gone', '1 row within the noise'],
    );
    for (const choice of [rows.at(-1).onChoose, { search: 'alone' }])
      assert.equal(contentOf(choice).rows.find(({ name }) => name === 'alone').detail, 'within the noise');
  });

  it('leave the first tab to the profile where all are noise', () => {
    assert.equal(
      viewBeside(after, after)
        .render(stateWith())
        .tabs.find(({ isChosen }) => isChosen).id,
      'topDown',
    );
  });

  it('are in the call trees, with the calls that have gone or become light', () => {
    const changesIn = (tab) =>
      Object.fromEntries(
        contentOf({ tab })
          .rows.filter(({ depth, isFolded }) => !isFolded && depth === Number(tab === 'topDown'))
          .map(({ name, cells }) => [name, cells.at(-1)]),
      );
    const expected = { alone: '', added: '+1.000 s', fixed: '-3.999 s', gone: '-1.000 s' };
    assert.deepEqual([changesIn('topDown'), changesIn('bottomUp')], [expected, expected]);
  });

  it('tell the main of a wrapper from that of the program, and follow a program that has another name', () => {
    const changesFrom = (earlier, later) =>
      viewBeside(summaryFrom([later]), summaryFrom([earlier]))
        .render(stateWith({ tab: 'topDown' }))
        .content.rows.map(({ cells }) => cells.at(-1));
    assert.deepEqual(
      changesFrom(
        [['main', 4]],
        [
          ['main', 2],
          ['main /bin/bash', 1],
        ],
      ),
      ['-2.000 s', '+1.000 s'],
    );
    assert.deepEqual(changesFrom([['main /w/old', 4]], [['main /w/new', 2]]), ['-2.000 s']);
  });

  it('are in the flame graph, unless a filter leaves the two runs nothing in common', () => {
    const trendsIn = (choice) =>
      contentOf({ tab: 'flameGraph', ...choice })
        .frames.slice(1)
        .map(({ name, trend }) => `${name} ${trend}`);
    assert.deepEqual(trendsIn({}), ['main faster', 'alone same', 'added slower']);
    assert.deepEqual(trendsIn({ range: [0, 1] }), ['main undefined', 'alone undefined']);
  });
});

describe('a baseline', () => {
  const whole = (fields) => ({ status: '0 1 0', ...fields });
  const candidatesIn = (...lines) => {
    const results = resultsIn(listed(5, 1), ...lines);
    return candidatesFor(
      results.find(({ path }) => path === '/r/5'),
      results,
    ).map(({ path }) => path);
  };

  it('is an earlier whole result of the same task, the last one first', () => {
    const others = [
      listed(1, 1),
      listedRepeats(2, [1, 1]),
      listed(3, 1, { command: './b' }),
      listed(4, { status: 'interrupted 1 0' }),
      listed(6, 1),
    ];
    assert.deepEqual(candidatesIn(...others), ['/r/2', '/r/1']);
  });

  it('is the pinned one before any other', () => {
    assert.deepEqual(candidatesIn(listed(1, whole({ isPinned: true })), listed(2, 1)), ['/r/1', '/r/2']);
  });

  const FOUR = whole({ conditions: '4 4 8 x Xeon' });
  for (const [line, expected] of [
    [listed(2, FOUR), []],
    [
      listed(2, whole({ conditions: '1 4 8 x Xeon' }), { options: { ranks: [0] } }),
      ['4 ranks before, and 1 of 4 ranks now'],
    ],
    [listed(2, whole({ conditions: '8 8 8 x Xeon' })), ['4 ranks before, and 8 ranks now']],
    [listed(2, FOUR, { options: { stacks: 'fp' } }), ['the default stacks before, and stacks "fp" now']],
    [listed(2, whole({ conditions: '4 4 64 x EPYC' })), ['8 x Xeon before, and 64 x EPYC now']],
    [listed(2, FOUR, { tool: 'vtune', options: { analysis: 'hotspots' } }), ['perf before, and vtune now']],
    [listed(2, { ...FOUR, status: '134 0.1 0' }), ['this result is partial']],
  ]) {
    it(`differs from a run in ${expected[0] ?? 'nothing where that was made alike'}`, () => {
      const [after, before] = resultsIn(listed(1, FOUR), line);
      assert.deepEqual(differencesBetween({ result: before }, { result: after }), expected);
    });
  }

  it('from version 0.1 has its ranks counted in its summary', () => {
    const old = reportIn(listed(1, whole({ conditions: '' }), { options: undefined }), () =>
      Array(4).fill([['main', 1]]),
    );
    assert.deepEqual(differencesBetween(old, reportIn(listed(2, 1))), ['4 ranks before, and 1 rank now']);
  });

  it('has the same binary only if the program and its libraries are the same', () => {
    const runWith = (...rows) =>
      summaryFrom([[['main', 1]]], { rows: rows.map((row) => ['binary', ...row.split(' ')]) });
    const before = runWith('1 /w/app', '2 /w/libmine.so');
    const afters = [
      runWith('1 /w/app'),
      runWith('3 /w/app', '2 /w/libmine.so'),
      runWith('1 /w/app', '4 /w/libmine.so'),
      runWith(),
    ];
    assert.deepEqual(
      afters.map((after) => sameBinaryIn(before, after)),
      ['/w/app', undefined, undefined, undefined],
    );
    assert.equal(sameBinaryIn(runWith(), runWith()), undefined);
  });
});
