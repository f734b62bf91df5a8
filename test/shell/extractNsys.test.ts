import assert from 'node:assert/strict';
import { AWKS } from '../support/awks';
import { useLocalNodes } from '../support/localNode';
import { outputOf, sum } from '../support/transcripts';

const spans = (list) => list.map(({ name, nanoseconds, count }) => [name, nanoseconds, count]);

/** nsys's tables as JSON, which the product does not read. */
const nsysOwn = (table, name = 'nsys/ranges') => JSON.parse(outputOf(name, new RegExp(`-f json -r ${table}`)));

const RELAX = 'void relax<double, (int)3>(T1 *, int)';

const inNanoseconds = (seconds) => Math.round(seconds * 1e9);
const answering = (table, reply) => (entry) => ({ ...entry, ...(entry.command.includes(`tsv -r ${table} `) && reply) });

/** By kind, place and depth. A span's name is followed by the number of other events in it. */
const lanesIn = ({ lanes }) =>
  Object.fromEntries(
    lanes.map(({ kind, place, depth, spans: own }) => [
      `${kind} ${place} ${depth}`,
      own.map(({ name, count, start, end }) => [
        count > 1 ? `${name} +${count - 1}` : name,
        ...[start, end].map(inNanoseconds),
      ]),
    ]),
  );

for (const awk of AWKS) {
  describe(`nsys's extractor, under ${awk}`, () => {
    const newNode = useLocalNodes(awk);

    async function summaryOf(name, edit?) {
      const node = newNode();
      node.place(name, 'report.nsys-rep', edit);
      return (await node.summarise('nsys')).summary;
    }

    it("has the sums of nsys's own trace of ranges, and its OS calls", async () => {
      const summary = await summaryOf('nsys/ranges');
      const traced = (name) => {
        const instances = nsysOwn('nvtx_pushpop_trace').filter(({ Name }) => Name.endsWith(name));
        return [name, sum(instances.map((each) => each['Duration (ns)'])), instances.length];
      };
      assert.deepEqual(spans(summary.ranges), ['solve, "inner"', 'io:écrire 計算'].map(traced));
      assert.deepEqual(
        spans(summary.calls),
        nsysOwn('osrt_sum').map((row) => [row.Name, row['Total Time (ns)'], row['Num Calls']]),
      );
      assert.deepEqual([summary.kernels, summary.version, summary.complaint], [[], '2026.1.0.0', undefined]);
    });

    it("puts each range of nsys's own trace on the timeline", async () => {
      const { trace } = await summaryOf('nsys/ranges');
      assert.deepEqual(lanesIn(trace.runs[0]), {
        'ranges 0 0': nsysOwn('nvtx_pushpop_trace').map((row) => [
          row.Name.replace(/^:/, ''),
          row['Start (ns)'],
          row['End (ns)'],
        ]),
      });
    });

    describe('on the GPU work in kernels.sql, in two ranks', () => {
      let summary;
      before(async () => {
        const node = newNode();
        node.place('nsys/kernels', 'rank-0/report.nsys-rep');
        const aSecondLater = (entry) => ({
          ...entry,
          stdout: entry.stdout.replace(/(?<=^trace\t)\d+/m, (began) => Number(began) + 1e6),
        });
        node.place('nsys/kernels', 'rank-3/report.nsys-rep', aSecondLater);
        ({ summary } = await node.summarise('nsys'));
      });

      it('adds up the launches to the nanosecond, with a graph that was timed as a whole, and says so', () => {
        assert.deepEqual(spans(summary.kernels), [
          [RELAX, 2 * 1_500_000_001, 4],
          ['fill', 2 * 300_001_234, 6],
          ['[CUDA graph 2]', 2 * 100_000_000, 4],
        ]);
        assert.deepEqual([summary.kernels[0].grid, summary.kernels[0].occupancy], [undefined, undefined]);
        assert.deepEqual(summary.ranks.map(({ rank, seconds }) => [rank, seconds]).sort(), [
          [0, 1.900001235],
          [3, 1.900001235],
        ]);
        assert.deepEqual(
          summary.ranges.map(({ count }) => count),
          [6, 2],
        );
        assert.equal(summary.notes.length, 1);
        assert.match(summary.notes[0], /^CUDA graphs were timed as wholes.*--cuda-graph-trace=node/);
      });

      it("has the copies and CUDA calls of nsys's own tables", () => {
        const own = (table) => nsysOwn(table, 'nsys/kernels');
        const megabytesOf = (name) => own('cuda_gpu_mem_size_sum').find((row) => row.Operation === name)['Total (MB)'];
        assert.deepEqual(
          summary.copies.map(({ name, nanoseconds, count, bytes }) => [name, nanoseconds, count, bytes]).sort(),
          own('cuda_gpu_mem_time_sum')
            .map((row) => [
              /memcpy (.*)]/.exec(row.Operation)?.[1] ?? 'Memset',
              ...[row['Total Time (ns)'], row.Count, megabytesOf(row.Operation) * 1e6].map((figure) => 2 * figure),
            ])
            .sort(),
        );
        assert.deepEqual(
          spans(summary.apiCalls),
          own('cuda_api_sum').map((row) => [row.Name, 2 * row['Total Time (ns)'], 2 * row['Num Calls']]),
        );
      });

      it('counts work that overlaps once, and the rest of the time as idle', () => {
        const traced = Number(/^trace\t\d+\t(\d+)/m.exec(outputOf('nsys/kernels', /timed_events /))[1]);
        const figures = ['kernelSeconds', 'copySeconds', 'idleSeconds', 'activeIdleSeconds'];
        assert.deepEqual(
          summary.gpus.map((gpu) => [gpu.rank, gpu.device, ...figures.map((key) => inNanoseconds(gpu[key]))]),
          [0, 3].flatMap((rank) => [
            [rank, 0, 1_500_001_235, 510e6, traced - 2_010_001_235, 2600e6 - 2_010_001_235],
            [rank, 1, 300e6, 0, traced - 300e6, 1850e6],
          ]),
        );
      });

      it("has lanes for each GPU's kernels and copies, and sets the ranks side by side by their clocks", () => {
        const [first, second] = summary.trace.runs.map(lanesIn);
        assert.deepEqual(first['kernels 0 0'], [
          ['fill', 100e6, 100_001_234],
          [`${RELAX} +1`, 500e6, 1_500_000_001],
          [RELAX, 2000e6, 2500e6],
        ]);
        assert.deepEqual(first['copies 0 0'].slice(0, 2), [
          ['Memset', 150e6, 160e6],
          ['Host-to-Device', 200e6, 500e6],
        ]);
        assert.deepEqual(first['kernels 1 0'].at(-1), ['[CUDA graph 2]', 3100e6, 3150e6]);
        assert.deepEqual(second['kernels 1 0'].at(-1), ['[CUDA graph 2]', 4100e6, 4150e6]);
      });
    });

    describe('on made-up events', () => {
      /** Each is the fields of a row of timed_events. */
      function summaryWith(length, events) {
        const rows = [['trace', 0, length], ['name', 0, 0, 0, 1, 'step'], ...events];
        const stdout = rows.map((row) => `${row.join('\t')}\n`).join('');
        return summaryOf('nsys/ranges', answering('timed_events', { stdout }));
      }
      const range = (start, end, name, thread = 1) => ['range', start, end, thread, 0, name];

      it('bounds the spans of 200,000 launches, and keeps their time, their count and a long copy', async () => {
        const launches = Array.from({ length: 200_000 }, (_, index) => [
          'kernel',
          index * 1e5,
          index * 1e5 + 3e4,
          0,
          1,
        ]);
        const { trace, gpus } = await summaryWith(22e9, [...launches, ['copy', 21e9, 22e9, 0, 8, 'Memset']]);
        const [run] = trace.runs;
        assert.ok(sum(run.lanes.map((lane) => lane.spans.length)) <= 40_000 + run.lanes.length);
        assert.equal(sum(run.lanes.find(({ kind }) => kind === 'kernels').spans.map(({ count }) => count)), 200_000);
        assert.deepEqual([gpus[0].kernelSeconds, gpus[0].idleSeconds].map(inNanoseconds), [6e9, 15e9]);
        assert.deepEqual(lanesIn(run)['copies 0 0'], [['Memset', 21e9, 22e9]]);
      });

      it('keeps a burst of launches in detail, however long the run is idle around it', async () => {
        const burst = Array.from({ length: 50_000 }, (_, index) => [
          'kernel',
          1e12 + index * 1e4,
          1e12 + index * 1e4 + 500,
          0,
          1,
        ]);
        const { spans: kept } = (await summaryWith(2e12, burst)).trace.runs[0].lanes[0];
        assert.ok(kept.every(({ count }) => count < 10));
        assert.equal(sum(kept.map(({ count }) => count)), 50_000);
      });

      it('gives nested ranges and other threads lanes of their own, and keeps names that look like numbers', async () => {
        const events = [range(0, 90, '1.0'), range(0, 40, '1'), range(5, 70, 'io', 2), range(40, 90, '01')];
        const { trace, notes } = await summaryWith(100, events);
        assert.deepEqual(lanesIn(trace.runs[0]), {
          'ranges 0 0': [['1.0', 0, 90]],
          'ranges 0 1': [
            ['1', 0, 40],
            ['01', 40, 90],
          ],
          'ranges 1 0': [['io', 5, 70]],
        });
        assert.deepEqual(notes, []);
      });

      it('keeps the ranges of the busiest threads, and says that there are more', async () => {
        const threads = Array.from({ length: 20 }, (_, thread) => range(0, 10 + thread, `t${thread}`, thread));
        const { trace, notes } = await summaryWith(100, threads);
        assert.deepEqual(
          trace.runs[0].lanes.map((lane) => lane.spans[0].name),
          threads.slice(-8).map((row) => row.at(-1)),
        );
        assert.match(notes.join(), /8 busiest lanes/);
      });
    });

    it('folds the lightest ranges of a program that numbers them into one row', async () => {
      const rows = Array.from({ length: 5000 }, (_, index) => `${5000 - index}\t1\t:step ${index}\n`);
      const stdout = `Total Time (ns)\tInstances\tRange\n${rows.join('')}`;
      const { ranges } = await summaryOf('nsys/ranges', answering('timed_events:ranges', { stdout }));
      assert.deepEqual([ranges.length, spans(ranges)[0]], [4101, ['[other ranges]', (900 * 901) / 2, 900]]);
    });

    it('keeps the totals when the events cannot be listed, and says what is missing', async () => {
      for (const failure of [{ status: 1 }, { stdout: '' }]) {
        const edit = (entry) =>
          answering('timed_events', failure)(answering('timed_events:ranges', { status: 1 })(entry));
        const { kernels, ranges, trace, gpus, notes } = await summaryOf('nsys/kernels', edit);
        assert.deepEqual([kernels.length, ranges.map(({ count }) => count), trace, gpus], [2, [3, 1], undefined, []]);
        assert.match(notes.join(), /could not list the events/);
      }
    });

    it("has nsys trace CUDA with the kernels in its graphs, unless the user's words say otherwise", async () => {
      async function flagsWith(toolArgs) {
        const node = newNode();
        node.write('../../bin/nsys', `#!/bin/sh\necho "$*" >>${node.root}/words\n`);
        await node.collect({ tool: 'nsys', command: 'true', toolArgs });
        return node.read('../../words').match(/^profile (.*) -o /m)[1];
      }
      assert.equal(await flagsWith(undefined), '--trace cuda,nvtx,osrt --cuda-graph-trace node');
      assert.equal(await flagsWith('-t mpi --cuda-graph-trace=graph'), '-t mpi --cuda-graph-trace=graph');
    });

    it('refuses a damaged report by its name, unless another can be read', async () => {
      const node = newNode();
      node.place('nsys/damaged', 'rank-1/report.nsys-rep');
      const { summary, problem } = await node.summarise('nsys');
      assert.deepEqual([summary, problem], [undefined, 'report-damaged report.nsys-rep with nsys 2026.1.0.0']);

      node.place('nsys/ranges', 'rank-0/report.nsys-rep');
      const mixed = (await node.summarise('nsys')).summary;
      assert.deepEqual([mixed.ranges.map(({ count }) => count), mixed.complaint], [[3, 1], problem]);
    });

    it("leaves no summary when `nsys stats` fails, and gives nsys's words", async () => {
      const node = newNode();
      const failure = { stdout: '', stderr: 'No space left on device\n\n', status: 1 };
      node.place('nsys/ranges', 'report.nsys-rep', (entry) => ({
        ...entry,
        ...(entry.command.includes(' stats ') && failure),
      }));
      const { summary, problem } = await node.summarise('nsys');
      assert.deepEqual([summary, problem], [undefined, 'extraction-failed No space left on device']);
    });
  });
}
