import assert from 'node:assert/strict';
import { slurm } from '../../src/schedulers/slurm';

const printed = (...lines) => ({ status: 0, stdout: lines.join('\n'), stderr: '' });

describe('Slurm', () => {
  it('reads jobs', () => {
    const jobs = slurm.jobs.parse(
      printed(
        '1|RUNNING|None|cn01|1-02:03:04|a|b',
        '2|RUNNING|None|cn02|59:59|c',
        '3|RUNNING|None|cn02|UNLIMITED|d',
        '4|PENDING|JobHeldUser|n/a|5:00|e',
        '5|TIMEOUT|TimeLimit|cn01|0:00|f',
        '6|SOMETHING_NEW|None|n/a|0:00|g',
      ),
    );
    assert.deepEqual(jobs, [
      { id: '1', name: 'a|b', state: 'running', node: 'cn01', secondsLeft: 93784 },
      { id: '2', name: 'c', state: 'running', node: 'cn02', secondsLeft: 3599 },
      { id: '3', name: 'd', state: 'running', node: 'cn02', secondsLeft: undefined },
      { id: '4', name: 'e', state: 'held', reason: 'JobHeldUser' },
      { id: '5', name: 'f', state: 'ended', reason: 'it reached its walltime' },
      { id: '6', name: 'g', state: 'queued', reason: '' },
    ]);
  });

  it('takes a time-out for unknown, whatever the exit code', () => {
    const stderr = 'slurm_load_jobs error: Socket timed out on send/recv operation';
    for (const status of [0, 1]) assert.equal(slurm.jobs.parse({ status, stdout: '', stderr }), undefined);
    assert.deepEqual(slurm.parseSubmission({ status: 1, stdout: '', stderr }), { outcome: 'uncertain' });
  });

  it('lists a node in two partitions once, and reads the marks on states', () => {
    const nodes = slurm.nodes.parse(
      printed('a|idle~|4|(null)|none', 'a|idle~|4|(null)|none', 'b|idle*|4|x,y|none', 'c|draining|4|x|bad | fan'),
    );
    assert.deepEqual(
      nodes.map(({ name, state, features, note }) => [name, state, features, note]),
      [
        ['a', 'free', [], undefined],
        ['b', 'down', ['x', 'y'], undefined],
        ['c', 'offline', ['x'], 'bad | fan'],
      ],
    );
  });

  it("finds the id after a site's notice and before a cluster's name", () => {
    assert.deepEqual(slurm.parseSubmission(printed('Charging project 42', '1234;alpha')), {
      outcome: 'accepted',
      id: '1234',
    });
  });
});
