import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { AWKS } from '../support/awks';
import { useLocalNodes } from '../support/localNode';
import { perfReport, sum } from '../support/transcripts';
import { until } from '../support/until';

/** Says that it has started, and stays until it is stopped. */
const STAY = `sh -c 'echo started; exec tail -f /dev/null'`;

const saidIn = (output) => output.split('\n').filter((line) => line && !line.includes('== '));

function assertHasSamples({ summary }) {
  const seconds = sum(perfReport('perf/rank1', 'pid').map(([each]) => each));
  assert.ok(Math.abs(summary.seconds - seconds) < 1e-6, `${summary.seconds} is not ${seconds}`);
}

function useNodesWithSamples(awk) {
  const newNode = useLocalNodes(awk);
  return () => {
    const node = newNode();
    node.replay('perf/rank1', 'rank-0/perf.data');
    node.replay('nsys/ranges', 'rank-0/report.nsys-rep');
    return node;
  };
}

async function interrupted(node, task) {
  const collecting = node.collect(task);
  await until('it to start', () => node.read('output.log')?.includes('started'));
  node.write(join(node.run, 'interrupt'), 'user\n');
  const outcome = await collecting;
  await until('its processes to end', () => node.processes().length === 0);
  return outcome;
}

// Between them, these two reach the steps' awk for free space, wall time and a shell's descendants.
for (const awk of AWKS) {
  describe(`a collection, under ${awk}`, () => {
    const newNode = useNodesWithSamples(awk);

    it("runs the user's lines in order, and leaves a status and a summary", async () => {
      const node = newNode();
      const outcome = await node.collect({
        setup: ['export A=setup'],
        build: 'echo "build $A $PWD"; export B=build',
        before: 'echo before; export C=before',
        command: `sh -c 'echo "program $A \${B-unset} $C"'`,
        after: 'echo after',
      });
      assert.deepEqual([outcome.exitCode, outcome.status, outcome.cause, outcome.problem], [0, '0', '', undefined]);
      assert.match(outcome.seconds, /^\d+(\.\d+)?$/);
      assert.deepEqual(saidIn(node.read('output.log')), [
        `build setup ${node.project}`,
        'before',
        'program setup unset before',
        'after',
      ]);
      assert.deepEqual(outcome.output.match(/(?<=== )\w+/g), ['building', 'checking', 'collecting', 'summarising']);
      assert.deepEqual(readdirSync(node.result).sort(), [
        'conditions',
        'output.log',
        'rank-0',
        'status',
        'summary.tsv',
      ]);
      assert.equal(node.read(join(node.run, 'environment')), undefined);
      assertHasSamples(outcome);
    });

    it("stops a build's processes at an interrupt, and collects nothing", async () => {
      const node = newNode();
      const outcome = await interrupted(node, { build: `${STAY}; echo built`, command: 'echo program' });
      assert.deepEqual([outcome.status, outcome.cause, outcome.problem], ['failed', 'user', 'cancelled user']);
      assert.doesNotMatch(outcome.output, /^(built|program)$/m);
    });
  });
}

describe('a collection', () => {
  const newNode = useNodesWithSamples('mawk');

  for (const [tool, command, status] of [
    ['perf', 'sh -c "exit 3"', 3],
    ['perf', `{profiler} sh -c 'kill -s TERM $$'`, 143],
    ['nsys', '{profiler} sh -c "exit 4"', 4],
  ]) {
    it(`keeps what ${tool} has of a program that ends with ${status}, and runs \`after\``, async () => {
      const outcome = await newNode().collect({ tool, command, after: 'echo after; exit 9' });
      assert.deepEqual([outcome.exitCode, outcome.status, outcome.cause], [0, String(status), '']);
      assert.deepEqual(outcome.summary.failedRanks, [{ rank: 0, status }]);
      assert.deepEqual(outcome.summary.missingRanks, []);
      assert.deepEqual(saidIn(outcome.output), ['after']);
    });
  }

  for (const signal of ['TERM', 'HUP', 'USR1', 'USR2', 'ALRM']) {
    it(`keeps its summary if the job gets ${signal} just as the last step starts`, async () => {
      const after = `sed -i '1a [ "$1" != finish ] || { echo signalled; kill -s ${signal} $$; }' "$RP_RUN/steps.sh"`;
      const outcome = await newNode().collect({ command: 'true', after });
      assert.deepEqual([outcome.exitCode, saidIn(outcome.output)], [0, ['signalled']]);
      assertHasSamples(outcome);
    });
  }

  const REFUSALS = {
    'a set-up line that exits': [{ setup: ['exit'] }, /^setup-failed$/],
    'a directory that is not there': [{ cwd: '/no/such directory' }, /^directory-missing \/no\/such directory$/],
    'a build that fails': [{ build: 'false' }, /^build-failed$/],
    'a build that fails early under its own `set -e`': [{ build: 'set -e; false; true' }, /^build-failed$/],
    'a `before` that fails': [{ before: 'false' }, /^build-failed$/],
    'a `before` that exits': [{ before: 'exit 0' }, /^build-failed$/],
    "a tool that is not on the user's PATH": [{ before: 'PATH=/no/tools' }, /^tool-not-found$/],
    'a program that is not there': [{ command: './absent input' }, /^program-not-found \.\/absent$/],
    'a perf that may not sample': [{ before: 'export STANDIN_REFUSES=try.data' }, /^perf-forbidden .*No permission/],
    'a script with a launcher and no mark': [
      { command: 'bash launches.sh' },
      /^launcher-unmarked the launcher in launches\.sh$/,
    ],
  };
  for (const [name, [task, problem]] of Object.entries(REFUSALS)) {
    it(`refuses ${name}, and runs no program`, async () => {
      const node = newNode();
      node.write(join(node.project, 'launches.sh'), 'echo program\n# {profiler}\nmpirun -n 2 ./app\n');
      const outcome = await node.collect({ command: 'echo program', ...task });
      assert.match(outcome.problem, problem);
      assert.equal(node.read('problem'), node.read(join(node.run, 'problem')));
      assert.deepEqual([outcome.exitCode, outcome.status], [1, 'failed']);
      assert.deepEqual(readdirSync(node.result).sort(), ['output.log', 'problem', 'status']);
      assert.doesNotMatch(outcome.output, /^program$/m);
    });
  }

  it("does not run a rank's program when its perf cannot start", async () => {
    const outcome = await newNode().collect({ before: 'export STANDIN_REFUSES=rank-0', command: 'echo program' });
    assert.deepEqual([outcome.exitCode, outcome.problem, outcome.summary], [1, 'profiler-failed', undefined]);
    assert.deepEqual(new Set(saidIn(outcome.output)), new Set(['No permission to enable the event.']));
  });

  it("is not upset by the user's variables and functions that have our names, and hands the variables on", async () => {
    const names = 'result tool directory ranks program script marker scratch summary_directory status phase'.split(' ');
    const outcome = await newNode().collect({
      before: [
        `export ${names.map((name) => `${name}=4`).join(' ')}`,
        'publish() { :; }; mv() { :; }; export -f publish mv',
        'IFS=/',
      ].join('\n'),
      command: `{profiler} printenv ${names.join(' ')}`,
    });
    assert.deepEqual(
      saidIn(outcome.output),
      names.map(() => '4'),
    );
    assert.equal(outcome.status, '0');
    assertHasSamples(outcome);
  });

  it("gives a failing program's status under the user's `set -euC`, and hands exported options on", async () => {
    const outcome = await newNode().collect({
      before: 'set -euCf -o pipefail; export SHELLOPTS',
      command: `{profiler} sh -c 'echo $SHELLOPTS; exit 3'`,
      after: 'echo after',
    });
    assert.equal(outcome.status, '3');
    assert.match(saidIn(outcome.output).join(' '), /^\S*errexit\S*noclobber\S* after$/);
    assert.doesNotMatch(outcome.output, /privileged/);
    assertHasSamples(outcome);
  });

  it("hands perf the task's options, each as one word", async () => {
    const node = newNode();
    await node.collect({ command: 'true', stacks: 'fp', toolArgs: `-e 'task clock' -m 4` });
    assert.match(
      readFileSync(join(node.root, 'recorded'), 'utf8'),
      /^<record><-F><999><-N><--call-graph><fp><-e><task clock><-m><4>(<--[a-z-]+>)+<-p><\d+><-o><[^>]*\/rank-0\/perf\.data>/m,
    );
  });

  for (const tool of ['perf', 'nsys']) {
    it(`keeps what ${tool} has at an interrupt, and runs \`after\``, async () => {
      const outcome = await interrupted(newNode(), { tool, command: `{profiler} ${STAY}`, after: 'echo after' });
      assert.deepEqual([outcome.exitCode, outcome.status, outcome.cause], [0, 'interrupted', 'user']);
      assert.equal(saidIn(outcome.output).at(-1), 'after');
      if (tool === 'perf') assertHasSamples(outcome);
      else
        assert.deepEqual(
          outcome.summary.ranges.map(({ count }) => count),
          [3, 1],
        );
    });
  }

  it('waits for the collection whose turn it is', async () => {
    const node = newNode();
    const other = join(node.allocation, 'runs/collect.0');
    for (const file of ['work', 'request', 'turn']) node.write(join(other, file), '');
    const collecting = node.collect({ command: `test -e ${other}/exit` });
    await until('it to wait', () => node.read(join(node.run, 'step')) === 'waiting\n');
    node.write(join(other, 'exit'), '0\nEND\n');
    assert.equal((await collecting).status, '0');
  });
});
