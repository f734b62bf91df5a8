import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { readSummary } from '../../src/app/results/contents';
import { findDeletable } from '../../src/app/results/deletion';
import { findResult, listResults } from '../../src/app/results/store';
import { Problem } from '../../src/base/problem';
import { Poller } from '../../src/clusters/jobs/poller';
import { MOST_SUMMARY_BYTES } from '../../src/profile/read';
import { never } from '../support/environment';

const RECORD = { format: 1, tool: 'perf', command: './app', cwd: '~', job: '7', allocation: 'rp-1' };
const SUMMARY = 'format\t1\nrank\t0\t1\t0\t1\nEND\n';

/** A login node whose scripts run on this machine, and whose scheduler lists what `queue` says. */
function loginNodeIn(home) {
  const node = {
    name: 'hpc',
    cluster: {},
    config: { stateDirectory: '~/state', resultsDirectory: '~/results', vtuneDataDirectory: '~/vtune' },
    environment: { variables: new Map([['HOME', home]]) },
    scheduler: {},
    run: async (input) => spawnSync('/bin/sh', { input, env: { ...process.env, HOME: home }, encoding: 'utf8' }),
    queue: 'empty' as 'empty' | 'running' | 'silent',
    queries: 0,
  };
  const poller = new Poller(node, { fire() {} });
  poller.history.learnFrom = () => undefined;
  poller.query = async (askedAt) => {
    node.queries++;
    if (node.queue === 'silent') throw new Problem('scheduler-unavailable', { place: 'hpc', detail: '' });
    const jobs = node.queue === 'running' ? [{ id: '7', name: 'rp-1', state: 'running' }] : [];
    const entries = jobs.map(({ name }) => ({ directory: 'key.1', record: { name, scheduler: 'slurm' } }));
    return { askedAt, takenAt: Date.now(), entries, jobs, unknown: [], endings: new Map() };
  };
  return Object.assign(node, { poller });
}

describe("a cluster's results", () => {
  let home, node, path;
  beforeEach(function () {
    // The listing needs GNU's find.
    if (process.platform !== 'linux') this.skip();
    home = mkdtempSync(join(realpathSync(tmpdir()), 'rp-results-'));
    node = loginNodeIn(home);
    path = join(home, 'results/app');
  });
  afterEach(() => home && rmSync(home, { recursive: true }));

  function write(files, record = {}) {
    for (const [name, text] of Object.entries({ 'result.json': JSON.stringify({ ...RECORD, ...record }), ...files })) {
      mkdirSync(dirname(join(path, name)), { recursive: true });
      writeFileSync(join(path, name), text);
    }
  }
  const states = async () => (await listResults(node, never)).map(({ state }) => state);

  it('has one as running whose job was submitted just after the last poll', async () => {
    await node.poller.snapshot(never);
    node.queue = 'running';
    write({});
    assert.deepEqual(await states(), ['running']);
  });

  it('has such a series as running too, though one of its trials has a summary', async () => {
    await node.poller.snapshot(never);
    node.queue = 'running';
    write({ trials: '1\n', 'trial-1/status': '0 1\n', 'trial-1/summary.tsv': SUMMARY }, { repeat: 2 });
    assert.deepEqual(await states(), ['running']);
  });

  it('does not take a silent scheduler for the end of a job', async () => {
    node.queue = 'silent';
    write({});
    assert.deepEqual(await states(), ['running']);
    assert.equal((await findResult(node, path, never)).reason, undefined);
    await assert.rejects(findDeletable(node, path, never), { code: 'scheduler-unavailable' });
    assert.equal(node.queries, 1);
  });

  it('has one as partial once its job is known to be gone, and does not keep asking', async () => {
    write({});
    assert.deepEqual(await states(), ['partial']);
    const { queries } = node;
    assert.deepEqual(await states(), ['partial']);
    assert.equal(node.queries, queries);
  });

  it('gives each reason why a summary cannot be read its own remedy', async () => {
    write({ status: '0 1\n', 'summary.tsv': SUMMARY });
    const result = await findResult(node, path, never);
    const file = join(path, 'summary.tsv');
    for (const [spoil, remedy] of [
      [() => writeFileSync(file, SUMMARY.slice(0, -3)), /^Profile the program again/],
      [() => writeFileSync(file, SUMMARY.replace('1', '99')), /^Update Remote Profiler/],
      [() => truncateSync(file, MOST_SUMMARY_BYTES + 1), /^Profile fewer ranks/],
      [() => rmSync(file), /^Check that the file is still there/],
    ]) {
      spoil();
      await assert.rejects(readSummary(node, result, never), { code: 'result-unreadable', remedy });
    }
  });

  it('says of each path that it refuses to delete that it was not deleted', async () => {
    node.queue = 'running';
    write({});
    for (const [refused, message, remedy] of [
      [join(home, 'nothing'), /not deleted: there is no result there/, /path of one result/],
      [dirname(path), /not deleted: it is not a result itself.*results\/app/, /path of one result/],
      [path, /not deleted: it is still running/, /^Wait for its end/],
    ])
      await assert.rejects(findDeletable(node, refused, never), { code: 'result-unreadable', message, remedy });
  });
});
