import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Cluster } from '../../src/app/clusters/cluster';
import { parseClusterConfig } from '../../src/app/clusters/options';
import { releaseAllocations } from '../../src/app/jobs/allocations';
import { usualPlacement } from '../../src/app/jobs/placement';
import { reportedProblem } from '../../src/app/results/problems';
import { ResultList } from '../../src/app/results/resultList';
import { nameResult } from '../../src/app/results/store';
import { SITE_DEFAULTS } from '../../src/base/batch';
import { release } from '../../src/clusters/allocations/release';
import { reserve } from '../../src/clusters/allocations/reserve';
import { adopt } from '../../src/clusters/ownJobs/adopt';
import { submitJobScript } from '../../src/clusters/ownJobs/jobScript';
import { CAPTURE_COMMAND } from '../../src/supervisor/jobScriptFiles';
import { assertProblem, never, testEnvironment } from '../support/environment';

/** A Slurm that runs nothing. Each of its jobs is a file in $SITE/queue, which holds the line that squeue prints. */
const COMMANDS = {
  sbatch: `
    if [ -e "$SITE/refusal" ]; then cat "$SITE/refusal" >&2; exit 1; fi
    while [ "$1" != --job-name ]; do shift; done
    id=$(($(ls "$SITE/queue" | wc -l) + 1))
    echo "$id $id 1|RUNNING|None|cn01|1:00:00|0|$2" >"$SITE/queue/$id" && echo $id`,
  salloc: 'echo "salloc was run" >&2; exit 1',
  srun: 'echo "srun: error: Unable to create step" >&2; exit 1',
  squeue: 'find "$SITE/queue" -type f -exec cat {} +',
  scancel: 'if [ -e "$SITE/stuck-$1" ]; then echo "Socket timed out" >&2; exit 1; fi; rm "$SITE/queue/$1"',
};

describe('jobs on a stand-in for Slurm', () => {
  let site, environment, clusters;
  before(function () {
    if (process.platform !== 'linux') this.skip();
  });
  beforeEach(() => {
    [site, environment, clusters] = [fs.mkdtempSync(join(tmpdir(), 'rp-site-')), testEnvironment(), []];
    for (const directory of ['bin', 'queue']) fs.mkdirSync(join(site, directory));
    for (const [name, text] of Object.entries(COMMANDS)) write(`bin/${name}`, `#!/bin/sh\nSITE='${site}'\n${text}\n`);
  });
  afterEach(() => {
    for (const cluster of clusters) cluster.disconnect();
    fs.rmSync(site, { recursive: true, force: true });
  });

  const write = (file, text = '') => fs.writeFileSync(join(site, file), text, { mode: 0o755 });
  const queue = () => fs.readdirSync(join(site, 'queue'));
  const addOwnJob = (id, state) => write(`queue/${id}`, `${id} ${id} 1|${state}|None|cn01|1:00:00|0|mine\n`);

  /** The cluster as a new window or command has it. */
  function newCluster(fields = {}) {
    const config = parseClusterConfig({
      host: 'localhost',
      scheduler: 'slurm',
      loginSetup: [`export PATH='${site}/bin':$PATH`],
      stateDirectory: join(site, 'state'),
      ...fields,
    });
    clusters.push(new Cluster(config, environment));
    return clusters.at(-1);
  }
  const connected = (fields?) => newCluster(fields).connect(never);

  async function releaseCommand(job?) {
    const released = [];
    for await (const each of releaseAllocations(newCluster(), job, never)) released.push(each.job);
    return released;
  }

  describe('a release that fails', () => {
    async function holdJobs(count) {
      const loginNode = await connected();
      const held = [];
      for (let nodes = 1; nodes <= count; nodes++)
        held.push(await reserve(loginNode, never, { ...SITE_DEFAULTS, nodes }));
      return held;
    }

    it('is done at the next connection', async () => {
      await holdJobs(1);
      write('stuck-1');
      await assertProblem(releaseCommand(), 'release-failed', /Socket timed out/, /next connection/);
      fs.rmSync(join(site, 'stuck-1'));
      await connected();
      assert.deepEqual(queue(), []);
    });

    it('is reported as done when the user asks again', async () => {
      await holdJobs(1);
      write('stuck-1');
      await assertProblem(releaseCommand('1'), 'release-failed', /Job 1/);
      fs.rmSync(join(site, 'stuck-1'));
      assert.deepEqual([await releaseCommand('1'), queue()], [['1'], []]);
    });

    it('keeps no other job running, then or at the next connection', async () => {
      const [first, second] = (await holdJobs(3)).sort((a, b) => (a.path < b.path ? -1 : 1));
      for (const { job } of [first, second]) write(`stuck-${job}`);
      await assertProblem(releaseCommand(), 'release-failed', /Socket timed out/);
      assert.deepEqual(queue(), [first.job, second.job].sort());
      fs.rmSync(join(site, `stuck-${second.job}`));
      await connected();
      assert.deepEqual(queue(), [first.job]);
    });

    it('spares a job that is in use by then', async () => {
      const [allocation] = await holdJobs(1);
      write('stuck-1');
      await assertProblem(release(allocation), 'release-failed', /Job 1/);
      fs.rmSync(join(site, 'stuck-1'));
      fs.writeFileSync(join(allocation.path, 'clients', environment.clientName), '');
      await connected();
      assert.deepEqual(queue(), ['1']);
    });

    it("promises no retry for a job of the user's own", async () => {
      addOwnJob(7, 'RUNNING');
      write('stuck-7');
      await assertProblem(releaseCommand('7'), 'release-failed', /Job 7/, /^Try again/);
    });
  });

  describe('a queue that refuses batch jobs', () => {
    beforeEach(() => write('refusal', 'Cannot submit batch jobs to this queue'));

    it('is asked for an interactive job', async () =>
      assertProblem(reserve(await connected(), never), 'submit-refused', /salloc was run/));

    it('is not asked for one when "interactive" is false', async () =>
      assertProblem(
        reserve(await connected({ interactive: false }), never),
        'submit-refused',
        /Cannot submit batch/,
        /"interactive"/,
      ));
  });

  it('tells a user with too many jobs to end one', async () => {
    write('refusal', 'sbatch: error: QOSMaxSubmitJobPerUserLimit');
    await assertProblem(reserve(await connected(), never), 'submit-refused', /MaxSubmit/, /Stop one of your jobs/);
  });

  it("soon notices the start of the user's own job, and blames no queue when a step in it is refused", async () => {
    addOwnJob(7, 'PENDING');
    const adopting = adopt(await connected(), '7', () => addOwnJob(7, 'RUNNING'), AbortSignal.timeout(15_000));
    await assertProblem(adopting, 'submit-refused', /start in job 7.*Unable to create step/, /still running/);
  }).timeout(20_000);

  describe("a task's submit line", () => {
    async function problemOf(args, fields = {}) {
      const submission = {
        line: `${CAPTURE_COMMAND} ${args}`,
        submitter: 'sbatch',
        cwd: site,
        defaults: SITE_DEFAULTS,
        overrides: SITE_DEFAULTS,
        search: ':',
        ...fields,
      };
      const problem = await submitJobScript(await connected(), submission, never).catch((error) => error);
      return { ...problem, text: `${problem.message} ${problem.remedy}` };
    }
    const editTask = (field) => ({ kind: 'editTask', field });

    it('is blamed when it is malformed, or meant for another scheduler', async () => {
      for (const { code, text, actions } of [await problemOf('-A'), await problemOf('', { submitter: 'qsub' })]) {
        assert.deepEqual([code, actions], ['submit-refused', [editTask('command')]]);
        assert.match(text, /^The command cannot be submitted.*(-A has no value|not qsub).*Correct the command/);
      }
    });

    it("leads to the script's directives when the scheduler refuses it", async () => {
      write('job.sh', '#!/bin/sh\ntrue\n');
      write('refusal', 'sbatch: error: invalid partition specified');
      const { code, text, actions } = await problemOf('job.sh');
      assert.deepEqual([code, actions], ['submit-refused', [editTask('command'), { kind: 'editClusters' }]]);
      assert.match(text, /invalid partition.*directives/);
    });

    it('calls a missing script a script', async () => {
      const { code, text } = await problemOf('absent.sh');
      assert.equal(code, 'program-not-found');
      assert.match(text, /^The job script absent\.sh cannot be read.*directory\.$/);
    });

    it('leads to its cwd when that is missing', async () => {
      const { code, actions } = await problemOf('job.sh', { cwd: join(site, 'absent') });
      assert.deepEqual([code, actions], ['directory-missing', [editTask('cwd')]]);
    });
  });

  it("names the result's directory, and not the state directory, when a result cannot be changed", async () => {
    write('file');
    const result = { path: join(site, 'file/result'), summaryDirectory: join(site, 'file/result') };
    const naming = nameResult(await connected(), result, 'first', never);
    await assertProblem(naming, 'state-unwritable', /Not a directory/, /^(?!.*stateDirectory).*file\/result/);
  });

  it('summarises a result in a job that has only just become idle, without asking for a node', async () => {
    const cluster = newCluster();
    const { path } = await reserve(await cluster.connect(never), never);
    fs.writeFileSync(join(path, 'busy'), '');
    await cluster.loginNode.poller.snapshot(never);
    fs.rmSync(join(path, 'busy'));

    const seen = [];
    const frontEnd = {
      confirm: async (question) => void seen.push(question),
      withProgress: async (_place, step) => void seen.push(step),
    };
    const guis = { usualPlacement: (_cluster, takesIdle) => usualPlacement(cluster, [], SITE_DEFAULTS, takesIdle) };
    const results = new ResultList({ onDidChange: () => undefined }, undefined, guis, frontEnd);
    await results.withSummary(cluster, { path: '/results/by-hand', state: 'complete', hasSummary: false });
    assert.deepEqual(seen, ['summarising by-hand']);
  });
});

describe('a collection that has no room', () => {
  it('leads to the setting of the directory that is full', () => {
    const actionsFor = (path) => {
      const { code, actions } = reportedProblem(`no-space ${path} cannot be written`, { place: 'cn01' });
      return [code, ...actions.map(({ kind }) => kind)];
    };
    assert.deepEqual(actionsFor('/state/allocations/a088cf5ec1.1/runs/collect-1f.1'), ['no-space', 'editClusters']);
    assert.deepEqual(actionsFor('/results/20250101-120000-solver-perf-1f'), ['no-space', 'chooseResultsDirectory']);
  });
});
