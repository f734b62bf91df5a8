import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { split } from 'shlex';
import { BUILT_CLI, runCli, startCli } from '../support/cli';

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
    [['collect'], /missing required argument 'cluster'/],
    [['collect', 'a', '--', './app'], /required option '--tool <name>'/],
    [['collect', 'a', '--tool', 'perf'], /missing required argument 'command'/],
    [['nodes', 'a', '--no-settings', '--preset', 'GPU'], /--preset: that cluster has no presets/],
    [['download', 'a'], /missing required argument 'path'/],
    [['delete', 'a', 'result'], /no terminal to ask on, so delete needs --yes/],
  ];
  for (const [args, words] of mistakes) {
    it(`exits with 2 for ${args.join(' ')}`, async () => {
      const { status, stderr, lines } = await runCli(...args);
      assert.deepEqual([status, lines], [2, []]);
      assert.match(stderr, words);
    });
  }
});

describe('a saved task on the command line', () => {
  const folder = mkdtempSync(join(tmpdir(), 'rp-task-'));
  after(() => rmSync(folder, { recursive: true }));

  /** No cluster has the task's name, so it fails once the task has been read. */
  async function failureOf(fields, ...args) {
    const task = {
      label: 'Profile',
      type: 'remoteProfiler',
      cluster: 'absent',
      tool: 'perf',
      command: './app',
      ...fields,
    };
    mkdirSync(join(folder, '.vscode'), { recursive: true });
    writeFileSync(join(folder, '.vscode/tasks.json'), JSON.stringify({ tasks: [task] }));
    const { lines } = await startCli(['collect', '--task', 'Profile', ...args], BUILT_CLI, folder).exit;
    return lines.at(-1).message;
  }

  it('has the variables in its cluster filled in', async () => {
    const message = await failureOf({ cluster: '${workspaceFolderBasename}' });
    assert.match(message, /no cluster or ssh alias "rp-task-\w+"/);
  });

  it('needs no value for a variable in a field that a flag overrides', async () => {
    const fields = { build: 'make ${input:target}' };
    assert.match(await failureOf(fields), /has a value only when VS Code runs the task/);
    assert.match(await failureOf(fields, '--build', 'make'), /no cluster or ssh alias "absent"/);
  });
});

describe("the command line's help", () => {
  const [node, cli] = BUILT_CLI;
  const helpOf = (...command) => execFileSync(node, [cli, ...command, '--help'], { encoding: 'utf8' });
  const examplesIn = (help) => help.match(/(?<=^ {2}\$ remote-profiler ).*/gm) ?? [];
  /** The commands or flags under each heading. */
  const groupsIn = (help) =>
    Object.fromEntries(
      Array.from(help.matchAll(/^(\S.*):\n((?: .*\n)+)/gm), ([, heading, rows]) => [
        heading,
        rows.match(/(?<=^ {2}(?:-\w, )?)(?:--|\w)[\w-]+/gm) ?? [],
      ]),
    );

  it('groups the commands and the flags', () => {
    const commands = groupsIn(helpOf());
    assert.deepEqual(commands['Work with results'], ['results', 'report', 'compare', 'download', 'delete']);
    assert.equal(commands.Commands, undefined);

    const flags = groupsIn(helpOf('collect'));
    assert.ok(flags['The job'].includes('--walltime') && flags['Tuning the profiler'].includes('--knob'));
    assert.ok(Object.values(flags).every((group) => group.length <= 15));
  });

  it('has an example of each command, and every example is accepted', async () => {
    // Nothing listens there, so an example that is accepted fails at its connection.
    const server = createServer();
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const host = `127.0.0.1:${server.address().port}`;
    await once(server.close(), 'close');
    const cwd = mkdtempSync(join(tmpdir(), 'rp-help-'));

    const { Options: _flags, Examples: _examples, ...groups } = groupsIn(helpOf());
    const commands = Object.values(groups).flat();
    assert.ok(commands.includes('collect'));
    for (const command of commands) {
      const examples = examplesIn(command === 'help' ? helpOf() : helpOf(command));
      assert.ok(examples.length > 0, `${command} has no example`);
      for (const example of examples) {
        // In a terminal, it would ask.
        const answer = command === 'delete' ? ['--yes'] : [];
        const args = [...split(example.replace(/\balpha\b/, host)), ...answer];
        const env = { ...process.env, XDG_STATE_HOME: cwd };
        const { status, stderr } = spawnSync(node, [cli, ...args], { cwd, env, encoding: 'utf8' });
        assert.ok([0, 1].includes(status) && !/^(error|warning):|\[internal\]/m.test(stderr), `${example}: ${stderr}`);
      }
    }
    rmSync(cwd, { recursive: true });
  });
});
