import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { AWKS, findAwk } from '../support/awks';

const PROGRAM = ['common', 'threads', 'openblas', 'script'].flatMap((name) => [
  '-f',
  join(__dirname, `../../src/profilers/perf/${name}.awk`),
]);

const rowsIn = (text) => text.split('\n').map((row) => row.split('\t'));

/** Each sample is `THREAD LEAF CALLER…`. Gives them back as the extractor has understood them. */
function extract(awk, samples) {
  const printed = samples.map((sample, index) => {
    const [thread, ...symbols] = sample.split(' ');
    const frames = symbols.map((symbol) => `\t1120 ${symbol} (/project/app)\n`);
    return `1/${thread} ${index + 1}.0: 2000000 cpu-clock:u: \n${frames.join('')}\n`;
  });
  const input = ['cpu-clock:u: type: 1, sample_type: IP|TID|TIME|CALLCHAIN|STACK_USER\n', ...printed].join('');
  const scratch = mkdtempSync(join(tmpdir(), 'rp-openblas-'));
  try {
    const costs = execFileSync(findAwk(awk), PROGRAM, { input, env: { scratch }, encoding: 'utf8' });
    const [rows, facts] = ['chains', 'facts'].map((name) => readFileSync(join(scratch, name), 'utf8'));
    const lastFields = (kind) => rowsIn(rows).flatMap((row) => (row[0] === kind ? row.at(-1) : []));
    const symbols = lastFields('address');
    const chains = lastFields('chain').map((chain) => chain.replace(/\d+/g, (id) => symbols[id - 1]));
    return {
      samples: rowsIn(costs.trim()).map(([, , thread, chain]) => thread + chains[chain - 1]),
      hasNote: facts.includes('limit\topenblas'),
    };
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

for (const awk of AWKS) {
  describe(`a sample in OpenBLAS's assembly, under ${awk}`, () => {
    before(function () {
      if (!findAwk(awk)) this.skip();
    });

    it('gets the callers of the one call that there is, before and after that is seen', () => {
      const { samples, hasNote } = extract(awk, [
        '1 dgemm_kernel_ZEN',
        '1 dgemm_oncopy_ZEN dgemm_nn dgemm_ multiply',
        '1 ddot_k_ZEN measure',
        '1 dgemm_kernel_ZEN',
      ]);
      const whole = '1 dgemm_kernel_ZEN dgemm_nn dgemm_ multiply';
      assert.deepEqual([samples[0], samples[3], hasNote], [whole, whole, true]);
    });

    it('gets only the callers that several calls have in common, and not those of a dtrsm just before it', () => {
      const lastAfter = (solving) =>
        extract(awk, ['1 dgemm_oncopy_ZEN dgemm_nn dgemm_ update main', solving, '1 dgemm_kernel_ZEN']).samples.at(-1);
      assert.equal(lastAfter('1 dtrsm_kernel_LN_ZEN dtrsm_ update main'), '1 dgemm_kernel_ZEN update main');
      assert.equal(lastAfter('1 dtrsm_kernel_LN_ZEN dtrsm_ a b c d e update main'), '1 dgemm_kernel_ZEN update main');
      assert.equal(lastAfter('1 dtrsm_kernel_LN_ZEN dtrsm_ elsewhere'), '1 dgemm_kernel_ZEN');
    });

    it('borrows none from another thread or precision, and none where it has its own', () => {
      const samples = [
        '1 dgemm_oncopy_ZEN dgemm_nn dgemm_ multiply',
        '2 dgemm_kernel_ZEN',
        '1 zgemm_kernel_n_ZEN',
        '1 dcopy_k_ZEN',
        '1 dgemm_kernel_SKYLAKEX dsyrk_UN dsyrk_ square',
      ];
      assert.deepEqual(extract(awk, samples), { samples, hasNote: false });
    });
  });
}
