import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { python } from '../../scripts/lib/conda.mjs';
import { bareLauncherIn } from '../../src/app/profiling/command';
import { suggestTool } from '../../src/app/profiling/suggestions';
import { summaryIn } from '../../src/app/results/contents';
import { reportedProblem } from '../../src/app/results/problems';
import { AWKS } from '../support/awks';
import { useLocalNodes } from '../support/localNode';
import { FIXTURES } from '../support/recordings';
import { summaryText } from '../support/tables';
import { until } from '../support/until';

const [WORK, REST] = [11, 15];
const SETUP = [`PATH=${python.prefix}/bin:$PATH`];
const atLine = ({ lines }, number) => lines.find(({ file, line }) => file.endsWith('/phases.py') && line === number);
const saidIn = (output) => output.split('\n').filter((line) => line && !line.includes('== '));

function assertAbout(seconds, expected) {
  assert.ok(seconds > 0.4 * expected && seconds < 1.6 * expected, `${seconds} is far from ${expected}`);
}

describe('the real py-spy', () => {
  const newNode = useLocalNodes('mawk');
  before(function () {
    if (!existsSync(python.prefix)) this.skip();
  });

  function start(command, task = {}) {
    const node = newNode();
    cpSync(join(FIXTURES, 'programs/python'), node.project, { recursive: true });
    return { node, done: node.collect({ tool: 'py-spy', setup: SETUP, command, ...task }) };
  }
  const collect = (command, task?) => start(command, task).done;

  it("marks the line that works, keeps a sleep apart, and says nothing in the program's output", async () => {
    const { summary, status, output } = await collect('python phases.py say=0 rest=2 work=2', { toolArgs: '-r 40' });
    assert.deepEqual([status, saidIn(output)], ['0', ['started']]);
    assert.deepEqual([summary.lines[0].line, summary.lines[0].text], [WORK, 'while time.time() < end: pass']);
    assertAbout(summary.lines[0].seconds, 2);
    assert.ok((atLine(summary, REST)?.seconds ?? 0) < 0.3);
    assertAbout(summary.time.blockedSeconds, 2);
    assert.equal(summary.findings.find(({ kind }) => kind === 'blocked').line, REST);
  });

  for (const phase of ['thread', 'process']) {
    it(`follows a ${phase}, and does not call the wait for it blocked`, async () => {
      const { summary } = await collect(`python phases.py ${phase}=3`);
      assertAbout(atLine(summary, WORK).seconds, 3);
      assert.ok(summary.time.blockedSeconds < 1.5, `${summary.time.blockedSeconds}`);
    });
  }

  it('finds each Python of a script, however late it starts', async () => {
    const { summary, status } = await collect('sleep 3; python phases.py work=2; sleep 1; python phases.py work=4');
    assert.equal(status, '0');
    assert.ok(atLine(summary, WORK).seconds > 3.3, `${atLine(summary, WORK).seconds}`);
  });

  it("keeps the program's exit status or signal, and its samples", async () => {
    const outcomes = await Promise.all(['exit=3', 'signal=11'].map((end) => collect(`python phases.py work=3 ${end}`)));
    assert.deepEqual(
      outcomes.map(({ status, summary }) => [status, summary.lines[0].line]),
      [
        ['3', WORK],
        ['139', WORK],
      ],
    );
  });

  it('gives the program its input, and the signals and files that it would have had', async () => {
    const script = `import os, sys; print(input(), os.listdir("/proc/self/fd"), [l for l in open("/proc/self/status") if l.startswith(("SigIgn", "SigBlk"))], flush=True); os.system("sleep 2")`;
    const line = (mark) => `echo typed | ${mark} python -c '${script}'`;
    const [byHand, profiled] = saidIn((await collect(`${line('')}; ${line('{profiler}')}`)).output);
    assert.match(byHand, /^typed/);
    assert.equal(profiled, byHand);
  });

  it('keeps its samples at Stop, and is an ancestor of Python, as ptrace_scope 1 demands', async () => {
    const { node, done } = start('python phases.py work=3 say=0 work=600');
    await until('it to start', () => node.read('output.log')?.includes('started'));
    const ancestors = [];
    for (let pid = node.read('rank-0/pid').trim(); Number(pid) > 1;) {
      const status = readFileSync(`/proc/${pid}/status`, 'utf8');
      ancestors.push(/^Name:\s*(.*)/m.exec(status)[1]);
      pid = /^PPid:\s*(\d+)/m.exec(status)[1];
    }
    node.write(join(node.run, 'interrupt'), 'user\n');
    const { status, cause, summary } = await done;
    assert.deepEqual([status, cause, summary.lines[0].line], ['interrupted', 'user', WORK]);
    assert.equal(ancestors.filter((name) => name === 'py-spy').length, 2, String(ancestors));
    await until('its processes to end', () => node.processes().length === 0);
  });

  it('ends the program, with its own words, if it cannot record', async () => {
    const { problem, output } = await collect('python phases.py work=600', { toolArgs: '--no-such-flag' });
    assert.equal(problem, 'profiler-failed');
    assert.match(output, /unexpected argument '--no-such-flag'/);
  });

  it('gives its words too if the program ends before it has given up', async () => {
    const wait = `while not any(map(os.path.getsize, glob.glob(os.environ["RP_OUTPUT"] + "/*.pyspy.log"))): pass`;
    const { problem } = await collect(`python -c 'import glob, os\n${wait}'`, { toolArgs: '--no-such-flag' });
    const { code, message } = reportedProblem(problem, { place: 'cn01', tool: 'py-spy', output: '' });
    assert.equal(code, 'python-not-seen');
    assert.match(message, /ended before py-spy could record it: error: unexpected argument/);
  });

  it('says so if the command has no Python', async () => {
    assert.equal((await collect('sleep 0.1')).problem, 'python-not-seen');
  });

  it('agrees with the counts in a recording that was made by hand', async () => {
    const node = newNode();
    const words = ['record', '-f', 'raw', '--full-filenames', '-o', node.path('own.pyspy'), '--'];
    const program = [`${python.prefix}/bin/python`, join(FIXTURES, 'programs/python/phases.py'), 'work=2'];
    // Its status is now and then 1 after a good recording.
    execFileSync('sh', ['-c', '"$@" >/dev/null 2>&1; :', '-', `${python.prefix}/bin/py-spy`, ...words, ...program]);
    node.write('../../bin/py-spy', '');
    const count = new RegExp(`phases.py:${WORK}\\) (\\d+)$`, 'm').exec(node.read('own.pyspy'))[1];
    const { summary } = await node.summarise('py-spy');
    assert.equal(Math.round(100 * atLine(summary, WORK).seconds), Number(count));
  });
});

for (const awk of AWKS) {
  describe(`py-spy's extractor, under ${awk}`, () => {
    const newNode = useLocalNodes(awk);

    async function summaryOf(files) {
      const node = newNode();
      node.write('../../bin/py-spy', '');
      node.write('rank-0/facts', 'rate\t50\nstacks\tnative\nbegan\t100\n');
      node.write('rank-0/ended', 'ended\t130\n');
      for (const [name, lines] of Object.entries(files)) node.write(`rank-0/${name}`, `${lines.join('\n')}\n`);
      return (await node.summarise('py-spy')).summary;
    }
    const MAIN = '<module> (/work/my (old) a;pp/run.py:9)';
    const linesOf = ({ lines }) => lines.map(({ line, seconds }) => [line, Number(seconds.toFixed(3))]);

    it("charges a library's time to the user's line, though its environment lies in the project", async () => {
      const process = 'process 6:"bash -c a; b 2\nc";process 7:"python -c x; y";thread (7): MainThread';
      const summary = await summaryOf({
        '7.pyspy': [
          `${process};${MAIN};solve (/work/my (old) a;pp/.venv/lib/python3.12/site-packages/numpy/linalg.py:400) 100`,
          `${process};${MAIN};f (/work/my (old) a;pp/run.py:3);g(int) const (lib.cpp:8);0x7f12 (/lib/libm.so.6) 50`,
          `${process};${MAIN};wait (/work/my (old) a;pp/run.py:5);PMPI_Barrier (/lib/libmpi.so.12) 25`,
          `${process};${MAIN};_load (<frozen importlib._bootstrap>:12) 5`,
        ],
      });
      assert.deepEqual(linesOf(summary), [
        [9, 2.1],
        [3, 1],
        [5, 0.5],
      ]);
      assert.deepEqual(
        summary.mpiCalls.map(({ name, line }) => [name, line]),
        [['MPI_Barrier', 5]],
      );
      assert.ok(summary.functions.some(({ name }) => name === 'g(int) const'));
      assert.deepEqual([summary.time.wallSeconds, summary.seconds.toFixed(3)], [30, '3.600']);
    });

    const both = (thread) => ({
      '7.pyspy': [`thread (7);${MAIN};f (/work/run.py:3);exp (/lib/libm.so.6) 500`, `thread (7);${MAIN} 100`],
      '7.idle': [
        `thread (${thread});${MAIN};f (/work/run.py:3) 540`,
        `thread (${thread});${MAIN} 400`,
        'thread (0x7F00);_bootstrap (/usr/lib/python3.9/threading.py:9);wait (/usr/lib/python3.9/threading.py:3) 940',
      ],
    });
    for (const thread of ['7', '0x7FAB']) {
      it(`takes for idle only what is beyond chance, and only in the main thread ${thread}`, async () => {
        assert.equal((await summaryOf(both(thread))).time.blockedSeconds, 6);
      });
    }

    it('takes nothing for idle, and says why, when py-spy has fallen behind', async () => {
      const { time, notes } = await summaryOf({ ...both(7), '7.pyspy.log': ['1.2s behind in sampling, results may'] });
      assert.equal(time.blockedSeconds, 0);
      assert.match(notes.join(), /could not keep up/);
    });
  });
}

describe('py-spy is suggested', () => {
  it('for a Python command, unless the tool is for GPUs', () => {
    const commands = [
      'python3.12 -m app',
      'srun {profiler} ./train.py',
      'env A=1 .venv/bin/python "my app"',
      './pythonic',
    ];
    assert.deepEqual(
      commands.map((command) => suggestTool('perf', command)?.id),
      ['py-spy', 'py-spy', 'py-spy', undefined],
    );
    for (const tool of ['py-spy', 'nsys']) assert.equal(suggestTool(tool, 'python app.py'), undefined);
  });

  it("by perf's result of a Python program, unless its time is in the user's compiled code", () => {
    const kindsFor = (samples) => {
      const packed = gzipSync(summaryText([samples])).toString('base64');
      return summaryIn(packed, 'hpc', { path: '', tool: 'perf' }, []).findings.map(({ kind }) => kind);
    };
    const interpreter = 'PyEval /lib/libpython3.9.so.1.0';
    assert.deepEqual(kindsFor([[interpreter, 1]]), ['better-tool']);
    assert.deepEqual(kindsFor([[`${interpreter} > kernel /work/solver/own.so kernel.c:3`, 1]]), []);
    assert.deepEqual(kindsFor([['dgemm /lib/libblas.so', 1]]), []);
  });

  it('with a way to install it, if it is missing', () => {
    const { remedy } = reportedProblem('tool-not-found', { place: 'hpc', tool: 'py-spy', output: '' });
    assert.match(remedy, /no root.*pip install py-spy.*"setup"/);
  });
});

describe('a mark after torchrun', () => {
  it('is refused where torchrun would give it to Python', () => {
    const commands = [
      'torchrun --nproc-per-node 2 {profiler} train.py',
      'srun {profiler} torchrun train.py',
      'srun torchrun --no-python {profiler} python train.py',
      'torchrun prepare.py && {profiler} python train.py',
    ];
    assert.deepEqual(commands.map(bareLauncherIn), ['torchrun', 'torchrun', undefined, undefined]);
    assert.match(
      reportedProblem('launcher-unmarked torchrun', { place: 'hpc' }).remedy,
      /--no-python \{profiler\} python/,
    );
  });
});
