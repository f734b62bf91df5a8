import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { describeContract } from '../contract/contract';
import { assertNothingLeft, SITES } from '../support/lab';

describe('the contract', () => {
  after(() => Promise.all(Object.values(SITES).map(assertNothingLeft)));

  for (const { alias } of Object.values(SITES)) describeContract({ host: alias });
  describeContract({ host: 'hpc', name: 'a workstation', scheduler: 'none' });
  describeContract({ host: 'local', name: 'this computer', scheduler: 'none' });

  it('can be pointed at any alias', () => {
    const args = ['scripts/contract.mjs', 'pbs', '{"queue": "debug"}'];
    const { status, stdout } = spawnSync(process.execPath, args, { encoding: 'utf8' });
    assert.deepEqual([status, /(\d+) passing/.exec(stdout)?.[1]], [0, '12'], stdout);
  });
});
