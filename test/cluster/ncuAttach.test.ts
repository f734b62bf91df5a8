import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { runCli, startCli } from '../support/cli';
import { afterTest, assertNothingLeft, HPC_NODES, on, processesOn, setVariable, SITES, useLab } from '../support/lab';
import { BUILD_CUDA_PROGRAM, LOAD_DRIVER, LOAD_TOOLS, ncu, NSIGHT, OLD_NSIGHT } from '../support/nsight';
import { project } from '../support/profiling';
import { until } from '../support/until';

const { hpc } = SITES;

function attachArguments(command, ...options) {
  const setup = ['--setup', LOAD_TOOLS, '--setup', LOAD_DRIVER, '--build', BUILD_CUDA_PROGRAM];
  return ['ncu-attach', 'hpc', '--cwd', project(), ...setup, ...options, '--', ...command.split(' ')];
}

describe('the real Nsight Compute, attached through a jump host', () => {
  useLab();
  beforeEach(() => setVariable('PATH', `${NSIGHT}:${process.env.PATH}`));

  it('finds the program in its usual ports, although the first is taken at both ends, and runs it to its end', async () => {
    const local = createServer((socket) => socket.destroy());
    await once(local.listen(49152, '127.0.0.1'), 'listening');
    afterTest(() => local.close());
    for (const port of [49152, 61152]) {
      const { stdout: pid } = on('cn01', `socat TCP-LISTEN:${port},fork /dev/null >/dev/null 2>&1 & echo $!`);
      afterTest(() => process.kill(Number(pid)));
    }

    const cli = startCli(attachArguments('./app', '--node', 'cn01'));
    const { port, node, version } = await cli.state('ready');
    assert.deepEqual([port, node, version], [49153, 'cn01', '2026.1.0.0']);
    assert.match(on('cn01', 'ss -Hltnp sport = 61153').stdout, /"app"/);
    assert.match(await ncu('--mode=attach', '--hostname', '127.0.0.1'), /Connected to process \d+ .*\/app/);

    const { status, lines, stderr } = await cli.exit;
    assert.deepEqual([status, lines.at(-1)], [0, { state: 'done', status: 0 }]);
    assert.match(stderr, /has no login[^]*cuInit has returned/);
    await assertNothingLeft(hpc);
  });

  it('gives each rank a port, on either node, and Ctrl+C ends them all', async () => {
    const cli = startCli(attachArguments('srun {profiler} ./app', '--nodes', '2', '--tasks', '2'));
    const ready = [await cli.state('ready'), await cli.state('ready', 2)].sort((a, b) => a.rank - b.rank);
    assert.deepEqual(ready.map(({ port }) => port).sort(), [49152, 49153]);
    assert.deepEqual(
      ready.map(({ node }) => node),
      HPC_NODES,
    );
    const attached = await ncu(
      '--mode=attach',
      '--hostname',
      '127.0.0.1',
      '--port',
      String(ready[1].port),
      '--max-connections',
      '2',
    );
    assert.match(attached, new RegExp(`Connected to process ${ready[1].pid} `));

    assert.equal((await cli.interrupt()).lines.at(-1).state, 'stopped');
    await assertNothingLeft(hpc);
    await until('the programs to end', () => !HPC_NODES.some((node) => /app/.test(processesOn(node, hpc.user).join())));
  });

  const failureOf = async (...args) => (await runCli(...attachArguments(...args))).lines.at(-1);

  it('names both versions when they differ, and starts nothing', async () => {
    setVariable('PATH', process.env.PATH.replace(NSIGHT, OLD_NSIGHT));
    const { code, message } = await failureOf('./app');
    assert.equal(code, 'nsight-mismatch');
    assert.match(message, /Nsight Compute 2026\.1\.0\.0 and this computer has 2024\.3/);
    await assertNothingLeft(hpc);
  });

  it('explains a program that dies early, one that never calls CUDA, and a node with no driver', async () => {
    const died = await failureOf('ls /missing');
    assert.equal(died.code, 'tool-exited');
    assert.match(died.message, /status 2[^]*cannot access '\/missing'/);
    assert.equal((await failureOf('true')).code, 'cuda-unused');
    assert.equal((await failureOf('./app', '--setup', 'unset LD_LIBRARY_PATH')).code, 'driver-missing');
  });
});
