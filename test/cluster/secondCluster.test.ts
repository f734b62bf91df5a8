// Real slurmdbd, and a second cluster that counts memory and GPUs and whose tasks are MPI ranks by default.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { awaitNode } from '../../src/app/jobs/awaitStart';
import { listAllocations } from '../../src/app/jobs/listing';
import { allocationFor } from '../../src/app/jobs/placement';
import { Allocation } from '../../src/clusters/allocations/allocation';
import { release } from '../../src/clusters/allocations/release';
import { reserve } from '../../src/clusters/allocations/reserve';
import { Run } from '../../src/clusters/allocations/run';
import { endedAllocations } from '../../src/clusters/jobs/snapshot';
import { runCli, startCli } from '../support/cli';
import { assertProblem, never } from '../support/environment';
import {
  addFile,
  addToProfile,
  afterTest,
  homeOf,
  linesFrom,
  on,
  queueOf,
  SITES,
  startSecondCluster,
  useLab,
} from '../support/lab';
import { profile as profileOn, projectWithApp, ranksOf } from '../support/profiling';
import { assertOpens, connected, newCluster } from '../support/sessions';
import { configureSshd } from '../support/sshd';
import { until } from '../support/until';

const { hpc } = SITES;
const ON_SECOND = ['--scheduler-args', '-M second'];
const secondQueue = () => linesFrom(hpc.login, 'squeue -M second -h -o %i');
const asUser = (script) => on(hpc.login, script, hpc.user).stdout.trim();

async function outputOf(allocation, script) {
  await awaitNode(allocation, () => undefined, never);
  const run = await Run.request(allocation, {
    key: 'probe',
    setup: [],
    script: `publish "$RP_RUN/said" "$(${script})"`,
    replace: true,
  });
  return run.read('said', 30, never);
}

describe('a second Slurm cluster', () => {
  before(startSecondCluster);
  afterEach(async () => {
    on(hpc.login, 'scancel -M second -u u200');
    await until('the second queue to be empty', () => secondQueue().length === 0);
  });
  useLab();

  it('takes the job of a script that names it', async () => {
    const cwd = projectWithApp({
      'job.sh': '#!/bin/bash\n#SBATCH -M second -n 2\nuname -n\nsrun $REMOTE_PROFILER ./app\n',
    });
    const { result, summary, output } = await profileOn(newCluster({ host: 'hpc' }), { cwd, command: 'sbatch job.sh' });
    assert.deepEqual([result.state, ranksOf(summary)], ['complete', [0, 1]]);
    assert.match(output, /^gn0\d$/m);
  });

  for (const [how, settings, profile] of [
    ['-M', { schedulerArgs: '-M second' }],
    ['--clusters, under salloc', { schedulerArgs: '--clusters=second', interactive: true }],
    ['a list, under salloc', { schedulerArgs: '-M hpc,second -p gpu', interactive: true }],
    ['SLURM_CLUSTERS in a profile', {}, 'export SLURM_CLUSTERS=second'],
  ]) {
    it(`is reached through ${how}: one job, found again, and released`, async () => {
      if (profile) addToProfile(hpc, profile);
      const session = await assertOpens(newCluster({ host: 'hpc', ...settings }));
      const again = await reserve((await connected({ host: 'hpc', ...settings })).loginNode, never);
      assert.deepEqual(
        [session.state.node, again.isNew, secondQueue(), queueOf(hpc)],
        ['gn01', false, [session.state.job], []],
      );
      assert.equal(await session.leave(), 'released');
      await until('the job to go', () => secondQueue().length === 0);
    });
  }

  it('has its nodes listed, and carries the "job" route', async () => {
    assert.deepEqual(
      (await runCli('nodes', 'hpc', ...ON_SECOND)).lines.map(({ name }) => name),
      ['gn01', 'gn02'],
    );
    configureSshd(['gn01', 'gn02'], 'DenyUsers *');
    const session = await assertOpens(newCluster({ host: 'hpc', schedulerArgs: '-M second', allowRoutes: ['job'] }));
    assert.equal(session.state.route, 'job');
  });

  it('is asked about its jobs by a client whose settings do not name it, and its history is read', async () => {
    const allocation = await reserve((await connected({ host: 'hpc', schedulerArgs: '-M second' })).loginNode, never);
    await awaitNode(allocation, () => undefined, never);
    const [{ job, destination, node }] = (await runCli('allocations', 'hpc')).lines;
    assert.deepEqual([job, destination, node], [allocation.job, 'second', 'gn01']);

    asUser(`scancel -M second ${job}`);
    const cluster = await connected({ host: 'hpc' });
    const history = cluster.loginNode.scheduler.ending(allocation.address);
    await until(
      'the history',
      async () => history.parse(await cluster.loginNode.run(history.script)).reason === 'it was cancelled',
    );
    assert.equal(endedAllocations(await cluster.loginNode.poller.snapshot(never))[0].reason, 'it was cancelled');
  });

  it('never has a job mistaken for one with the same number on the first', async () => {
    const submit = (cluster) => parseInt(asUser(`sbatch -M ${cluster} --parsable -o /dev/null --wrap 'sleep 600'`));
    let [first, second] = [submit('hpc'), submit('second')];
    while (first !== second) {
      asUser(first < second ? `scancel ${first}` : `scancel -M second ${second}`);
      if (first < second) first = submit('hpc');
      else second = submit('second');
    }
    await until(
      'both to run',
      () => linesFrom(hpc.login, 'squeue -M all -h -t R -o %i').filter((id) => id === String(first)).length === 2,
    );

    const cli = startCli(['open', 'hpc', ...ON_SECOND, '--job', String(second)]);
    assert.match((await cli.state('ready')).node, /^gn/);
    await cli.interrupt();
    const both = ['--scheduler-args', '-M hpc,second'];
    assert.match((await runCli('release', 'hpc', String(first), ...both)).lines[0].remedy, /\d@hpc or \d+@second/);
    await runCli('release', 'hpc', `${second}@second`, ...both);
    await until('that one to go', () => secondQueue().length === 0);
    assert.deepEqual(queueOf(hpc), [String(first)]);
  });

  it('leaves its jobs unknown, and the first cluster usable, while it does not answer', async () => {
    const settings = { host: 'hpc', schedulerArgs: '-M second --hold' };
    const allocation = await reserve((await connected(settings)).loginNode, never);
    const wrapper =
      '#!/bin/sh\ncase "$*" in *second*) echo "Unable to contact slurm controller" >&2; exit 1 ;; esac\nexec /opt/lab/slurm/squeue "$@"';
    addFile('/run/lab/sites/hpc/opt/vtune/2025/bin64/squeue', wrapper, 0o755);

    const cluster = newCluster({ host: 'hpc' });
    await assertOpens(cluster);
    const there = new Allocation(cluster.loginNode, {
      ...allocation.address,
      ...allocation,
      directory: allocation.path.split('/').at(-1),
    });
    await assertProblem(there.status(never), 'scheduler-unavailable', /Unable to contact/);
    await assertProblem(
      reserve(cluster.loginNode, never, allocation.loginNode.config.request),
      'scheduler-unavailable',
      /Unable to contact/,
    );
    assert.deepEqual(secondQueue(), [allocation.job]);
  });

  describe("the supervisor's step under salloc", () => {
    const interactive = async (schedulerArgs) =>
      await reserve(
        (await connected({ host: 'hpc', interactive: true, schedulerArgs: `-M second ${schedulerArgs}` })).loginNode,
        never,
      );

    it("starts in a job with more GPUs than one node has, and the user's steps get the job's shape", async () => {
      const allocation = await interactive('-N 2 --ntasks-per-node=2 --gpus=4');
      assert.equal(await outputOf(allocation, 'echo $SLURM_GPUS $(srun hostname | sort)'), '4 gn01 gn01 gn02 gn02');
    });

    it("has all of the node's CPUs and GPUs, whatever one task has", async () => {
      // Slurm 22.05 takes -c from this variable. The versions before and after take it from salloc's own.
      addToProfile(hpc, 'export SRUN_CPUS_PER_TASK=2');
      const allocation = await interactive('-N 1 -n 2 -c 2 --gpus-per-task=1');
      assert.equal(
        await outputOf(allocation, 'echo $SLURM_CPUS_PER_TASK $SRUN_CPUS_PER_TASK $CUDA_VISIBLE_DEVICES'),
        '2 2 0,1',
      );
      assert.match(asUser(`scontrol -M second show step ${allocation.job}.0`), / CPUs=4 /);
    });

    it("leaves the job's memory to the user's steps", async () => {
      assert.equal(await outputOf(await interactive('--mem=800'), 'timeout 20 srun --mem=800 echo ran'), 'ran');
    });

    it('is no MPI rank', async () => {
      assert.equal(
        await outputOf(
          await interactive('-n 2'),
          'env | grep -E "^(PMIX?_|SLURM_(PROCID|STEP_ID|MPI_TYPE))"; echo none',
        ),
        'none',
      );
    });
  });

  it("joins a job of the user's own that has more GPUs than one node", async () => {
    const job = String(parseInt(asUser("sbatch -M second --parsable -N 2 --gpus=4 -o /dev/null --wrap 'sleep 600'")));
    await until('it to run', () => linesFrom(hpc.login, 'squeue -M second -h -t R').length > 0);
    const allocation = await allocationFor(
      (await connected({ host: 'hpc', schedulerArgs: '-M second' })).loginNode,
      { job },
      () => undefined,
      never,
    );
    assert.equal(await outputOf(allocation, 'echo $CUDA_VISIBLE_DEVICES'), '0,1');
  });

  it("profiles the chosen rank in one task of the user's own array", async () => {
    const array = parseInt(asUser("sbatch -M second --parsable -a 1-2 -n 2 -o /dev/null --wrap 'sleep 600'"));
    await until('both tasks to run', () => linesFrom(hpc.login, 'squeue -M second -h -t R').length === 2);
    const busy = ['awk', 'BEGIN { for (i = 0; i < 3e6; i++) sum += i }'];
    const options = [...ON_SECOND, '--job', `${array}_1`, '--tool', 'perf', '--ranks', '1'];
    const { lines } = await runCli('collect', 'hpc', ...options, '--', 'srun', '--mpi=none', '{profiler}', ...busy);
    assert.equal(lines.at(-1).state, 'done', JSON.stringify(lines));
    const names = readdirSync(lines.at(-1).result.replace('/home/u200', homeOf(hpc)));
    assert.deepEqual(
      names.filter((name) => name.startsWith('rank')),
      ['rank-1'],
    );
  });

  it('is polled, and gives a job, while sacct hangs', async () => {
    const directory = '/run/lab/sites/hpc/opt/vtune/2025/bin64';
    addFile(`${directory}/sacct`, '#!/bin/sh\necho >>~/sacct-calls\nexec sleep 600', 0o755);
    addFile(`${homeOf(hpc)}/sacct-calls`, '');
    on(hpc.login, 'chown u200 /home/u200/sacct-calls');
    afterTest(() => on(hpc.login, 'pkill -u u200 -x sleep'));
    await release(await reserve((await connected({ host: 'hpc', schedulerArgs: '--hold' })).loginNode, never));

    const cluster = await connected({ host: 'hpc' });
    assert.deepEqual(await listAllocations(cluster, never), []);
    await until('sacct to be asked', () => readFileSync(`${homeOf(hpc)}/sacct-calls`, 'utf8').length >= 2);
    assert.equal((await reserve(cluster.loginNode, never)).isNew, true);
    assert.notEqual(on(hpc.login, 'pgrep -u u200 -f "^timeout .*sacct"').stdout, '', 'it was waited for');
  });
});
