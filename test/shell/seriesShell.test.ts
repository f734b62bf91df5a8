import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { useLocalNodes } from '../support/localNode';
import { until } from '../support/until';

describe('a series', () => {
  const newNode = useLocalNodes('mawk');

  function nodeFor(trials) {
    const node = newNode();
    for (let number = 1; number <= trials; number++)
      node.replay('nsys/ranges', `trial-${number}/rank-0/report.nsys-rep`);
    return node;
  }
  const collect = (node, task) => node.collect({ tool: 'nsys', ...task });
  const saidIn = (output) => output.split('\n').filter((line) => line && !line.includes('== '));
  const statusesIn = (node) =>
    node
      .read('trials')
      .trim()
      .split('\n')
      .map((number) => `${number}: ${node.read(`trial-${number}/status`).split(' ')[0]}`);

  it('builds once, and runs the other lines for each point in turn, with its value as text', async () => {
    const node = nodeFor(4);
    const { output, exitCode, status } = await collect(node, {
      vary: `N=it's $HOME,2`,
      repeat: 2,
      build: 'echo "build ${N-unset}"',
      before: 'export SEEN="${SEEN-}x"; echo "before $N"',
      command: `{profiler} sh -c 'echo "program $N $SEEN"'`,
      after: 'echo after',
    });
    const round = ["it's $HOME", '2'].flatMap((value) => [`before ${value}`, `program ${value} x`, 'after']);
    assert.deepEqual(saidIn(output), ['build unset', ...round, ...round]);
    assert.deepEqual([exitCode, status, statusesIn(node)], [0, 'ended', ['1: 0', '2: 0', '3: 0', '4: 0']]);
    assert.deepEqual(readdirSync(node.path('trial-4')).sort(), ['conditions', 'rank-0', 'status', 'summary.tsv']);
  });

  it('goes on after a point that fails, under `set -e` too, and does not repeat that point', async () => {
    const node = nodeFor(6);
    const { exitCode, problem, output } = await collect(node, {
      vary: 'N=1,2,3',
      repeat: 2,
      setup: ['export SHELLOPTS; set -e'],
      before: '[ $N != 1 ]; echo "ready $N"',
      command: `sh -c 'exit $((N == 2 ? 7 : 0))'`,
    });
    assert.deepEqual([exitCode, problem, statusesIn(node)], [0, undefined, ['1: failed', '2: 7', '3: 0', '6: 0']]);
    assert.deepEqual(
      [saidIn(output), node.read('trial-1/problem')],
      [['ready 2', 'ready 3', 'ready 3'], 'build-failed \nEND\n'],
    );
  });

  for (const [task, problem] of [
    [{ build: 'false' }, 'build-failed'],
    [{ command: './absent' }, 'program-not-found ./absent'],
  ]) {
    it(`refuses with ${problem} where no trial has run`, async () => {
      const outcome = await collect(nodeFor(1), { repeat: 3, command: 'true', ...task });
      assert.deepEqual([outcome.exitCode, outcome.problem], [1, problem]);
    });
  }

  it('keeps what it has at an interrupt, runs `after`, and starts no further trial', async () => {
    const node = nodeFor(3);
    const command = `{profiler} sh -c '[ $N = 1 ] || { echo started; exec tail -f /dev/null; }'`;
    const collecting = collect(node, { vary: 'N=1,2,3', command, after: 'echo "after $N"' });
    await until('it to start', () => node.read('output.log')?.includes('started'));
    node.write(join(node.run, 'interrupt'), 'user\n');
    const { cause, output } = await collecting;
    assert.deepEqual([cause, statusesIn(node), saidIn(output).at(-1)], ['user', ['1: 0', '2: interrupted'], 'after 2']);
    await until('its processes to end', () => node.processes().length === 0);
  });
});
