import assert from 'node:assert/strict';
import { AWKS } from '../support/awks';
import { useLocalNodes } from '../support/localNode';
import { outputOf, sum } from '../support/transcripts';

const spans = (list) => list.map(({ name, nanoseconds, count }) => [name, nanoseconds, count]);

/** nsys's tables as JSON, which the product does not read. */
const nsysOwn = (table) => JSON.parse(outputOf('nsys/ranges', new RegExp(`-f json -r ${table}`)));

for (const awk of AWKS) {
  describe(`nsys's extractor, under ${awk}`, () => {
    const newNode = useLocalNodes(awk);

    it("has the sums of nsys's own trace of ranges, and its OS calls", async () => {
      const node = newNode();
      node.place('nsys/ranges', 'report.nsys-rep');
      const { summary } = await node.summarise('nsys');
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

    it('adds up the launches in kernels.sql over two ranks, to the nanosecond', async () => {
      const node = newNode();
      for (const rank of [0, 3]) node.place('nsys/kernels', `rank-${rank}/report.nsys-rep`);
      const { summary } = await node.summarise('nsys');
      assert.deepEqual(spans(summary.kernels), [
        ['void relax<double, (int)3>(T1 *, int)', 2 * 3_500_000_001, 4],
        ['fill', 2 * 1234, 2],
      ]);
      assert.deepEqual([summary.kernels[0].grid, summary.kernels[0].occupancy], [undefined, undefined]);
      assert.deepEqual(summary.ranks.map(({ rank, seconds }) => [rank, seconds]).sort(), [
        [0, 3.500001235],
        [3, 3.500001235],
      ]);
      assert.deepEqual(
        summary.ranges.map(({ count }) => count),
        [6, 2],
      );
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
