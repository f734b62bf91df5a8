// No VTune has printed these reports. They are made up, with the columns that public reports have.
import assert from 'node:assert/strict';
import { appendFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { figuresOf } from '../../src/profile/figures';
import { AWKS } from '../support/awks';
import { useLocalNodes } from '../support/localNode';
import { until } from '../support/until';

const NAME = 'solve<int, "a">';
const UNKNOWN = '[Unknown]';

const quoted = (value) => value.replace(/^( *)(.*[,"].*)/, (_, depth, text) => `${depth}"${text.replace(/"/g, '""')}"`);
const FORMS = {
  tabs: (row) => `${row.join('\t')}\n`,
  'commas, quotes and CRLF': (row) => `${row.map(String).map(quoted).join(',')}\r\n`,
};

const REPORTS = {
  summary: 'summary',
  calls: 'top-down',
  lines: 'hotspots -group-by process,process-id,module,module-path,function,source-file-path,source-line',
  bareLines: 'hotspots -group-by process,process-id,module,function,source-line',
  processes: 'hotspots -group-by process,process-id,module,function',
  functions: 'hotspots -group-by function',
  kernels: 'hotspots -group-by computing-task',
  kernelsOfRanks: 'hotspots -group-by process,process-id,computing-task',
};

const SUMMARY = [
  ['Hierarchy Level', 'Metric Name', 'Metric Value'],
  [0, 'Elapsed Time', 8],
  [1, 'Computer Name', 'cn07'],
];
const PLACE = ['Process', 'PID', 'Module', 'Function', 'Source File Path', 'Source Line'];

/** VTune refuses the reports that `tables` lacks. */
function placeResult(node, directory, tables, form = FORMS.tabs) {
  node.write(`${directory}/r000hs.vtune`, '');
  for (const [name, words] of Object.entries(REPORTS)) {
    const command = `vtune -report ${words} -r ${node.path(directory)} -format csv -csv-delimiter tab -quiet`;
    const reply = tables[name]
      ? { stdout: `war:Column filter is ON.\n${tables[name].map(form).join('')}` }
      : { stderr: 'vtune: Error: 0x40000006\n', status: 1 };
    node.reply({ command, ...reply });
  }
}

const round = (value) => (typeof value === 'number' ? Number(value.toFixed(4)) : value);
const pick = (rows, ...keys) => rows.map((row) => keys.map((key) => round(row[key])));
const totalsOf = ({ metrics }) => Object.fromEntries(pick(metrics, 'name', 'total'));

for (const awk of AWKS) {
  describe(`VTune's extractor, under ${awk}`, () => {
    const makeNode = useLocalNodes(awk);

    function newNode() {
      const node = makeNode();
      rmSync(join(node.root, 'bin/readelf'));
      return Object.assign(node, { library: join(node.project, 'library.c') });
    }

    /** Of a result that was collected by hand. */
    async function summarise(tablesFor, form?) {
      const node = newNode();
      placeResult(node, '.', { summary: SUMMARY, ...tablesFor(node) }, form);
      return { ...(await node.summarise('vtune')), node };
    }

    const twoRanks = ({ library }) => ({
      lines: [
        [...PLACE, 'CPU Time:Effective Time', 'CPU Time', 'CPU Time:Spin Time'],
        ['app (rank 10)', 71, 'app', NAME, library, 4, 0, 1, 0],
        ['app (rank 9)', 70, 'app', NAME, library, 4, 0, 2, 0],
        ['app (rank 10)', 71, 'app', NAME, library, 4, 0, 1, 0],
        ['app (rank 9)', 70, 'app', NAME, library, 3, 0, 4, 0],
        ['app (rank 10)', 71, 'libgomp.so.1', 'do_spin', '/build/libgomp/wait.h', 56, 0, 12, 11],
        ['app (rank 10)', 71, UNKNOWN, UNKNOWN, '[Unknown source file]', UNKNOWN, 0, 0.5, ''],
      ],
      calls: [
        ['Function Stack', 'CPU Time:Total', 'CPU Time:Self', 'Module', 'Source File'],
        ['Total', 100, '0.0', UNKNOWN, UNKNOWN],
        [' main', 40, '0.0', 'app', 'main.c'],
        ['  setUp', 10, '0.0', 'app', 'main.c'],
        [`   ${NAME}`, 10, 2, 'app', 'library.c'],
        ['  step._omp_fn.0', 30, '0.0', 'app', 'main.c'],
        [`   ${NAME}`, 30, 6, 'app', 'library.c'],
        [' gomp_thread_start', 60, '0.0', 'libgomp.so.1', 'team.c'],
        ['  do_spin', 60, 12, 'libgomp.so.1', 'wait.h'],
      ],
    });

    for (const [name, form] of Object.entries(FORMS)) {
      it(`joins lines, ranks and callers, and sets spinning apart, in reports with ${name}`, async () => {
        const { summary, node } = await summarise(twoRanks, form);
        assert.deepEqual(pick(summary.ranks, 'rank', 'seconds', 'waitingSeconds', 'node'), [
          [9, 6, 0, 'cn07'],
          [10, 14.5, 12, 'cn07'],
        ]);
        assert.deepEqual(pick(summary.functions, 'name', 'seconds', 'totalSeconds', 'isWaiting'), [
          ['do_spin', 12, 12, true],
          [NAME, 8, 8, false],
          ['[unknown]', 0.5, 0.5, false],
          ['gomp_thread_start', 0, 12, false],
          ['main', 0, 8, false],
          ['step [OpenMP region 1]', 0, 6, false],
          ['setUp', 0, 2, false],
        ]);
        const lines = summary.lines.toSorted((a, b) => a.line - b.line);
        assert.deepEqual(pick(lines, 'file', 'line', 'seconds', 'max'), [
          [node.library, 3, 4, 4],
          [node.library, 4, 4, 2],
        ]);
        assert.equal(lines[1].text, 'return x;');
        assert.deepEqual(totalsOf(summary), { time: 20.5, 'spin time': 11 });
        assert.match(
          summary.findings.find(({ kind }) => kind === 'spin-time').text,
          /^Threads spin for 11\.0 s, which is 53\.7% of the CPU time.* in do_spin\.$/,
        );
      });
    }

    it('invents no timeline, threads or regions, and says so', async () => {
      const { summary } = await summarise(twoRanks);
      assert.deepEqual([summary.time.wallSeconds, summary.threads, summary.regions], [8, [], []]);
      assert.deepEqual(
        summary.tables.profile.runs.map(({ bucketSeconds, samples }) => bucketSeconds + samples.spans.length),
        [0, 0],
      );
      assert.equal(round(figuresOf(summary, { range: [0, 1] }).metric.total), 20.5);
      assert.match(summary.notes.join('\n'), /no timeline[^]*callers are an estimate/);
    });

    const P_CORE = 'Performance-core (P-core)';
    const E_CORE = 'Efficient-core (E-core)';
    for (const [name, [header, cells]] of Object.entries({
      'a rate': [
        ['Instructions Retired', 'Microarchitecture Usage:CPI Rate', 'Memory Bound:L1 Bound(%)', 'Memory Bound(%)'],
        [2e9, 2, 5, 50],
      ],
      'two kinds of core': [
        [
          ...[
            'Clockticks',
            `Clockticks:${P_CORE}`,
            `Clockticks:${E_CORE}`,
            'Instructions Retired',
            `CPI Rate:${P_CORE}`,
          ],
          ...[P_CORE, E_CORE].map((core) => `${core}:Back-End Bound:Memory Bound(%)`),
        ],
        [4e9, 3e9, 1e9, 2e9, 9, 60, 20],
      ],
    })) {
      it(`finds CPI and memory-bound time in a report with ${name}, and leaves spinning out of the findings`, async () => {
        const { summary } = await summarise(({ library }) => ({
          lines: [
            [...PLACE, 'CPU Time', ...header],
            ['app', 70, 'app', NAME, library, 4, 4, ...cells],
            ['app', 70, 'libiomp5.so', '__kmp_wait', UNKNOWN, UNKNOWN, 20, ...cells.map(() => '')],
          ],
        }));
        assert.deepEqual(totalsOf(summary), { time: 24, 'memory-bound time': 2, cycles: 4e9, instructions: 2e9 });
        assert.deepEqual(pick(summary.findings, 'kind', 'line'), [
          ['memory-bound', 4],
          ['high-cpi', 4],
        ]);
        assert.match(summary.findings.map(({ text }) => text).join(), /about 50% memory bound.* 2\.00 cycles per/);
      });
    }

    it("gives the summary's own memory-bound share where it has one, and not the sum of the rows", async () => {
      async function findingsWith(percent) {
        const { summary } = await summarise(({ library }) => ({
          summary: [
            ...SUMMARY,
            [1, P_CORE, ''],
            [2, 'Memory Bound', percent],
            [1, E_CORE, ''],
            [2, 'Memory Bound', 90],
          ],
          lines: [
            [...PLACE, 'CPU Time', 'Memory Bound(%)'],
            ['app', 70, 'app', NAME, library, 4, 4, 50],
          ],
        }));
        return summary.findings.map(({ text }) => text).join();
      }
      assert.match(await findingsWith(36.4), /^The run is 36\.4% memory bound.*library\.c:4/);
      assert.equal(await findingsWith(12), '');
    });

    it('takes the figure of the kind of core that ran, where there are no cycles to weigh them by', async () => {
      const { summary } = await summarise(() => ({
        functions: [
          ['Function', 'CPU Time', `${E_CORE}:Memory Bound(%)`, `${P_CORE}:Memory Bound(%)`, 'Module'],
          ['both', 2, 10, 20, 'app'],
          ['small', 1, 5, '0.0', 'app'],
        ],
      }));
      assert.deepEqual(
        summary.functions.map(({ counts }) => round(counts['memory-bound time'])),
        [0.4, 0.05],
      );
      assert.deepEqual([summary.findings, summary.hasStacks], [[], false]);
      assert.match(summary.notes.join('\n'), /no call stacks[^]*lines are not known/);
    });

    it('finds a source that has no directory, and reads the result of each rank of an earlier release', async () => {
      const node = newNode();
      node.write('../deep/down/kernel.c', 'first\nsecond\n');
      for (const rank of [0, 1]) {
        const bareLines = [
          ['Process', 'PID', 'Module', 'Function', 'Source File', 'Source Line', 'CPU Time'],
          ['app', 70, 'app', NAME, 'kernel.c', 2, 1 + rank],
        ];
        placeResult(node, `rank-${rank}/result.cn01`, { bareLines });
      }
      const { summary } = await node.summarise('vtune');
      assert.deepEqual(pick(summary.lines, 'file', 'text', 'seconds', 'slowestRank'), [
        [join(node.project, 'deep/down/kernel.c'), 'second', 3, 1],
      ]);
      assert.match(summary.notes.join('\n'), /wall time is not known/);
    });

    it('says when processes have no rank, and keeps their time', async () => {
      const node = newNode();
      for (const rank of [2, 3]) node.write(`rank-${rank}/collection`, 'rank-3\n');
      node.write('rank-3/pids', '71\n');
      const processes = [
        ['Process', 'PID', 'Module', 'Function', 'CPU Time'],
        ['app', 71, 'app', NAME, 3],
        ['app', 72, 'app', NAME, 2],
      ];
      placeResult(node, 'rank-3/result.cn01', { processes });
      const { summary } = await node.summarise('vtune');
      assert.deepEqual(pick(summary.ranks, 'rank', 'seconds'), [
        [3, 3],
        [2, 2],
      ]);
      assert.match(summary.notes.join('\n'), /has not told all the ranks of a node apart/);
    });

    it("splits a GPU's computing tasks by rank where VTune can", async () => {
      const header = [
        'Computing Task',
        'Work Size:Global',
        'Computing Task:Total Time',
        'Computing Task:Instance Count',
      ];
      const occupancy = ['Peak XVE Threads Occupancy(%)', 'XVE Threads Occupancy(%)'];
      const { summary } = await summarise(() => ({
        kernels: [header, [NAME, 4096, 4, 30]],
        kernelsOfRanks: [
          ['Process', 'PID', ...header, ...occupancy],
          ['app (rank 0)', 70, NAME, 4096, 1, 10, 100, 20],
          ['app (rank 1)', 71, NAME, 4096, 3, 20, 100, 60],
          ['app (rank 1)', 71, '[Outside any task]', '', 5, '', '', ''],
        ],
      }));
      assert.deepEqual(pick(summary.kernels, 'name', 'nanoseconds', 'count', 'grid', 'occupancy'), [
        [NAME, 4e9, 30, '4096', 50],
      ]);
      assert.deepEqual(pick(summary.ranks, 'rank', 'seconds'), [
        [1, 3],
        [0, 1],
      ]);
    });

    it('keeps no text of a source that has been saved since', async () => {
      const node = newNode();
      placeResult(node, '.', twoRanks(node));
      await until('a later time', () => {
        appendFileSync(node.library, '\n');
        return statSync(node.library).mtimeMs > statSync(node.path('r000hs.vtune')).ctimeMs;
      });
      const { summary } = await node.summarise('vtune');
      assert.deepEqual(pick(summary.lines, 'text'), [[''], ['']]);
    });

    it("gives VTune's words when it can read nothing, and otherwise counts that node's ranks as missing", async () => {
      const node = newNode();
      for (const rank of [1, 2]) node.write(`rank-${rank}/collection`, 'rank-1\n');
      placeResult(node, 'rank-1/result.cn02', {});
      assert.equal((await node.summarise('vtune')).problem, 'extraction-failed vtune: Error: 0x40000006');

      placeResult(node, 'rank-0/result.cn01', twoRanks(node));
      const { summary } = await node.summarise('vtune');
      assert.deepEqual([round(summary.seconds), summary.missingRanks], [20.5, [1, 2]]);
    });
  });
}
