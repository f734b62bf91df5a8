import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { followScript, parseRunNews } from '../../src/supervisor/runFiles';
import { useLocalNodes } from '../support/localNode';

describe("a run's news", () => {
  const newNode = useLocalNodes('mawk');

  it('has the output whole if the step changes while it is read', () => {
    const node = newNode();
    node.write(join(node.run, 'output'), 'The answer is 42\n');
    // What a reader gets if "collecting" replaces "checking" between two of its reads.
    node.write(join(node.run, 'step'), 'checking\ng\n');
    const reply = execFileSync('sh', ['-c', followScript(node.run, 0, 0)], { encoding: 'utf8' });
    const { step, refusal, output } = parseRunNews(reply);
    assert.deepEqual([step, refusal, output.toString()], ['checking', '', 'The answer is 42\n']);
  });
});
