import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { parseClusterConfig } from '../../src/app/clusters/options';
import { release } from '../../src/clusters/allocations/release';
import { reserve } from '../../src/clusters/allocations/reserve';
import { runCli, startCli } from '../support/cli';
import { assertProblem, never } from '../support/environment';
import {
  addFile,
  addToProfile,
  assertNothingLeft,
  editFile,
  homeOf,
  HPC_NODES,
  linesFrom,
  on,
  scratch,
  SITES,
  useLab,
} from '../support/lab';
import { assertOpens, connected, newCluster } from '../support/sessions';
import { configureSshd, useShell } from '../support/sshd';

const { hpc, pbs } = SITES;
const BUSY = `awk 'BEGIN { for (i = 0; i < 3e6; i++) sum += i }'`;
const collect = (line, ...options) => runCli('collect', 'hpc', '--tool', 'perf', ...options, '--', 'bash', '-c', line);

async function limitOfHeldJob(settings = {}) {
  const allocation = await reserve(
    (await connected({ host: 'hpc', schedulerArgs: '--hold', ...settings })).loginNode,
    never,
  );
  const [limit] = linesFrom(hpc.login, `squeue -h -j ${allocation.job} -o %l`);
  await release(allocation);
  await assertNothingLeft(hpc);
  return limit;
}

describe('a scheduler that comes from a module', () => {
  useLab();
  beforeEach(() =>
    editFile('/run/lab/sites/hpc/profile.d/hpc-profile.sh', (text) => text.replace('/opt/lab/slurm:', '')),
  );

  it('is pointed to, and found once loginSetup loads it, with no new login', async () => {
    const cluster = newCluster({ host: 'hpc', setup: ['module load slurm'] });
    await assertProblem(cluster.connect(never), 'scheduler-missing', /on hpc/, /"loginSetup"/);
    const login = await cluster.login.open(never);

    cluster.config = parseClusterConfig({ host: 'hpc', loginSetup: ['module load slrum'] });
    await assertProblem(cluster.connect(never), 'scheduler-missing', /slrum/);
    cluster.config = parseClusterConfig({ host: 'hpc', loginSetup: ['module load slurm'] });
    await assertOpens(cluster);
    assert.equal(cluster.loginNode.connection, login);
  });

  it("is on a collection's PATH too, and doctor finds it", async () => {
    const loginSetup = ['--login-setup', 'module load slurm'];
    const { lines } = await runCli(
      'collect',
      'hpc',
      '--tool',
      'perf',
      ...loginSetup,
      '--',
      'srun',
      '{profiler}',
      'sh',
      '-c',
      BUSY,
    );
    assert.equal(lines.at(-1).state, 'done', JSON.stringify(lines));
    assert.equal((await runCli('doctor', 'hpc', ...loginSetup)).status, 0);
  });
});

describe("a terminal's environment", () => {
  useLab();

  it('gives sbatch its variables, and noclobber does no harm', async () => {
    addToProfile(hpc, 'export SBATCH_TIMELIMIT=7', 'set -o noclobber');
    const { lines, stderr } = await collect(`squeue -h -j $SLURM_JOB_ID -o 'limit %l'; ${BUSY}`);
    assert.equal(lines.at(-1).state, 'done');
    assert.match(stderr, /^limit 7:00$/m);
    assert.doesNotMatch(stderr, /cannot overwrite/);
  });

  it('gives way to loginSetup, and that to the request', async () => {
    addToProfile(hpc, 'export SBATCH_TIMELIMIT=7');
    assert.equal(await limitOfHeldJob({ loginSetup: ['export SBATCH_TIMELIMIT=8'] }), '8:00');
    assert.equal(await limitOfHeldJob({ loginSetup: ['unset SBATCH_TIMELIMIT'] }), '1:00:00');
    assert.equal(await limitOfHeldJob({ walltime: '9m' }), '9:00');
  });

  it("has what only an interactive shell of the user's own kind reads", async () => {
    useShell('zsh');
    addFile(`${homeOf(hpc)}/.zshrc`, 'export SBATCH_TIMELIMIT=7\n');
    assert.equal(await limitOfHeldJob(), '7:00');
  });

  it('neither hides our jobs nor keeps sbatch waiting', async () => {
    const line = 'export SBATCH_WAIT=1 SBATCH_ARRAY_INX=1-3 SQUEUE_PARTITION=stopped SCANCEL_STATE=RUNNING';
    editFile(`${homeOf(hpc)}/.bashrc`, (text) => `${text}${line}\n`);
    assert.equal(await limitOfHeldJob(), '1:00:00');
  });

  it('keeps options for srun out of our own steps', async () => {
    editFile(`${homeOf(hpc)}/.bashrc`, (text) => `${text}export SLURM_CPUS_PER_TASK=99 SRUN_CPUS_PER_TASK=99\n`);
    configureSshd(HPC_NODES, 'DenyUsers *');
    assert.equal((await assertOpens(newCluster({ host: 'hpc', allowRoutes: ['job'] }))).state.route, 'job');
  });

  it("reaches a site's wrappers and qsub -I, but no command line", async () => {
    const wrapper = '#!/bin/sh\n[ "$SITE_TOKEN" = planted-secret ] || exit 9\nexec /opt/pbs/bin/${0##*/} "$@"';
    for (const name of ['qsub', 'qselect']) addFile(`/run/lab/sites/hpc/opt/vtune/2025/bin64/${name}`, wrapper, 0o755);
    await assertOpens(newCluster({ host: 'pbs', interactive: true, loginSetup: ['export SITE_TOKEN=planted-secret'] }));
    assert.doesNotMatch(on(pbs.login, 'ps -eww -o args').stdout, /planted.{1,4}secret/);
  });

  for (const shell of ['zsh', 'tcsh']) {
    it(`is found when the profile ends in "exec ${shell} -l"`, async () => {
      addToProfile(hpc, `exec ${shell} -l`);
      await assertOpens(
        newCluster({ host: 'hpc', setup: ['module load vtune/2020 && touch ~/.remote-profiler/loaded'] }),
      );
      assert.ok(existsSync(`${homeOf(hpc)}/.remote-profiler/loaded`));
      assert.deepEqual(
        (await runCli('doctor', 'hpc')).lines.filter(({ ok }) => !ok),
        [],
      );
    });
  }

  it("is blamed in the profile's own words when that exits, by doctor too", async () => {
    addToProfile(hpc, 'echo; echo Your account is locked; exit');
    await assertProblem(
      connected({ host: 'hpc' }),
      'shell-unusable',
      /command:\nWelcome to the lab\nYour account is locked\nQuota: 3% used$/,
    );
    const problems = (await runCli('doctor', 'hpc')).lines.filter(({ ok }) => !ok);
    assert.deepEqual(
      problems.map(({ check, code }) => [check, code]),
      [['shell', 'shell-unusable']],
    );
  });

  it('blames a line of loginSetup that exits', () =>
    assertProblem(
      connected({ host: 'hpc', loginSetup: ['exit'] }),
      'settings-invalid',
      /"loginSetup" of hpc .*\nit ends the shell/,
    ));
});

describe('a site that asks for an approval for each session', () => {
  useLab();

  /** A stand-in for login_duo. */
  function countApprovals() {
    const directory = scratch();
    addFile(
      `${directory}/gate`,
      `#!/bin/bash\necho >>${directory}/pushes\nsleep 2\nexec bash -c "$SSH_ORIGINAL_COMMAND"\n`,
      0o755,
    );
    linesFrom(hpc.login, `install -m 666 /dev/null ${directory}/pushes`);
    configureSshd(hpc.login, `ForceCommand ${directory}/gate`);
    return () => readFileSync(`${directory}/pushes`, 'utf8').length;
  }

  it('asks once for a GUI, from the login to the release', async () => {
    const approvals = countApprovals();
    const cli = startCli(['open', 'hpc']);
    await cli.state('ready');
    assert.equal((await cli.interrupt()).lines.at(-1).state, 'released');
    assert.equal(approvals(), 1);
  });

  it('asks once for a collection', async () => {
    const approvals = countApprovals();
    assert.equal((await collect(BUSY)).lines.at(-1).state, 'done');
    assert.equal(approvals(), 1);
  });
});
