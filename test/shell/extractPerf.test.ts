import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { assertBetween } from '../support/figures';
import { AWKS } from '../support/awks';
import { exportedStacks } from '../support/view';
import { useLocalNodes } from '../support/localNode';
import { summaryText } from '../support/tables';
import { microsecondsBy, outputOf, perfReport, sum } from '../support/transcripts';

const ourFunctions = ({ functions }) =>
  microsecondsBy(
    functions.flatMap(({ module, name, seconds }) => (seconds > 0 ? [[`${module} ${name}`, seconds]] : [])),
  );

/** perf's report names a sample without a symbol by its address. */
const perfsFunctions = (rows) =>
  microsecondsBy(rows.map(([seconds, module, name]) => [`${module} ${name.replace(/^0x.*/, '[unknown]')}`, seconds]));

const ourLines = ({ lines }, { project }) =>
  microsecondsBy(
    lines
      .filter(({ seconds }) => seconds > 0)
      .map(({ file, line, seconds }) => [`${file.replace(project, '/project')}:${line}`, seconds]),
  );

const perfsLines = (...names) =>
  names.flatMap((name) => perfReport(name, 'srcline')).map(([seconds, place]) => [place, seconds]);

const assertClose = (ours, theirs) => assert.ok(Math.abs(ours - theirs) < 5e-5, `${ours} is not ${theirs}`);

const HEADER_BYTES = 104;

/** A perf.data with a header of perf's form, 70,000 bytes of samples and every optional section promised. */
function perfData(writtenSize) {
  const data = Buffer.alloc(HEADER_BYTES + 70_000, 0xff);
  data.write('PERFILE2');
  for (const [at, value] of [
    [8, HEADER_BYTES],
    [40, HEADER_BYTES],
    [48, writtenSize],
  ])
    data.writeBigUInt64LE(BigInt(value), at);
  return data;
}

for (const awk of AWKS) {
  describe(`perf's extractor, under ${awk}`, () => {
    const newNode = useLocalNodes(awk);

    it('is tested with that awk, in a locale with a decimal comma', function () {
      const { env } = newNode();
      const printed = (line) => execFileSync('bash', ['-c', line], { env, encoding: 'utf8' });
      assert.match(printed('awk -W version 2>&1'), awk === 'mawk' ? /^mawk / : /^GNU Awk /);
      if (!env.LOCPATH) this.skip();
      assert.equal(printed('printf %.1f 1'), '1,0');
    });

    describe('on a C++ PIE with threads and a shared library', () => {
      let node, summary;
      before(async () => {
        node = newNode();
        node.place('perf/threads', 'perf.data');
        for (const binary of ['threads', 'libwork.so']) node.placeBinary(binary);
        ({ summary } = await node.summarise('perf'));
      });

      it("has perf report's functions, with spaces, commas and brackets in their names", () => {
        assert.deepEqual(ourFunctions(summary), perfsFunctions(perfReport('perf/threads', 'dso,sym')));
        const names = summary.functions.map(({ name }) => name);
        assert.ok(names.includes('solver::relax<unsigned int, 2>') && names.includes('solver::Limit::operator()'));
      });

      it("has its lines, with an inlined std::swap's time on the line that calls it", () => {
        const lines = perfsLines('perf/threads');
        assert.ok(lines.some(([place]) => place.startsWith('/usr/include/')));
        const charged = lines.map(([place, seconds]) => [
          place.replace(/^\/usr\/include\/.*/, '/project/threads.cpp:15'),
          seconds,
        ]);
        assert.deepEqual(ourLines(summary, node), microsecondsBy(charged));
      });

      it('counts one rank with its threads, and no trouble', () => {
        const threads = perfReport('perf/threads', 'pid');
        assert.deepEqual(
          summary.ranks.map(({ rank, threads, waitingSeconds }) => [rank, threads, waitingSeconds]),
          [[0, threads.length, 0]],
        );
        assertClose(summary.seconds, sum(threads.map(([seconds]) => seconds)));
        const { missingRanks, cutRanks, failedRanks, launcher, hasStacks } = summary;
        assert.deepEqual([missingRanks, cutRanks, failedRanks, launcher, hasStacks], [[], [], [], undefined, false]);
      });
    });

    describe('on a C program at a fixed address, with call stacks', () => {
      let node, summary;
      before(async () => {
        node = newNode();
        node.place('perf/calls', 'perf.data');
        node.placeBinary('calls');
        ({ summary } = await node.summarise('perf'));
      });

      it("has perf report's functions and lines", () => {
        assert.deepEqual(ourFunctions(summary), perfsFunctions(perfReport('perf/calls', 'dso,sym')));
        assert.deepEqual(ourLines(summary, node), microsecondsBy(perfsLines('perf/calls')));
      });

      it('keeps the text of each line, and tells apart two that differ only in spaces', () => {
        const loop = 'for (long i = 0; i < count; i++) x = 3 / x;';
        const textOf = (number) => {
          const { before, text, after, ordinal, occurrences } = summary.lines.find(({ line }) => line === number);
          return [before, text, after, ordinal, occurrences];
        };
        assert.deepEqual(textOf(4), ['void inner(long count) {', loop, '}', 0, 2]);
        assert.deepEqual(textOf(9), ['inner(2 * count);', loop, '}', 1, 2]);
      });

      it("has perf report's folded stacks", () => {
        const folded = [...outputOf('perf/calls', /-g folded/).matchAll(/^(\d+) (.*inner|.*outer)$/gm)];
        const ours = exportedStacks(summary).filter(([, names]) => names.includes('main'));
        assert.equal(ours.length, 3);
        assert.deepEqual(
          microsecondsBy(ours.map(([seconds, names]) => [names.join(';'), seconds])),
          microsecondsBy(folded.map(([, period, stack]) => [stack.replaceAll('|', ';'), period / 1e9])),
        );
        assert.ok(summary.hasStacks);
      });
    });

    describe('on two MPI ranks', () => {
      const RANKS = ['perf/rank0', 'perf/rank1'];
      const secondsIn = (name, isWanted) =>
        sum(
          perfReport(name, 'dso,sym').flatMap(([seconds, module, symbol]) => (isWanted(module, symbol) ? seconds : [])),
        );
      let node, summary;
      before(async () => {
        node = newNode();
        for (const [rank, name] of RANKS.entries()) node.place(name, `rank-${rank}/perf.data`);
        node.placeBinary('ranks');
        ({ summary } = await node.summarise('perf'));
      });

      it('adds up their functions and lines', () => {
        assert.deepEqual(ourFunctions(summary), perfsFunctions(RANKS.flatMap((name) => perfReport(name, 'dso,sym'))));
        assert.deepEqual(ourLines(summary, node), microsecondsBy(perfsLines(...RANKS)));
      });

      it("has each function's least and most, where a rank that never ran it counts as 0", () => {
        for (const [name, slowestRank] of [
          ['weigh', 1],
          ['report', 0],
        ]) {
          const times = RANKS.map((rank) => secondsIn(rank, (_module, symbol) => symbol === name));
          const found = summary.functions.find((each) => each.name === name);
          assertClose(found.min, Math.min(...times));
          assertClose(found.max, Math.max(...times));
          assert.deepEqual([found.slowestRank, found.isWaiting], [slowestRank, false]);
        }
      });

      it("sets apart the time in MPICH, in UCX and in the C library's polling", () => {
        const isWaiting = (module, name) => /^lib(mpich|uc[mpst])\./.test(module) || /poll|sched_yield/.test(name);
        assert.deepEqual(
          summary.ranks.map(({ rank }) => rank),
          [1, 0],
        );
        assert.ok(secondsIn(RANKS[0], isWaiting) > 0.01);
        for (const { rank, seconds, waitingSeconds } of summary.ranks) {
          assertClose(
            seconds,
            secondsIn(RANKS[rank], () => true),
          );
          assertClose(waitingSeconds, secondsIn(RANKS[rank], isWaiting));
        }
        for (const each of summary.functions)
          assert.equal(each.isWaiting, isWaiting(each.module, each.name), each.name);
      });
    });

    it('finds a sleep between two child processes from the context switches', async () => {
      const node = newNode();
      node.place('perf/switches', 'perf.data');
      node.placeBinary('calls');
      const { time, lines } = (await node.summarise('perf')).summary;
      assertClose(time.userSeconds, sum(perfReport('perf/switches', 'pid').map(([seconds]) => seconds)));
      assertBetween('the time asleep', time.blockedSeconds, 0.2, 0.21);
      assertClose(sum(Object.values(time.activities)), time.wallSeconds);
      assert.equal(lines[0].line, 4);
    });

    it('leaves out a sample of the bash that becomes the program', async () => {
      const node = newNode();
      const wrapper = [
        'PERF_RECORD_COMM: bash:847/847',
        '  847/847     966.006900000:    1001001 cpu-clock:u: ',
        '\t           4a1b0 legal_identifier (/usr/bin/bash)',
        '',
      ].join('\n');
      const wrapped = (entry) => ({ ...entry, stdout: entry.stdout.replace(/PERF_RECORD_COMM: perf-exec.*/, wrapper) });
      node.place('perf/calls', 'perf.data', wrapped);
      node.placeBinary('calls');
      const { summary } = await node.summarise('perf');
      assert.deepEqual(ourFunctions(summary), perfsFunctions(perfReport('perf/calls', 'dso,sym')));
    });

    it('counts the time once when two clocks were sampled', async () => {
      const node = newNode();
      node.place('perf/twoEvents', 'perf.data');
      const { summary } = await node.summarise('perf');
      const [[firstEvent], [secondEvent]] = perfReport('perf/twoEvents', 'pid');
      assert.ok(secondEvent > 0.01);
      assertClose(summary.seconds, firstEvent);
    });

    it('finds the lines of a program that is linked above 4 GiB', async () => {
      const node = newNode();
      const moved = (entry) => ({ ...entry, stdout: entry.stdout.replaceAll('0x00000000004', '0x00000002004') });
      node.place('perf/calls', 'perf.data');
      node.placeBinary('calls', moved);
      const { summary } = await node.summarise('perf');
      assert.deepEqual(ourLines(summary, node), microsecondsBy(perfsLines('perf/calls')));
    });

    it('names a launcher that ran under perf', async () => {
      const node = newNode();
      node.place('perf/launcher', 'perf.data');
      assert.equal((await node.summarise('perf')).summary.launcher, 'mpiexec');
    });

    it('names no lines of a binary that has been rebuilt, and says that a source is newer than its binary', async () => {
      const node = newNode();
      node.place('perf/threads', 'perf.data');
      node.placeBinary('threads', (entry) => ({
        ...entry,
        stdout: entry.stdout.replace(/Build ID: \w+/, 'Build ID: 1234'),
      }));
      node.placeBinary('libwork.so');
      utimesSync(join(node.project, 'libwork.so'), 1, 1);
      const { summary } = await node.summarise('perf');
      assert.deepEqual(
        summary.lines.map(({ file, line, text }) => [file, line, text]),
        [[join(node.project, 'library.c'), 3, 'for (long i = 0; i < count; i++) x = 3 / x;']],
      );
      assert.match(summary.notes.join('\n'), /^threads was rebuilt[^]*^library\.c was newer/m);
    });

    it('keeps the text of a line that has events and no time', async () => {
      const node = newNode();
      const file = join(node.project, 'library.c');
      const faults = ['main /lib/a.so library.c:3', 50, 'event page-faults'];
      const rows = summaryText([[['main /lib/a.so library.c:2', 1], faults]]).replaceAll(
        '/work/solver/library.c',
        file,
      );
      node.write('rank-0/tables.tsv', rows.replace(/^(format|directory|END).*\n/gm, ''));
      for (const name of ['rank', 'perf.data']) node.write(`rank-0/${name}`, '1');
      await node.summarise('perf');
      assert.match(node.read('summary.tsv'), /^source\t1\t3\t.*x = 3 \/ x/m);
    });

    it('numbers lines as their compiler does, whatever ends them, and drops a byte order mark', async () => {
      const node = newNode();
      const sources = {
        'mac.c': ['a\r\rhot\rb\r', 3],
        'mixed.c': ['a\r\r\n\nhot\r\n', 4],
        'plain.f90': ['a\r\r\nhot\r\r\n', 2],
        'preprocessed.F90': ['a\r\r\nhot\r\r\n', 3],
        'marked.py': ['\uFEFFhot\n', 1],
      };
      const samples = Object.entries(sources).map(([name, [text, line]]) => {
        node.write(join(node.project, name), text);
        return [`main /lib/a.so ${name}:${line}`, 1];
      });
      const rows = summaryText([samples]).replaceAll('/work/solver/', `${node.project}/`);
      node.write('rank-0/tables.tsv', rows.replace(/^(format|directory|END).*\n/gm, ''));
      for (const name of ['rank', 'perf.data']) node.write(`rank-0/${name}`, '1');
      await node.summarise('perf');
      const texts = node.read('summary.tsv').match(/^source\t.*/gm);
      assert.deepEqual(
        texts.map((row) => row.split('\t')[6]),
        samples.map(() => 'hot'),
      );
    });

    it('lists the ranks that have failed, left nothing, never started or cannot be read', async () => {
      const node = newNode();
      node.place('perf/rank0', 'rank-0/perf.data');
      node.place('perf/rank1', 'rank-10/perf.data');
      node.place('perf/rank1', 'rank-10.1/perf.data');
      node.place('perf/damaged', 'rank-2/perf.data');
      node.write('rank-0/rank', '4 /no/perf\n');
      node.write('rank-0/exit', '0\n');
      node.write('rank-1/exit', '139\n');
      const { summary } = await node.summarise('perf');
      assert.deepEqual(summary.missingRanks, [1, 2, 3]);
      assert.deepEqual(summary.failedRanks, [{ rank: 1, status: 139 }]);
      assert.deepEqual(
        summary.ranks.map(({ rank }) => rank),
        [10, 0],
      );
      assertClose(summary.ranks[0].seconds, 2 * sum(perfReport('perf/rank1', 'pid').map(([seconds]) => seconds)));
    });

    it("repairs the header of a killed perf's file, unless it was recorded by hand", async () => {
      const node = newNode();
      const files = { killed: perfData(0), whole: perfData(60_000), byHand: perfData(0) };
      for (const [rank, data] of Object.values(files).entries()) {
        node.write(`rank-${rank}/perf.data`, data);
        node.replay('perf/rank1', `rank-${rank}/perf.data`);
        if (data !== files.byHand) node.write(`rank-${rank}/rank`, '3 /no/perf\n');
      }
      const { summary } = await node.summarise('perf');
      assert.deepEqual([summary.cutRanks, summary.missingRanks], [[0], []]);
      // Of the optional sections, only the one on compression stays: its place, its size, and zstd's settings.
      const section = Buffer.alloc(36);
      for (const [at, value] of [HEADER_BYTES + 70_016, 0, 20, 0, 0, 1, 1, 1, 1 << 24].entries())
        section.writeUInt32LE(value, 4 * at);
      const repaired = Buffer.concat([perfData(70_000).fill(0, 72, HEADER_BYTES), section]);
      repaired.writeUInt32LE(1 << 27, 72);
      for (const [rank, expected] of [repaired, files.whole, files.byHand].entries()) {
        assert.ok(readFileSync(node.path(`rank-${rank}/perf.data`)).equals(expected), `rank ${rank}`);
      }
    });

    it("leaves no summary of a file that perf cannot read, and gives perf's words", async () => {
      const node = newNode();
      node.place('perf/damaged', 'perf.data');
      const { exitCode, summary, problem } = await node.summarise('perf');
      assert.deepEqual([exitCode, summary], [1, undefined]);
      assert.match(problem, /^extraction-failed incompatible file format/);
    });

    it("writes nothing into a result whose summary goes elsewhere, and takes away the last try's problem", async () => {
      const node = newNode();
      const elsewhere = join(node.root, 'summaries/one');
      node.place('perf/calls', 'perf.data');
      node.write(join(elsewhere, 'problem'), 'extraction-failed\nEND\n');
      assert.equal((await node.summarise('perf', elsewhere)).exitCode, 0);
      assert.deepEqual(readdirSync(node.result), ['perf.data']);
      assert.deepEqual(readdirSync(elsewhere).sort(), ['summary.tsv']);
    });
  });
}
