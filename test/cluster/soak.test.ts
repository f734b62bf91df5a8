// `npm run soak` runs this at full length.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { linesFrom, processesOn, useLab } from '../support/lab';
import { newCluster, openSession, outliveDrop, setPassphrase } from '../support/sessions';
import { until } from '../support/until';
import { GuiSession } from '../../src/app/gui/session';
import { vtuneOn } from '../../src/app/gui/tools';
import { never, testEnvironment } from '../support/environment';

const isFull = process.env.SOAK === 'full';
const COUNTS = isFull
  ? { cycles: 200, reconnects: 200, requests: 20_000 }
  : { cycles: 6, reconnects: 8, requests: 1000 };
/** Compiled code and caches go on growing a little, whatever the number of rounds. */
const HEAP_SLACK_MB = 4;
/** The proxy keeps up to this many connections for the next request. */
const KEPT_CONNECTIONS = 8;

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

function quietCluster() {
  const nothing = () => undefined;
  return newCluster(
    { host: 'hpc', schedulerArgs: '-w cn01' },
    { ...testEnvironment(), log: { debug: nothing, info: nothing, warn: nothing } },
  );
}

const channelsOf = (connection) => connection.transport.ssh._chanMgr._count;

function gauges(cluster) {
  return {
    descriptors: readdirSync('/proc/self/fd').length,
    timers: process.getActiveResourcesInfo().filter((kind) => kind === 'Timeout').length,
    channels: channelsOf(cluster.loginNode.connection),
    nodeSockets: linesFrom('cn01', 'ss -Htn state connected exclude time-wait dst 127.0.0.1').length,
    remoteProcesses: ['jump.example', 'hpc-login', 'cn01']
      .flatMap((host) => processesOn(host, 'u200'))
      .filter((line) => !line.includes('sleep')).length,
  };
}

function heapMb() {
  collectGarbage();
  return process.memoryUsage().heapUsed / 1e6;
}

/** Runs a few rounds to warm up, and then asserts that `count` more leave nothing behind. */
async function assertFlat(cluster, count, round, slack = {}) {
  for (let index = 0; index < 2; index++) await round(index);
  const [before, heapBefore] = [gauges(cluster), heapMb()];
  for (let index = 0; index < count; index++) await round(index);

  const grown = () =>
    Object.entries(gauges(cluster)).filter(([name, value]) => value > before[name] + (slack[name] ?? 0));
  await until('everything to settle', () => grown().length === 0).catch(() =>
    assert.deepEqual(grown(), [], JSON.stringify(before)),
  );
  const growth = heapMb() - heapBefore;
  if (isFull) console.log(JSON.stringify({ before, after: gauges(cluster), heapGrowthMb: growth.toFixed(1) }));
  assert.ok(growth < HEAP_SLACK_MB, `the heap grew by ${growth} MB`);
}

describe('descriptors, channels, timers, remote processes and the heap stay flat', function () {
  if (isFull) this.timeout(0);
  useLab();

  it(`over ${COUNTS.cycles} cycles of open and stop`, async () => {
    const cluster = quietCluster();
    await assertFlat(cluster, COUNTS.cycles, async () => {
      const session = new GuiSession(cluster, vtuneOn(cluster), { isWatched: () => true });
      await session.open(never);
      assert.equal(await session.leave(), 'released');
    });
  });

  it(`over ${COUNTS.reconnects} reconnects`, async () => {
    const cluster = quietCluster();
    const session = await openSession(cluster);
    const reconnect = (index) => outliveDrop(session, ['jump.example', 'hpc-login', 'cn01'][index % 3]);
    // The health check's own connection comes and goes.
    await assertFlat(cluster, COUNTS.reconnects, reconnect, { nodeSockets: 2 });
  });

  it(`over ${COUNTS.requests} requests, a tenth of them aborted`, async () => {
    const cluster = quietCluster();
    const visitor = await setPassphrase((await openSession(cluster)).entryUrl('tab'));
    const abort = async (index) => {
      const request = visitor.request('/ui/').on('error', () => undefined);
      await once(request.end(), index % 2 ? 'finish' : 'response');
      request.destroy();
    };
    const fetch = async () => assert.equal((await visitor.fetch('/api/server')).status, 200);
    // Each kept connection is a socket at both of its ends on the node.
    const slack = { nodeSockets: 2 * KEPT_CONNECTIONS };
    await assertFlat(
      cluster,
      COUNTS.requests / 10,
      (index) => Promise.all([abort(index), ...Array.from({ length: 9 }, fetch)]),
      slack,
    );
  });
});
