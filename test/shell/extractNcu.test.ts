import assert from 'node:assert/strict';
import { ncu } from '../../src/profilers/ncu';
import { AWKS } from '../support/awks';
import { useLocalNodes } from '../support/localNode';
import { outputOf, sum, transcript } from '../support/transcripts';

const METRICS = {
  nanoseconds: 'gpu__time_duration.sum',
  compute: 'sm__throughput.avg.pct_of_peak_sustained_elapsed',
  memory: 'gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed',
  occupancy: 'sm__warps_active.avg.pct_of_peak_sustained_active',
  registers: 'launch__registers_per_thread',
};

/** ncu's text pages, which the product does not read, have a part for each launch. */
const launchesIn = (text) =>
  text
    .split(/^ {2}(?=\S.*, Context )/m)
    .slice(1)
    .map((part) => {
      const [, name, grid, block] = /^(.*) (\(.*?\))x(\(.*?\)), Context/.exec(part);
      return { name, grid, block, part };
    });

const ncusKernels = (name) =>
  launchesIn(outputOf(name, /--page raw/))
    .map(({ part, ...launch }) => {
      const valueOf = (metric) => Number(new RegExp(`${metric} .*?([\\d.]+) *$`, 'm').exec(part)[1]);
      const figures = Object.entries(METRICS).map(([field, metric]) => [field, valueOf(metric)]);
      return { ...launch, count: 1, ...Object.fromEntries(figures) };
    })
    .sort((a, b) => b.nanoseconds - a.nanoseconds);

/** Each line's samples, from the rows of its instructions, which the product passes over. */
function instructionStalls(name) {
  const stalls = {};
  const rows = outputOf(name, /cuda,sass$/).matchAll(/^"(\d+)",|^"","","0x\w+","[^"]*","(\d+)"/gm);
  let line;
  for (const [, number, samples] of rows) {
    line = number ?? line;
    if (Number(samples) > 0) stalls[line] = (stalls[line] ?? 0) + Number(samples);
  }
  return stalls;
}

const textOf = (name, line) =>
  new RegExp(`^"${line}"," *(text \\d+)`, 'm').exec(outputOf(name, /--print-source cuda$/))[1];

const ourKernels = ({ kernels }) => kernels.map(({ share: _share, ...kernel }) => kernel);
const ourStalls = ({ lines }) => Object.fromEntries(lines.map(({ line, stallSamples }) => [line, stallSamples]));
const replacing = (from, to) => (entry) => ({ ...entry, stdout: entry.stdout.replaceAll(from, to) });

for (const awk of AWKS) {
  describe(`ncu's extractor, under ${awk}`, () => {
    const newNode = useLocalNodes(awk);

    async function summaryOf(name, edit?) {
      const node = newNode();
      node.place(name, 'report.ncu-rep', edit);
      return (await node.summarise('ncu')).summary;
    }

    describe('on a report with two kernels', () => {
      const NAME = 'ncu/twoKernels';
      let summary;
      before(async () => (summary = await summaryOf(NAME)));

      it("has the figures of ncu's raw page", () => {
        assert.equal(summary.kernels.length, 2);
        assert.deepEqual(ourKernels(summary), ncusKernels(NAME));
      });

      it("has the stall samples of each line's instructions, and shares out the kernels' time by them", () => {
        const stalls = instructionStalls(NAME);
        const [total, seconds] = [
          sum(Object.values(stalls)),
          sum(ncusKernels(NAME).map((each) => each.nanoseconds)) / 1e9,
        ];
        assert.deepEqual(ourStalls(summary), stalls);
        for (const line of summary.lines)
          assert.ok(Math.abs(line.seconds - (seconds * stalls[line.line]) / total) < 1e-9);
      });

      it("takes a line's text from the report's own copy of the source", () => {
        const { file, before, text, after, ordinal, occurrences } = summary.lines.find(({ line }) => line === 66);
        assert.match(file, /^\/usr\/local\/.*\/uncoalescedGlobalAccesses\.cu$/);
        assert.deepEqual(
          [before, text, after, ordinal, occurrences],
          [...[65, 66, 67].map((line) => textOf(NAME, line)), 1, 2],
        );
      });

      it("has the text page's speed-ups that are not local, once for each rule and kernel", () => {
        const theirs = launchesIn(outputOf(NAME, /^ncu -i \S+$/)).flatMap(({ name, part }) =>
          part.match(/(?<=Est\. Speedup: )[\d.]+/g).map((speedUp) => `${name} ${speedUp}`),
        );
        // One rule speaks twice, of loads and of stores.
        theirs.splice(
          theirs.findIndex((each) => each.endsWith(' 3.779')),
          1,
        );
        assert.deepEqual(summary.advice.map(({ kernel, speedUp }) => `${kernel} ${speedUp}`).sort(), theirs.sort());
        assert.equal(summary.advice[0].rule, 'UncoalescedGlobalAccess');
        assert.match(summary.advice[0].text, /^This kernel has uncoalesced global accesses .* memory accesses\.$/);
      });
    });

    it("weights a kernel's launches by their time, and gives the shape of the longest", async () => {
      const [short, long] = ncusKernels('ncu/twoKernels');
      const lengthen = replacing(`"ns","${long.nanoseconds}"`, '"ns","3000000001"');
      const summary = await summaryOf('ncu/twoKernels', (entry) => lengthen(replacing(short.name, long.name)(entry)));
      const nanoseconds = short.nanoseconds + 3_000_000_001;
      assert.deepEqual(ourKernels(summary), [{ ...long, nanoseconds, count: 2 }]);
    });

    it('keeps the larger speed-up of a rule that speaks twice', async () => {
      const summary = await summaryOf(
        'ncu/twoKernels',
        replacing('stores.","global","3.779"', 'stores.","global","20.5"'),
      );
      assert.deepEqual(
        summary.advice.filter(({ text }) => /global (loads|stores)\.$/.test(text)).map(({ speedUp }) => speedUp),
        [20.5],
      );
    });

    it('adds up ranks, and gives the version that wrote their reports', async () => {
      const node = newNode();
      for (const rank of [0, 1]) node.place('ncu/oneKernel', `rank-${rank}/report.ncu-rep`);
      const { summary } = await node.summarise('ncu');
      const [kernel] = ncusKernels('ncu/oneKernel');
      assert.deepEqual(ourKernels(summary), [{ ...kernel, nanoseconds: 2 * kernel.nanoseconds, count: 2 }]);
      assert.deepEqual(
        summary.ranks.map(({ rank, seconds }) => [rank, seconds]).sort(),
        [0, 1].map((rank) => [rank, kernel.nanoseconds / 1e9]),
      );
      assert.deepEqual(summary.advice, (await summaryOf('ncu/oneKernel')).advice);
      assert.equal(summary.version, '2023.3.0.0');
    });

    it('is not misled by a line of source that looks like several fields', async () => {
      const text = 'printf("%s","né",d_in);';
      const summary = await summaryOf('ncu/oneKernel', replacing(`${textOf('ncu/oneKernel', 68)}\r`, `${text}\r`));
      assert.deepEqual(ourStalls(summary), instructionStalls('ncu/oneKernel'));
      assert.equal(summary.lines.find(({ line }) => line === 68).text, text);
    });

    it('finds the stall samples under the heading that ncu 2023.1 gives them', async () => {
      const summary = await summaryOf('ncu/oneKernel', replacing('"# Samples"', '"smsp__pcsamp_sample_count"'));
      assert.deepEqual(ourStalls(summary), instructionStalls('ncu/oneKernel'));
    });

    it('refuses a damaged report by its name, unless another can be read', async () => {
      const node = newNode();
      node.place('ncu/damaged', 'rank-1/report.ncu-rep');
      const { summary, problem } = await node.summarise('ncu');
      assert.deepEqual([summary, problem], [undefined, 'report-damaged report.ncu-rep with ncu 2026.1.0.0']);

      node.place('ncu/oneKernel', 'rank-0/report.ncu-rep');
      const mixed = (await node.summarise('ncu')).summary;
      assert.deepEqual([ourKernels(mixed), mixed.complaint], [ncusKernels('ncu/oneKernel'), problem]);
    });

    it('reads a compressed report beside a plain one, and no file that only starts like a report', async () => {
      const node = newNode();
      node.place('ncu/oneKernel', 'rank-0/report.ncu-rep');
      node.place('ncu/oneKernel', 'rank-1/report.ncu-repz', (entry) => ({
        ...entry,
        command: entry.command.replace('.ncu-rep', '.ncu-repz'),
      }));
      for (const ending of ['rep.csv', 'repz.tmp', 'rep~']) node.write(`rank-1/report.ncu-${ending}`, '');
      const { summary } = await node.summarise('ncu');
      assert.deepEqual([summary.kernels.map(({ count }) => count), summary.missingRanks], [[2], []]);
    });

    it("finds in a run's log why there is no report", async () => {
      const node = newNode();
      const [{ stdout, stderr }] = transcript('ncu/noDriver');
      node.replay('ncu/noDriver', 'none');
      node.write('output.log', stderr + stdout);
      assert.equal((await node.summarise('ncu')).summary.complaint, 'driver-missing');
    });
  });
}

describe("ncu's options", () => {
  it("give way to the user's short ones, since it refuses an option that is given twice", () => {
    const options = { set: 'basic', kernels: 'a', launchSkip: 1, launchCount: 20, importSource: true };
    const script = ncu.rankScript(options, ['-k', 'b', '-s', '2', '-c5']);
    assert.match(script, /--set basic --import-source yes -k b -s 2 -c5 -o /);
  });
});
