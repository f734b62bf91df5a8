import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { appendFileSync, writeFileSync } from 'node:fs';
import { readOutput, readSource } from '../../src/app/results/contents';
import { findResult, nameResult } from '../../src/app/results/store';
import { byHand } from '../support/attribution';
import { BUILT_CLI, runCli } from '../support/cli';
import { never } from '../support/environment';
import { useLab } from '../support/lab';
import { profile, project } from '../support/profiling';
import { newCluster } from '../support/sessions';

describe('a result', () => {
  useLab();

  async function collected(task = { command: 'echo "it\'s out"' }) {
    const cwd = project();
    const cluster = newCluster({ host: 'hpc', resultsDirectory: `${cwd}/results`, tasks: 2 });
    const { result } = await profile(cluster, { cwd, ...task });
    return { cwd, result, loginNode: cluster.loginNode };
  }

  it("gives the view's answer in a terminal", async () => {
    const { result } = await collected({
      build: 'mpicc -g -O1 -o app stencil.c',
      command: 'mpiexec -n 2 {profiler} ./app',
    });
    const [node, cli] = BUILT_CLI;
    const text = execFileSync(node, [cli, 'report', 'hpc', result.path], { encoding: 'utf8' });
    assert.match(text, /^Wall time\n.* your code \d.*\nFindings\n {2}Rank 1 is the slowest/);
    assert.match(
      text,
      /^Hot path\n.*% {2}main · stencil\.c:\d+\n.*% {3}(weigh|smooth|PMPI_Barrier) · stencil\.c:\d+$/m,
    );
    assert.match(text, /stencil\.c:12\n +for \(int k = 0; k < 24; k\+\+\) weight = 1 \/ weight;$/m);

    const [{ hotPath }] = (await runCli('report', 'hpc', result.path)).lines;
    assert.deepEqual([hotPath[0].name, hotPath[0].totalShare > 0.8], ['main', true]);
  });

  it('keeps its name, also where it was collected by hand', async () => {
    const { cwd, result, loginNode } = await collected();
    byHand(cwd, 'perf record -q -o perf.data true');
    for (const path of [result.path, `${cwd}/perf.data`]) {
      for (const name of ['it\'s "$HOME" \\n größer', '']) {
        await nameResult(loginNode, await findResult(loginNode, path, never), name, never);
        assert.equal((await findResult(loginNode, path, never)).name, name || undefined);
      }
    }
  });

  it('gives its output, or the end of a long one', async () => {
    const { result, loginNode } = await collected();
    assert.match(await readOutput(loginNode, result, never), /^it's out$/m);
    appendFileSync(`${result.path}/output.log`, `${'step\n'.repeat(3e6)}the end\n`);
    const text = await readOutput(loginNode, result, never);
    assert.match(text.slice(0, 100), /^\[These are the last 10 MB of 16 MB\./);
    assert.ok(text.endsWith('the end\n') && text.length < 10.1e6);
  });

  it('has its sources read from the cluster, unless they are gone or too large', async () => {
    const cwd = project({ "it's $odd.c": 'int größe;\r\n', 'empty.c': '' });
    const loginNode = await newCluster({ host: 'hpc' }).connect(never);
    assert.equal(await readSource(loginNode, `${cwd}/it's $odd.c`, never), 'int größe;\r\n');
    assert.equal(await readSource(loginNode, `${cwd}/empty.c`, never), '');
    await assert.rejects(readSource(loginNode, `${cwd}/gone.c`, never), {
      code: 'source-unreadable',
      message: /No such file/,
    });
    writeFileSync(`${cwd}/large.c`, Buffer.alloc(11e6));
    await assert.rejects(readSource(loginNode, `${cwd}/large.c`, never), { message: /11 MB, and the limit is 10 MB/ });
  });
});
