import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, cpSync, readdirSync, readFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Ledger } from '../../src/app/agents/ledger';
import { AgentRuns } from '../../src/app/agents/runs';
import { readClusters } from '../../src/app/clusters/entries';
import { describeRequest } from '../../src/app/jobs/describe';
import { readTask } from '../../src/app/profiling/task';
import { compareWithBaseline } from '../../src/app/results/comparison';
import { readOutput, readRevisionFile } from '../../src/app/results/contents';
import { readReport } from '../../src/app/results/report';
import { parseRevision } from '../../src/app/results/revision';
import { ShownResult } from '../../src/app/results/shownResult';
import { findResult, listResults } from '../../src/app/results/store';
import { readSharedSettings } from '../../src/app/sharedSettings';
import { SavedState, secretsOf, sharingAs } from '../../src/app/state';
import { parseCache } from '../../src/app/sync/cache';
import { fileStore, userDirectory } from '../../src/app/userFiles';
import { thisComputer } from '../../src/base/computer';
import { Emitter } from '../../src/base/emitter';
import { SyncTarget } from '../../src/clusters/files/syncTarget';
import { Offers } from '../../src/ssh/sharing/offers';
import { folderWith } from '../support/agent';
import { never } from '../support/environment';
import { setVariable, undoChanges } from '../support/lab';
import { STATE, treeOf, useLocalSyncs } from '../support/localSync';
import { assertKeeps, recorded, RELEASED } from '../support/released';

const FILES = join(RELEASED, '0.2.0');
const PATHS = recorded('0.2.0/results');
const [HOME, FOLDER] = ['/home/u200', '/run/lab/laptop/solver'];
const COMMIT = '3efd1e405d3867ff8032f4ff66b5f440c5ea250a';
const READING = { signal: never, vendored: [] };

/** Each file of the recorded sync, with its origin and whether it is executable. */
const SYNCED = {
  '.vscode/tasks.json': ['sent', false],
  'latest.c': ['sent', false],
  'notes.txt': ['found', false],
  'run.sh': ['sent', true],
  'site.mk': ['kept', false],
  'src/solve.c': ['sent', false],
};

const originsIn = (manifest) =>
  Object.fromEntries([...manifest].map(([path, { origin, isExecutable }]) => [path, [origin, isExecutable]]));

/** As `assertKeeps`, to three decimals. */
function assertFigures(now, then) {
  const round = (_key, value) => (typeof value === 'number' ? Number(value.toFixed(3)) : value);
  assertKeeps(JSON.parse(JSON.stringify(now, round)), then);
}

/** The digest in the names of stored files. It is written out, so that a change to the product's cannot pass. */
const digestOf = (value) => createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 10);

describe('the results of version 0.2', () => {
  const home = join(FILES, 'home');
  const snapshot = { entries: [], jobs: [], unknown: [], endings: new Map() };
  /** Its scripts run on this machine, and it has no jobs. */
  const node = {
    name: 'hpc',
    cluster: {},
    config: {
      stateDirectory: '~/.remote-profiler',
      resultsDirectory: '~/remote-profiler-results',
      vtuneDataDirectory: '~/intel/vtune/projects',
    },
    environment: { variables: new Map([['HOME', home]]) },
    log: { warn: assert.fail },
    poller: { snapshot: async () => snapshot },
    run: async (input) => spawnSync('/bin/sh', { input, env: { ...process.env, HOME: home }, encoding: 'utf8' }),
  };
  const resultOf = (kind) => findResult(node, `~/${PATHS[kind]}`, never);
  const reportOf = async (kind) => readReport(node, await resultOf(kind), READING);

  before(function () {
    // The listing needs GNU's find.
    if (process.platform !== 'linux') this.skip();
  });

  it('are all listed as complete', async () => {
    const listed = (await listResults(node, never)).map(({ path, state }) => [path, state]);
    const expected = Object.values(PATHS).map((path) => [`${home}/${path}`, 'complete']);
    assert.deepEqual(listed.sort(), expected.sort());
  });

  it('keep a name, a pin, the conditions, the synced folder and the output', async () => {
    const result = await resultOf('plain');
    assertFigures(result, {
      name: 'Before the fix',
      isPinned: true,
      commit: COMMIT,
      wallSeconds: 2.154,
      commandSeconds: 2.641,
      conditions: { profiledRanks: 1, ranks: 1, nodeKind: '2 x AMD EPYC' },
      record: { command: './solve', synced: { folder: FOLDER, directories: [`${HOME}/solver`] } },
    });
    assert.match(await readOutput(node, result, never), /The answer is/);
  });

  it("give perf's lines, callers, threads and kinds of time", async () => {
    const { lines, functions, ranks, threads, time } = (await reportOf('plain')).summary;
    const file = `${HOME}/solver/src/solve.c`;
    assertFigures(lines, [
      { file, line: 6, seconds: 1.741, text: 'for (int k = 0; k < 80; k++) x = 1 / x; // needless' },
      { file, line: 7, seconds: 0.058 },
    ]);
    assertFigures(functions[0], { name: 'main', module: 'solve', seconds: 1.778, totalSeconds: 1.8 });
    const caller = functions.find(({ name }) => name === '_start');
    assertFigures(caller, { seconds: 0, totalSeconds: 1.8 });
    assertFigures(ranks, [{ rank: 0, node: 'cn01', peakBytes: 1152 * 1024 }]);
    assertFigures(threads[0], { seconds: 1.8, preemptedSeconds: 0.344 });
    assertFigures(time, { wallSeconds: 2.154, userSeconds: 1.778 });
  });

  it('give the runs of a series, and compare it with the pinned result', async () => {
    const { report, baseline } = await compareWithBaseline(node, await resultOf('series'), READING);
    assertFigures(report.result.trials, [{ wallSeconds: 0.958 }, { wallSeconds: 0.659 }, { wallSeconds: 1.357 }]);
    assert.equal(report.summaries.size, 3);
    assertFigures(report.summary.lines[0], { line: 6, seconds: 0.435 });
    assert.deepEqual([baseline.result.name, baseline.outcome.differences], ['Before the fix', []]);
  });

  it('give the commit and the uncommitted diff', async () => {
    const revisionOf = async (kind) => parseRevision(await readRevisionFile(node, await resultOf(kind), never));
    assert.deepEqual(await revisionOf('plain'), { commit: COMMIT, diff: '' });
    const { commit, diff } = await revisionOf('series');
    assert.equal(commit, COMMIT);
    assert.match(diff, /^-.* k < 80;.*\n\+.* k < 20;/m);
  });

  it("give a study's points, and the ranks of its last", async () => {
    const { result, study, summary } = await reportOf('study');
    assert.deepEqual(result.record.options, { stacks: 'none' });
    assertFigures(study.points, [
      { parameters: { N: '1' }, wallSeconds: 1.099, speedUp: 1 },
      { parameters: { N: '2' }, wallSeconds: 3.024, speedUp: 0.363, efficiency: 0.182 },
    ]);
    assertFigures(summary.ranks, [
      { rank: 0, seconds: 0.497 },
      { rank: 1, seconds: 0.491 },
    ]);
  });

  it("give nsys's kernels, copies, calls and timeline", async () => {
    const { kernels, copies, apiCalls, gpus, trace } = (await reportOf('trace')).summary;
    assertFigures(kernels[0], { name: 'void relax<double, (int)3>(T1 *, int)', nanoseconds: 1500000001, count: 2 });
    const upload = copies.find(({ name }) => name === 'Host-to-Device');
    assertFigures(upload, { bytes: 3e9, count: 1 });
    assertFigures(apiCalls[0], { name: 'cudaMemcpy', nanoseconds: 300020000 });
    assertFigures(gpus, [
      { device: 0, kernelSeconds: 1.5, idleSeconds: 2.645 },
      { device: 1, kernelSeconds: 0.3 },
    ]);
    const nested = trace.runs[0].lanes.find(({ depth }) => depth === 1);
    assertFigures(nested.spans[0], { name: 'solve', start: 1.467, end: 2.07 });
  });

  it('give the lines of py-spy, and the functions and spin time of VTune', async () => {
    assertFigures((await reportOf('python')).summary.lines, [
      { file: `${HOME}/python/count.py`, line: 4, seconds: 1.06, text: 'total += number' },
      { line: 3, seconds: 0.43 },
      { line: 7, seconds: 0, totalSeconds: 1.49 },
    ]);
    const { functions, metrics } = (await reportOf('vtune')).summary;
    assertFigures(functions[0], { name: 'solve<int, "a">', seconds: 1.5 });
    assertFigures(metrics.at(-1), { total: 0.25 });
  });
});

describe('the sync manifest of version 0.2', () => {
  const newPair = useLocalSyncs();

  it('gives the origin and mode of each file', async () => {
    const target = new SyncTarget(newPair().loginNode, join(FILES, 'home/solver'), 'd1b098a3f9', never);
    assert.deepEqual(originsIn((await target.survey()).manifest), SYNCED);
  });

  it('lets the next sync send an edit with no question, and leave the file that was kept', async () => {
    const pair = newPair({ 'src/solve.c': 'edited\n', 'site.mk': 'CC = cc\n' });
    cpSync(join(FILES, 'home/solver'), pair.there, { recursive: true });
    const state = join(pair.there, STATE);
    const name = `manifest-${digestOf([pair.here, statSync(pair.here).ino])}.v1`;
    renameSync(join(state, readdirSync(state)[0]), join(state, name));
    await pair.run();
    assert.deepEqual(pair.questions, []);
    assertKeeps(treeOf(pair.there), { 'src/solve.c': 'edited\n', 'site.mk': 'CC = gcc\n' });
  });
});

describe("the user's directory of version 0.2", () => {
  beforeEach(() => {
    setVariable('XDG_STATE_HOME', folderWith({}));
    cpSync(join(FILES, 'user'), userDirectory(), { recursive: true });
  });
  afterEach(undoChanges);

  it("gives the editor's clusters, its limit for agents, and its folder's trust and settings", async () => {
    const settings = await readSharedSettings(FOLDER);
    const [{ name, host, request, setup, presets }] = readClusters(settings).configs;
    assert.deepEqual(
      [name, host, describeRequest(request), setup, presets.map((preset) => preset.name)],
      ['Campus', 'hpc', '30m', ['export OMP_NUM_THREADS=2'], ['Long']],
    );
    assert.deepEqual(
      [settings.isTrusted, settings.get('agentNodeHours'), settings.get('vendoredCode'), settings.get('pathMappings')],
      [true, 3, ['extern'], { [`${HOME}/library`]: '/run/lab/laptop/library' }],
    );
  });

  it("still charges agents for their jobs: a live one's whole walltime, and the 8 s of one that is over", async () => {
    const ledger = new Ledger(undefined, () => Date.parse('2026-12-31T14:00Z'));
    assert.equal(Math.round(3600 * (await ledger.spent())), 1800 + 8);
    assert.deepEqual(await ledger.allocationsOn('hpc'), ['rp-02a6c9cb9c']);
  });

  it("finds an agent's run by its handle", async () => {
    const { record } = await new AgentRuns(new Ledger(), undefined).find('run-2862ed5f');
    assertKeeps(record, {
      cluster: 'Campus',
      allocation: 'rp-85b33d04f4',
      result: `${HOME}/${PATHS.series}`,
      runDirectory: '~/.remote-profiler/allocations/25d35f456f.1/runs/collect-f8683f81.1',
    });
  });

  it('gives the sync caches of the command line and of the MCP server', async () => {
    const files = fileStore();
    const stored = secretsOf({ secrets: files, shared: files }, { host: 'hpc' }).syncCache(FOLDER, '~/solver');
    const serversFile = join(userDirectory(), `sync-cache-${digestOf(['hpc', '~/solver', FOLDER])}.json`);
    for (const text of [await stored.get(), readFileSync(serversFile, 'utf8')]) {
      const { digests, last } = parseCache(text);
      assert.deepEqual(originsIn(last.manifest), SYNCED);
      assertKeeps(digests.get('run.sh'), { size: 23, kind: 'script', content: last.remote.get('run.sh').content });
      assert.equal(last.remote.get('site.mk').stamp, '9\t1798723689.541089106');
    }
  });

  it('finds the login that a window offers', async () => {
    const { directory } = sharingAs('command');
    // Git keeps no modes for directories.
    chmodSync(directory, 0o700);
    assertKeeps(await new Offers(directory, thisComputer()).list(), [
      { chain: '06345c1a23', hostname: 'laptop', lender: { kind: 'window', pid: 816 }, hasPrompted: false },
    ]);
  });
});

describe('a workspace of version 0.2', () => {
  const values = recorded('0.2.0/workspaceState');
  const state = new SavedState(undefined, { get: (key) => values[key], update: async () => undefined });

  it('shows its result again, with its baseline, history, filter and cleared marks', async () => {
    const shown = new ShownResult({
      results: { onDidAlter: new Emitter().on, onDidList: new Emitter().on },
      settings: { get: () => [] },
      log: { warn: assert.fail },
      state,
      storage: join(FILES, 'workspaceStorage'),
    });
    await shown.restored;
    const { place, report, baseline, history, hasMarks, view, state: choices } = shown.current;
    assert.deepEqual([place, report.result.path, hasMarks], ['Campus', `${HOME}/${PATHS.series}`, false]);
    assertFigures([report.summary.lines[0], baseline.summary.lines[0]], [{ seconds: 0.435 }, { seconds: 1.741 }]);
    assertFigures(history, [{ name: 'Before the fix', times: [2.154] }, { times: [0.659, 0.958, 1.357] }]);
    assertKeeps(choices, { tab: 'lines', range: [0, 0.1], ranks: '0' });
    assert.match(JSON.stringify(view.render(choices).content.rows[0]), /k < 20/);
  });

  it("keeps the last task's folder, and the form's answers", () => {
    const { name, folder, definition } = state.lastTask.get();
    assert.deepEqual([name, folder, readTask(definition).sync], ['Solve', `file://${FOLDER}`, true]);
    assert.deepEqual(state.unsavedAnswers.get(), { tool: 'perf', command: './solve', build: 'make', sync: true });
  });
});
