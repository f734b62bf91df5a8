import assert from 'node:assert/strict';
import { runCli } from '../support/cli';

describe('wrong usage of the command line', () => {
  const mistakes = [
    [['open'], /missing required argument/],
    [['close', 'a'], /unknown command/],
    [['open', 'a', '--walltime', '1:30'], /--walltime: "1:30" could mean 1h30m or 1m30s/],
    [['open', 'a', '--nodes', 'two'], /--nodes: expected a whole number/],
    [['open', 'a', '--idle-release', '5'], /--idle-release: /],
    [['open', 'a', '--scheduler', 'lsf'], /--scheduler: .*"slurm"/],
    [['open', 'a', '--allow-route', 'any'], /--allow-route: .*"exec"/],
    [['open', 'a', '--command', ' '], /--command is empty/],
  ];
  for (const [args, words] of mistakes) {
    it(`exits with 2 for ${args.join(' ')}`, async () => {
      const { status, stderr, lines } = await runCli(...args);
      assert.deepEqual([status, lines], [2, []]);
      assert.match(stderr, words);
    });
  }
});
