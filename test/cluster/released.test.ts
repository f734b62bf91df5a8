import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { folderWith } from '../support/agent';
import { runCli, startCli } from '../support/cli';
import {
  addFile,
  afterTest,
  assertNothingLeft,
  dropSessions,
  homeOf,
  lastJobNumber,
  linesFrom,
  on,
  queueOf,
  setVariable,
  SITES,
  useLab,
} from '../support/lab';
import { BUILD_CUDA_PROGRAM, LOAD_DRIVER, LOAD_TOOLS, ncu, NSIGHT } from '../support/nsight';
import { assertKeeps, assertKeepsRecorded, recorded, RELEASED, setOf, typesIn } from '../support/released';
import { until } from '../support/until';
import { Visitor } from '../support/visitor';

const { hpc } = SITES;
const HOME = homeOf(hpc);
const ALLOCATIONS = '.remote-profiler/allocations';
const STORE = join(homedir(), '.local/state/remote-profiler');
const { plain, detailed } = recorded('allocations');
const ofVersion02 = { ...recorded('0.2.0/allocation'), release: '0.2.0' };

function start(...args) {
  const cli = startCli(args);
  afterTest(() => cli.child.kill('SIGKILL'));
  return cli;
}

const linesOf = async (...args) => (await runCli(...args)).lines;

function asUser(script) {
  const { status, stdout, stderr } = on(hpc.login, script, hpc.user);
  assert.equal(status, 0, stderr);
  return stdout.trim();
}

const giveHomeToUser = () => linesFrom(hpc.login, `chown -R ${hpc.user}: /home/${hpc.user}`);

/** The options that build a sample program in the user's home, and start there. */
function building(source, build) {
  const directory = `${HOME}/project`;
  afterTest(() => rmSync(directory, { recursive: true, force: true }));
  cpSync(join(__dirname, '../fixtures/programs', source), `${directory}/${source}`);
  giveHomeToUser();
  return ['--cwd', '~/project', '--build', build];
}

const withPerf = (build = 'true') => ['--tool', 'perf', ...building('app.c', `${build}; gcc -O0 -g -o app app.c`)];

/** Makes the allocation as the release did, with its supervisor, and waits for the release's scripts to start its GUIs. */
async function submitReleased({ directory, submission, release = '' }) {
  const path = `${HOME}/${ALLOCATIONS}/${directory}`;
  cpSync(join(RELEASED, release, 'allocations', directory), path, { recursive: true });
  renameSync(`${path}/supervisor.sh.txt`, `${path}/supervisor.sh`);
  mkdirSync(`${path}/clients`);
  // A job is known by its name, and Slurm still lists those of earlier tests.
  const name = `rp-${randomBytes(5).toString('hex')}`;
  const renamed = (text) => text.replaceAll(/rp-\w+/.exec(submission)[0], name);
  for (const file of [`${path}/allocation.json`, `${path}/supervisor.sh`])
    writeFileSync(file, renamed(readFileSync(file, 'utf8')));
  giveHomeToUser();
  const job = asUser(`dir=${ALLOCATIONS}/${directory}; chmod 700 $dir $dir/supervisor.sh && touch $dir/lease &&
    job=$(${renamed(submission)} <$dir/supervisor.sh) && printf '%s\\nEND\\n' "$job" >$dir/job && echo "$job"`);

  const runs = () => readdirSync(`${path}/runs`);
  await until('its GUIs', () => runs().every((run) => readdirSync(`${path}/runs/${run}`).includes('ready')));
  return { job, node: asUser(`squeue -h -j ${job} -o %B`), runs, renamed };
}

/** The files of perf and Nsight are only zeros here, so their figures can come only from the release's summaries. */
function layOutHome() {
  const { blanks, results } = recorded('results');
  cpSync(join(RELEASED, 'home'), HOME, { recursive: true });
  for (const [name, size] of Object.entries(blanks)) {
    mkdirSync(dirname(`${HOME}/${name}`), { recursive: true });
    writeFileSync(`${HOME}/${name}`, Buffer.alloc(size));
  }
  // Git keeps no times. A result's age is that of its record or, if it was collected by hand, its file.
  for (const { path, command, madeAt } of results) {
    const file = path.replace(`/home/${hpc.user}`, HOME) + (command ? '/result.json' : '');
    utimesSync(file, new Date(madeAt), new Date(madeAt));
  }
  giveHomeToUser();
}

/** Puts the results of version 0.2 on the cluster, and returns their paths by their kinds. */
function layOutNewerHome() {
  afterTest(() => rmSync(`${HOME}/solver`, { recursive: true, force: true }));
  cpSync(join(RELEASED, '0.2.0/home'), HOME, { recursive: true });
  giveHomeToUser();
  const results = Object.entries(recorded('0.2.0/results'));
  return Object.fromEntries(results.map(([kind, path]) => [kind, `/home/${hpc.user}/${path}`]));
}

/** Puts these entries into the command line's store, as the release wrote them. */
function store(...names) {
  for (const { file, text } of names.map((name) => recorded('cliState')[name])) addFile(join(STORE, file), text, 0o600);
}

/** Compares the fields of the lines in each of `states`, or of all lines, with those that are recorded. */
function assertFields(command, lines, ...states) {
  if (states.length === 0) assertKeepsRecorded('fields', command, typesIn(lines));
  for (const state of states) {
    const found = lines.filter((line) => line.state === state);
    assert.notEqual(found.length, 0, `${command} has printed no "${state}": ${JSON.stringify(lines)}`);
    assertKeepsRecorded('fields', `${command}: ${state}`, typesIn(found));
  }
}

/** A new run's report, without the parts that depend on where its samples happen to fall. Recorded results have those. */
async function steadyReportOf(path) {
  const varying = ['findings', 'timeline', 'hotPath', 'spentIn', 'peakBytes'];
  const lines = await linesOf('report', 'hpc', path);
  return JSON.parse(JSON.stringify(lines, (key, value) => (varying.includes(key) ? undefined : value)));
}

describe('after an update', () => {
  useLab();
  afterEach(() => rmSync(STORE, { recursive: true, force: true }));

  describe('the JSON of the command line keeps its fields', () => {
    it('in open, allocations and release', async () => {
      const maker = start('open', 'hpc');
      await maker.state('ready');
      assertFields('allocations', await linesOf('allocations', 'hpc'), 'running');
      dropSessions('jump.example');
      await maker.state('ready', 2);
      const guest = start('open', 'hpc');
      await guest.state('ready');
      assertFields('open', (await guest.interrupt()).lines, 'detached');
      const states = ['connecting', 'reserving', 'starting', 'routing', 'checking', 'ready', 'lost', 'released'];
      assertFields('open', (await maker.interrupt()).lines, ...states);

      const own = asUser('sbatch --parsable -o /dev/null --wrap "sleep 600"');
      await start('open', 'hpc', '--job', own).state('ready');
      assertFields('release', await linesOf('release', 'hpc', own), 'detached');
    });

    it('for a job that waits', async () => {
      const cli = start('open', 'hpc', '--scheduler-args', '--begin now+1hour');
      await until('the reason and the time', () => cli.lines.some(({ reason, startsAt }) => reason && startsAt));
      assertFields('open', cli.lines, 'queued');
      assertFields('allocations', await linesOf('allocations', 'hpc'), 'queued');
      await cli.interrupt();

      const lines = await linesOf('collect', 'hpc', '--scheduler-args=--hold', '--tool=perf', '--detach', '--', 'true');
      assertFields('collect', lines, 'scheduled');
      assertFields('results', await linesOf('results', 'hpc'), 'queued');
      assertFields('allocations', await linesOf('allocations', 'hpc'), 'held');
      assertFields('release of a waiting job', await linesOf('release', 'hpc'), 'released');

      const held = start('collect', 'hpc', '--scheduler-args=--hold', '--tool=perf', '--', 'true');
      await until('the reason', () => held.lines.some(({ reason }) => reason));
      assertFields('collect', held.lines, 'queued');
    });

    it('in collect, results and report, for a run that ends well', async () => {
      // A step that is over at once may not be printed.
      const wait = (file) => `until [ -e ${file} ]; do sleep 0.1; done`;
      const command = `./app; ${wait('collected')}`;
      const cli = start('collect', 'hpc', ...withPerf(wait('built')), '--', 'sh', '-c', command);
      await cli.state('building');
      asUser('touch project/built');
      await cli.state('collecting');
      assertFields('results', await linesOf('results', 'hpc'), 'running');
      asUser('touch project/collected');
      const { status, lines } = await cli.exit;
      assert.equal(status, 0);
      assertFields('collect', lines, 'reserving', 'building', 'collecting', 'done');
      assertFields('results', await linesOf('results', 'hpc'), 'complete');
      assertFields('report', await steadyReportOf(lines.at(-1).result), 'complete');
    });

    it('for a run whose job is cancelled, one with no samples, and one whose build fails', async () => {
      const cli = start('collect', 'hpc', ...withPerf(), '--', 'sh', '-c', './app; touch worked; exec ./app forever');
      await cli.state('collecting');
      await until('some work', () => readdirSync(`${HOME}/project`).includes('worked'));
      asUser(`scancel -u ${hpc.user}`);
      const { status, lines } = await cli.exit;
      assert.equal(status, 1);
      assertFields('collect', lines, 'partial', 'failed');
      assertFields('report', await steadyReportOf(lines.at(-2).result), 'partial');
      assertFields('results', await linesOf('results', 'hpc'), 'partial');

      assertFields('collect', await linesOf('collect', 'hpc', '--tool=perf', '--ranks=1', '--', 'true'), 'empty');
      await runCli('collect', 'hpc', '--tool=perf', '--build=false', '--detach', '--', 'true');
      await assertNothingLeft(hpc);
      assertFields('results', await linesOf('results', 'hpc'), 'failed');
    });

    it("in the reports of NVIDIA's tools", async () => {
      layOutHome();
      for (const { tool, path } of recorded('results').results.filter(({ tool }) => ['ncu', 'nsys'].includes(tool)))
        assertFields(`report of ${tool}`, await linesOf('report', 'hpc', path));
    });

    it('in the list, the reports and the comparisons of results with tables', async () => {
      const paths = layOutNewerHome();
      assertFields('results, with a name and a commit', await linesOf('results', 'hpc'));
      for (const kind of ['series', 'study', 'trace', 'python'])
        assertFields(`report of version 0.2's ${kind} result`, await linesOf('report', 'hpc', paths[kind]));

      const comparisons = await linesOf('compare', 'hpc', paths.plain, paths.series);
      const refusals = await linesOf('compare', 'hpc', paths.plain, paths.study);
      assert.deepEqual([comparisons[0].differences, refusals[0].verdict], [[], 'incomparable']);
      assertFields('compare', comparisons);
      assertFields('compare, of results that differ', refusals);
    });

    it('in download and delete', async () => {
      const path = layOutNewerHome().plain;
      assertFields('download', await linesOf('download', 'hpc', path, folderWith({})), 'downloading', 'downloaded');
      assertFields('delete', await linesOf('delete', 'hpc', path, '--yes'), 'deleted');
    });

    it('in a sync', async () => {
      // A smaller sync prints no progress.
      const folder = folderWith({ 'input.txt': randomBytes(2e6).toString('hex') });
      afterTest(() => rmSync(`${HOME}/synced`, { recursive: true, force: true }));
      const options = ['--sync', folder, '--cwd', '~/synced', '--scheduler-args=--hold', '--tool=perf', '--detach'];
      assertFields('collect', await linesOf('collect', 'hpc', ...options, '--', 'true'), 'syncing', 'synced');
    });

    it('in clusters and login', async () => {
      cpSync(join(RELEASED, '0.2.0/user/editors'), join(STORE, 'editors'), { recursive: true });
      assertFields('clusters', await linesOf('clusters'));
      const login = start('login', 'Campus');
      await login.state('connected');
      assertFields('login', (await login.interrupt()).lines, 'connected');

      const mistaken = { format: 1, savedAt: 0, clusters: [{ host: 'other', nodes: 'two' }] };
      writeFileSync(join(STORE, 'editors/mistaken.json'), JSON.stringify(mistaken));
      assertFields('clusters, with a mistake', (await linesOf('clusters')).slice(1));
    });

    it('in ncu-attach', async () => {
      setVariable('PATH', `${NSIGHT}:${process.env.PATH}`);
      const options = [...building('callsCuda.c', BUILD_CUDA_PROGRAM), '--setup', LOAD_TOOLS, '--setup', LOAD_DRIVER];
      const cli = start('ncu-attach', 'hpc', ...options, '--', './app');
      await cli.state('ready');
      await ncu('--mode=attach', '--hostname', '127.0.0.1');
      assertFields('ncu-attach', (await cli.exit).lines, 'ready', 'done');
    });

    it('in nodes, resolve and a failure', async () => {
      afterTest(() => on(hpc.login, 'scontrol update node=cn02 state=resume'));
      linesFrom(hpc.login, 'scontrol update node=cn02 state=drain reason=repairs');
      assertFields('nodes', await linesOf('nodes', 'hpc'), 'free', 'offline');
      assertFields('resolve', await linesOf('resolve', 'devcloud'));
      assertFields('open', await linesOf('open', 'hpc', '--queue', 'absent'), 'failed');
    });

    it('in doctor, and the ids of its checks', async () => {
      const lines = await linesOf('doctor', 'hpc', '--in-job');
      assertKeepsRecorded('fields', "doctor's checks", setOf(lines.map(({ check }) => check)));
      assertFields('doctor', lines);
      const failed = (await linesOf('doctor', 'nosuch')).filter(({ result }) => result === 'failed');
      assertFields('doctor, of a failed check', failed);
      assertFields('doctor --report', await linesOf('doctor', 'nosuch', '--report'));
    });
  });

  describe("an earlier release's allocation", () => {
    for (const [request, allocation] of Object.entries({ plain, detailed, 'version 0.2': ofVersion02 })) {
      it(`is listed, found for the same ${request} request, joined, collected in and released`, async () => {
        const { options } = allocation;
        const { job, node, runs } = await submitReleased(allocation);
        const guis = runs();
        assertKeeps(await linesOf('allocations', 'hpc'), [{ job, state: 'running', node }]);

        const cli = start('open', 'hpc', ...options);
        const ready = await cli.state('ready');
        const visitor = await Visitor.enter(ready.url);
        assert.match((await visitor.visit(visitor.startPath)).text, /Set Passphrase/);
        assert.deepEqual([ready.job, runs()], [job, guis]);
        assert.equal((await cli.interrupt()).lines.at(-1).state, 'detached');

        const done = (await linesOf('collect', 'hpc', ...options, ...withPerf(), '--', './app')).at(-1);
        assertKeeps(done, { state: 'done', job });
        const [{ functions }] = await linesOf('report', 'hpc', done.result);
        assert.equal(functions[0].name, 'hot');
        assert.deepEqual([queueOf(hpc), lastJobNumber(hpc)], [[job], Number(job)]);

        assertFields('release', await linesOf('release', 'hpc'), 'released');
        await assertNothingLeft(hpc);
      });
    }
  });

  describe("version 0.1's results", () => {
    it('are listed and reported as it did, with no job', async () => {
      const { results, reports } = recorded('results');
      const lastJob = lastJobNumber(hpc);
      layOutHome();
      // A file's time does not come back to the very millisecond.
      const toSeconds = (lines) => lines.map((line) => ({ ...line, madeAt: line.madeAt.replace(/\.\d+/, '') }));
      assertKeeps(toSeconds(await linesOf('results', 'hpc')), toSeconds(results));
      for (const { path } of results) assertKeeps(await linesOf('report', 'hpc', path), [reports[path]]);
      assert.equal(lastJobNumber(hpc), lastJob);
    });

    it("get the same summary from the tool's own files, if theirs was never made", async () => {
      const { results, reports } = recorded('results');
      const { path } = results.find(({ tool }) => tool === 'vtune');
      layOutHome();
      asUser(`rm ${path}/summary.tsv`);
      // Its lines would need the sources.
      const { lines: _lines, ...figures } = reports[path];
      const [now] = await linesOf('report', 'hpc', path);
      // It now has callers too, which have no time of their own.
      assertKeeps({ ...now, functions: now.functions.filter(({ seconds }) => seconds > 0) }, figures);
    });
  });

  describe("what version 0.1's command line stored", () => {
    const originIn = (name) => {
      const { hostname, port } = JSON.parse(recorded('cliState')[name].text);
      return `http://${hostname}:${port}`;
    };

    it('keeps the address, the sign-in to VTune, and a route that was agreed to', async () => {
      layOutHome();
      store('proxy', 'route', 'routeAgreed');
      // The `ssh` route works here, so `exec` is taken only if it is both remembered and agreed to.
      const { url, route, node } = await start('open', 'hpc').state('ready');
      assert.deepEqual([new URL(url).origin, route], [originIn('proxy'), 'exec']);
      const socket = (await Visitor.enter(url)).webSocket('/ws');
      const [greeting] = await once(socket, 'message');
      socket.close();
      assert.equal(String(greeting), `Hello from ${node}`);
    });

    it('joins a web tool at its address, and does not warn again that it has no login', async () => {
      const { job, runs } = await submitReleased(detailed);
      const guis = runs();
      store('webToolProxy', 'exposureAgreed');
      const cli = start('open', 'hpc', ...detailed.options, '--command', detailed.webTool);
      const ready = await cli.state('ready');
      assert.deepEqual([ready.job, runs(), new URL(ready.url).origin], [job, guis, originIn('webToolProxy')]);
      assert.equal((await (await Visitor.enter(ready.url)).fetch('/')).text, 'served');
      assert.equal((await cli.interrupt()).stderr, '');
    });

    it('does not log in again unasked where a login has prompted', async () => {
      const cli = start('open', 'hpc');
      await cli.state('ready');
      // Only now, because each login overwrites it.
      store('loginPrompts');
      dropSessions('jump.example');
      await until('it to wait for the user', () => cli.lines.some(({ code }) => code === 'login-needed'));
      assert.equal(cli.lines.filter(({ state }) => state === 'ready').length, 1);
    });

    it('releases at the next connection the job that could not be released, and no other', async () => {
      const { renamed } = await submitReleased(plain);
      const { job } = await submitReleased(detailed);
      const { file, text } = recorded('cliState').pendingReleases;
      addFile(join(STORE, file), renamed(text), 0o600);
      await runCli('nodes', 'hpc');
      await until('only the other job to be left', () => String(queueOf(hpc)) === job);
    });
  });
});
