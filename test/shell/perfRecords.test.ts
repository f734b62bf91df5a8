// The extractor on made-up output of `perf script`, in which every time is known exactly.
import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { timelineOf } from '../../src/profile/lanes';
import { AWKS } from '../support/awks';
import { assertBetween, assertNear, functionNamed } from '../support/figures';
import { useLocalNodes } from '../support/localNode';
import { sum } from '../support/transcripts';

const eventLine = (name, rate) =>
  `${name}: type: 1, { sample_period, sample_freq }: ${rate}, sample_type: IP, freq: 1,`;
const CLOCK = eventLine('cpu-clock:u', 1000);

const record = (ms, text, thread = 1) => `1/${thread} ${(100 + ms / 1000).toFixed(9)}: ${text}`;
const START = record(0, 'PERF_RECORD_SWITCH IN');
const switchAt = (ms, how, thread?) => record(ms, `PERF_RECORD_SWITCH ${how}`, thread);

/** `names` are its stack, from the outermost. */
function sample(ms, names, { event = 'cpu-clock:u', period = 1e6, thread = 1 } = {}) {
  const frames = names.map((name) => `\t10 ${name} (/no/app)\n`);
  return `${record(ms, `${period} ${event}: `, thread)}\n${frames.reverse().join('')}`;
}

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const milliseconds = (seconds) => Math.round(seconds * 1e4) / 10;

for (const awk of AWKS) {
  describe(`perf's records, under ${awk},`, () => {
    const newNode = useLocalNodes(awk);

    async function summaryOf(events, records, node = newNode()) {
      const outputs = { script: records, evlist: events };
      node.place('perf/twoEvents', 'perf.data', (entry) => ({
        ...entry,
        stdout: `${outputs[entry.command.split(' ')[1]]?.join('\n')}\n`,
      }));
      return (await node.summarise('perf')).summary;
    }

    it('divide a gap between two samples into kernel time, sleep and waiting for a core', async () => {
      const summary = await summaryOf(
        [CLOCK],
        [
          ...[START, sample(1, ['first'])],
          ...[switchAt(4, 'OUT'), switchAt(24, 'IN'), switchAt(26, 'OUT preempt'), switchAt(33, 'IN')],
          sample(34, ['second']),
        ],
      );
      const { userSeconds, systemSeconds, blockedSeconds, preemptedSeconds, wallSeconds } = summary.time;
      assert.deepEqual(
        [userSeconds, systemSeconds, blockedSeconds, preemptedSeconds, wallSeconds].map(milliseconds),
        [2, 5, 20, 7, 34],
      );
      const { seconds, totalSeconds } = functionNamed(summary, 'second');
      assert.deepEqual([seconds, totalSeconds].map(milliseconds), [1, 6]);
    });

    it('count a rank as blocked only while all of its threads sleep', async () => {
      const { time, threads } = await summaryOf(
        [CLOCK],
        [
          ...[START, switchAt(0, 'IN', 2), sample(1, ['main']), switchAt(1, 'OUT')],
          ...times(10, (ms) => sample(ms + 1, ['worker'], { thread: 2 })),
          ...[switchAt(10, 'OUT', 2), switchAt(15, 'IN'), sample(16, ['main'])],
        ],
      );
      assert.equal(milliseconds(time.blockedSeconds), 5);
      assert.deepEqual(
        threads.map(({ thread, seconds, blockedSeconds }) => [thread, ...[seconds, blockedSeconds].map(milliseconds)]),
        [
          [2, 10, 6],
          [1, 2, 14],
        ],
      );
    });

    it("leave the time of lost records unseen, and not the kernel's", async () => {
      const lost = record(50, 'PERF_RECORD_LOST lost 49');
      const { time, notes } = await summaryOf([CLOCK], [START, sample(1, ['main']), lost, sample(51, ['main'])]);
      assertBetween('the time unseen', milliseconds(time.activities.unseen), 49, 50);
      assert.equal(time.systemSeconds, 0);
      assert.match(notes.join(), /lost samples/);
    });

    it('take the seconds of a plain `perf record` from its rate', async () => {
      const records = times(400, (n) => sample(n / 4, ['main'], { event: 'cycles:u', period: 750_000 }));
      const { metrics, notes } = await summaryOf([eventLine('cycles:u', 4000)], records);
      assertNear('the time', metrics[0].total, 0.1, 1e-6);
      assert.deepEqual(metrics[1], { name: 'cycles', unit: 'cycles', total: 300e6 });
      assert.match(notes.join(), /estimated from the rate/);
    });

    it('give each function its instructions per cycle and cache misses, and leave the seconds to the clock', async () => {
      const COUNTS = { cycles: [4000, 4000], instructions: [10_000, 2000], 'cache-misses': [1, 90] };
      const eventOf = (name) => `${name}/call-graph=no/u`;
      const records = ['dense', 'sparse'].flatMap((name, index) => [
        sample(index + 1, [name]),
        ...Object.entries(COUNTS).map(([counter, periods]) =>
          record(index + 1, `${periods[index]} ${eventOf(counter)}: 10 ${name} (/no/app)`),
        ),
      ]);
      const events = [CLOCK, ...Object.keys(COUNTS).map((name) => eventLine(eventOf(name), 1000))];
      const summary = await summaryOf(events, records);
      const figuresOf = ({ seconds, instructionsPerCycle, counts }) => [
        seconds,
        instructionsPerCycle,
        counts['cache-misses'],
      ];
      assert.deepEqual(figuresOf(functionNamed(summary, 'dense')), [0.001, 2.5, 1]);
      assert.deepEqual(figuresOf(functionNamed(summary, 'sparse')), [0.001, 0.5, 90]);
    });

    it('are folded to a bound among many ranks, with all of their time in its place', async () => {
      const node = newNode();
      // With this many, each rank may have 400 rows.
      for (let rank = 1; rank <= 1250; rank++) mkdirSync(node.path(`rank-${rank}`));
      const records = [
        ...times(2000, (n) => sample(n, ['main', 'setUp', `part${n % 50}`, `detail${n}`])),
        ...times(2000, (n) => sample(2000 + n, ['main', 'solve'])),
      ];
      const summary = await summaryOf([CLOCK], records, node);
      const { profile } = summary.tables;
      assertBetween('the number of rows', profile.runs[0].samples.length, 50, 400);
      assert.deepEqual(
        ['main', 'setUp', 'solve', 'part7'].map((name) => milliseconds(functionNamed(summary, name).totalSeconds)),
        [4000, 2000, 2000, 40],
      );
      const [{ seconds }] = timelineOf(summary.tables, 4).ranks;
      assertNear('the sum of the buckets', sum(seconds.libraries), 4, 1e-6);
      for (const bucket of seconds.libraries) assertNear('a bucket', bucket, 1, 0.05);
    });
  });
}
