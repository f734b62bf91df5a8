import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { rmSync } from 'node:fs';
import { shareSettings } from '../../src/app/sharedSettings';
import { userDirectory } from '../../src/app/userFiles';
import { commandLine } from '../../src/base/shell';
import { checkoutFiles, folderWith, mcpAgent, optimise, SOLVE_TASK } from '../support/agent';
import { BUILT_CLI, runCli, startCli } from '../support/cli';
import { afterTest, assertNothingLeft, lastJobNumber, linesFrom, on, queueOf, SITES, useLab } from '../support/lab';
import { SPIN } from '../support/profiling';
import { requireCode } from '../support/sshd';
import { until } from '../support/until';

const { hpc, pbs } = SITES;
const task = (label, fields) => ({ label, type: 'remoteProfiler', cluster: 'Campus', tool: 'perf', ...fields });
const TASKS = [
  SOLVE_TASK,
  task('Spin', { command: SPIN }),
  task('Brief', { command: `awk 'BEGIN { while (i++ < 3e6); }'` }),
  task('Leak', { build: 'echo "https://example.test/?token=hunter2"; false', command: 'true' }),
];

describe('an agent, through remote-profiler mcp', () => {
  useLab();
  let folder;

  /** As an editor that has the folder open leaves them. */
  const setUpInEditor = (cluster = {}, agentNodeHours = 2) =>
    shareSettings({
      editor: 'editor',
      settings: { get: (name) => ({ agentNodeHours })[name] },
      clusters: [{ host: 'hpc', name: 'Campus', ...cluster }],
      folders: [folder],
      isTrusted: true,
    });

  async function start(options = {}, args = []) {
    const agent = await mcpAgent(args, { cwd: folder, ...options });
    afterTest(agent.close);
    return agent;
  }

  const untilSpinning = ({ call }, run) =>
    until('it to collect', async () => (await call('get_run', { run, waitSeconds: 1 })).step === 'collecting');

  beforeEach(async () => {
    rmSync(userDirectory(), { recursive: true, force: true });
    folder = folderWith(checkoutFiles(TASKS));
    await setUpInEditor();
  });

  it('runs, reads, edits and compares in one job, which the user has agreed to', async () => {
    const agent = await start({ answers: [true], isModern: true });
    const { run, job } = await optimise(agent, folder);
    assert.equal(agent.asked.length, 1);
    assert.match(
      agent.asked[0],
      /reserve 1 node on Campus for up to 30m\?[^]*Command: \.\/solve[^]*0\.5 of the 2 node hours/,
    );
    assert.deepEqual(linesFrom(hpc.login, 'squeue -h -o "%i %l %D"'), [`${job} 30:00 1`]);
    assert.equal((await agent.call('list_clusters')).nodeHoursLeft, 1.5);

    assert.deepEqual(await agent.call('stop_run', { run }), { text: `Job ${job} has been released.` });
    await assertNothingLeft(hpc);
    assert.ok((await agent.call('list_clusters')).nodeHoursLeft > 1.9);
  });

  it('reserves nothing if the user declines, cannot be asked, or has set a lower limit', async () => {
    const before = lastJobNumber(hpc);
    const [asking, mute] = [await start({ answers: [false] }), await start()];
    await assert.rejects(asking.call('run_task', { task: 'Spin' }), /\[reservation-declined\]/);
    await assert.rejects(mute.call('run_task', { task: 'Spin' }), /--allow-reserving.*\[reservation-unconfirmed\]/);
    await assert.rejects(
      asking.call('run_task', { task: 'Spin', walltime: '3h' }),
      /cost 3 node hours, and agents have 2 left/,
    );
    await setUpInEditor({ schedulerArgs: '--nodes=1-2 --time=90' });
    await assert.rejects(asking.call('run_task', { task: 'Spin', walltime: '5m' }), /cost 3 node hours/);
    await setUpInEditor({ schedulerArgs: '-t UNLIMITED' });
    await assert.rejects(asking.call('run_task', { task: 'Spin' }), /\[reservation-unbounded\]/);
    await setUpInEditor({}, 0);
    await assert.rejects(asking.call('run_task', { task: 'Spin' }), /0 left of the 0 .*\n.*agentNodeHours/);
    assert.deepEqual([asking.asked.length, lastJobNumber(hpc)], [1, before]);
  });

  it('holds two servers to one limit, and on PBS too', async () => {
    await setUpInEditor({ host: 'pbs', walltime: '40m' }, 1);
    const ownJob = checkoutFiles([task('Spin', { command: SPIN, ownJob: true })]);
    const args = ['--allow-reserving', '--trust', '--folder', folderWith(ownJob)];
    const [first, second] = [await start({}, args), await start({}, args)];
    const { run } = await first.call('run_task', { task: 'Spin' });
    await untilSpinning(first, run);
    await assert.rejects(
      second.call('run_task', { task: 'Spin' }),
      /cost 0\.67 node hours, and agents have 0\.33 left/,
    );
    assert.equal(queueOf(pbs).length, 1);
    await first.call('stop_run', { run });
    await assertNothingLeft(pbs);
    assert.ok((await second.call('list_clusters')).nodeHoursLeft > 0.9);
  });

  it("uses a job of the user's unasked, and stops its run there without cancelling it", async () => {
    await setUpInEditor({}, 0);
    const gui = startCli(['open', 'Campus']);
    afterTest(gui.interrupt);
    const { job } = await gui.state('ready');
    const agent = await start();
    const { run } = await agent.call('run_task', { task: 'Spin' });
    await assert.rejects(agent.call('run_task', { task: 'Spin' }), /\[run-under-way\]/);
    await untilSpinning(agent, run);
    assert.equal((await agent.call('stop_run', { run })).text, `Job ${job} goes on, since no agent has reserved it.`);
    assert.match((await agent.call('get_run', { run })).state, /partial|failed/);
    assert.deepEqual(queueOf(hpc), [job]);
  });

  it('leaves its own job while the user has work in it', async () => {
    const agent = await start({ answers: [true] });
    const { run, job } = await agent.run({ task: 'Brief' });
    const users = await runCli('collect', 'Campus', '--job', job, '--tool', 'perf', '--detach', '--', 'sleep', '60');
    assert.equal(users.lines.at(-1).job, job, JSON.stringify(users));
    assert.match((await agent.call('stop_run', { run })).text, /goes on, since the user or another run is using it/);
    assert.deepEqual(queueOf(hpc), [job]);
  });

  it('gets a handle while its job waits, which a later server takes up', async () => {
    await setUpInEditor({ schedulerArgs: '--hold' });
    const first = await start({ answers: [true] });
    const { run } = await first.call('run_task', { task: 'Brief' });
    const { job } = await until('it to wait', async () => {
      const reply = await first.call('get_run', { run, waitSeconds: 1 });
      return reply.state === 'queued' && reply;
    });
    await first.close();

    const second = await start();
    assert.equal((await second.call('get_run', { run, waitSeconds: 0 })).state, 'queued');
    await assert.rejects(second.call('read_report', { result: run }), /\[run-under-way\]/);
    on(hpc.login, `scontrol release ${job}`);
    assert.equal((await second.awaitEnd(run)).state, 'done');
    assert.match((await second.call('stop_run', { run })).text, /released/);
    await assertNothingLeft(hpc);
  });

  it('stops a run that an earlier server has started, and keeps what it has collected', async () => {
    const first = await start({ answers: [true] });
    const { run } = await first.call('run_task', { task: 'Spin' });
    await until(
      'it to spin',
      () => on(hpc.login, 'grep -q spinning remote-profiler-results/*/output.log', hpc.user).status === 0,
    );
    await first.close();

    const second = await start();
    assert.match((await second.call('stop_run', { run, keepJob: true })).text, /is kept/);
    assert.deepEqual([(await second.call('get_run', { run })).state, queueOf(hpc).length], ['partial', 1]);
  });

  it('takes a job that can never run out of the queue, so that no later run waits in it', async () => {
    await setUpInEditor({ host: 'pbs', tasks: 999 });
    const agent = await start({ answers: [true] });
    assert.match((await agent.run({ task: 'Brief' })).error, /\[job-unrunnable\]/);
    await assertNothingLeft(pbs);
  });

  it("ends a job that is the task's own with its run, and passes no secret on", async () => {
    await setUpInEditor({ setup: ['export LICENCE=hunter2'] });
    const leak = folderWith(checkoutFiles([{ ...TASKS[3], ownJob: true }]));
    const agent = await start({}, ['--allow-reserving', '--trust', '--folder', leak]);
    await agent.call('list_clusters');
    await agent.call('list_tasks');
    assert.match((await agent.run({ task: 'Leak' })).error, /token=…/);
    assert.doesNotMatch(agent.replies.join(), /hunter2/);
    await assertNothingLeft(hpc);
  });

  it('raises no prompt where the site wants a code, and works once the user has done what it says', async () => {
    const token = requireCode('hpc-login');
    const agent = await start({ answers: [] });
    await assert.rejects(agent.call('run_task', { task: 'Brief' }), /remote-profiler login Campus.*\[login-needed\]/);

    const terminal = spawn('script', ['-qec', `exec ${commandLine([...BUILT_CLI, 'login', 'Campus'])}`, '/dev/null']);
    afterTest(() => terminal.kill('SIGKILL'));
    let screen = '';
    terminal.stdout.on('data', (data) => (screen += data));
    await until('the prompt', () => screen.includes('One-time password'));
    terminal.stdin.write(`${token()}\r`);
    await until('the login', () => screen.includes('Logged in to Campus'));
    assert.deepEqual([await agent.call('list_results'), agent.asked], [{ note: 'There are none yet.' }, []]);

    terminal.stdin.write('\x03');
    await until('it to end', () => terminal.exitCode !== null);
    assert.equal(terminal.exitCode, 0, screen);
  });
});
