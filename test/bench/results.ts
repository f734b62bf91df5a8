// Times the list of 2,000 and of 20,000 results, a tenth of them collected by hand. Runs in the lab.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { listResults } from '../../src/app/results/store';
import { never } from '../support/environment';
import { scratch } from '../support/lab';
import { newCluster } from '../support/sessions';
import { median } from './measure';

const RECORD = {
  format: 1,
  tool: 'perf',
  command: 'srun -n 4 {profiler} ./app',
  cwd: '~',
  job: '1',
  allocation: 'rp-0',
};
const OURS = {
  'result.json': `${JSON.stringify(RECORD)}\nEND\n`,
  status: '0 1.5 0\nEND\n',
  'summary.tsv': 'format\t1\nEND\n',
  'output.log': '',
  'rank-0/perf.data': 'x',
};

async function main() {
  for (const count of [2000, 20_000]) {
    const resultsDirectory = scratch();
    for (let number = 0; number < count; number++) {
      mkdirSync(`${resultsDirectory}/${number}/rank-0`, { recursive: true });
      for (const [name, text] of Object.entries(number % 10 ? OURS : { 'perf.data': 'x' }))
        writeFileSync(`${resultsDirectory}/${number}/${name}`, text);
    }
    const cluster = newCluster({ host: 'hpc', resultsDirectory });
    await cluster.connect(never);
    const seconds = [];
    for (let turn = 0; turn < 3; turn++) {
      const startedAt = performance.now();
      assert.equal((await listResults(cluster.loginNode, never)).length, count);
      seconds.push((performance.now() - startedAt) / 1000);
    }
    console.log(`${count} results: listed in ${median(seconds).toFixed(2)} s`);
    cluster.disconnect();
  }
}

void main();
