// A GUI that can be held at any step while something is broken, and what must be true afterwards.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { isOver } from '../../src/app/gui/state';
import { never } from './environment';
import {
  addFile,
  assertNothingLeft,
  homeOf,
  lastJobNumber,
  linesFrom,
  processesOn,
  queueOf,
  scratch,
  SITES,
} from './lab';
import { greeting, newCluster, newSession, setPassphrase } from './sessions';
import { until } from './until';

const { hpc } = SITES;

/** Each host on the way to the node, with the address from which the one before it calls. */
export const HOPS = { 'jump.example': '192.0.2.2', 'hpc-login': '203.0.113.1', cn01: '203.0.113.2' };

/** Settings that keep a job in the queue or a tool from starting, and a way to let it go on. */
export function gateAt(phase) {
  const gate = `${scratch()}/gate`;
  return {
    schedulerArgs: phase === 'queued' ? '-w cn01 --hold' : '-w cn01',
    setup: phase === 'starting' ? [`until [ -e ${gate} ]; do sleep 0.1; done`] : [],
    open() {
      addFile(gate, '');
      if (phase === 'queued') for (const job of queueOf(hpc)) linesFrom(hpc.login, `scontrol release ${job}`);
    },
  };
}

/** Opens VTune as far as `phase`: "queued", "starting" or "open". With "connecting", it has not begun. */
export async function heldAt(phase, settings = {}, environment = undefined) {
  const { open: goOn, ...gated } = gateAt(phase);
  const cluster = newCluster({ host: 'hpc', ...gated, ...settings }, environment);
  const session = newSession(cluster);
  const jobsBefore = lastJobNumber(hpc);
  const begin = () => session.open(never).catch(() => undefined);
  if (phase !== 'connecting') {
    void begin();
    const isThere = {
      queued: () => session.state.reason,
      starting: () => hasStarted(cluster),
      open: () => session.state.phase === 'ready',
    };
    await until(`the phase ${phase}`, isThere[phase]);
  }

  return {
    session,
    cluster,
    begin,
    goOn,
    async assertRecovers() {
      await until('the GUI', () => session.state.phase === 'ready' || isOver(session.state), 80);
      assert.equal(session.state.phase, 'ready', session.state.problem?.message);
      assert.equal(await greeting(await setPassphrase(session.entryUrl('tab'))), 'Hello from cn01');
      assert.equal(await session.leave(), 'released');
      await assertClean(cluster, jobsBefore + 1);
    },
    async assertFails(code, message, jobsMade = 1) {
      await until('the failure', () => isOver(session.state), 80);
      assert.equal(session.state.problem.code, code, session.state.problem.message);
      assert.match(session.state.problem.message, message);
      await session.leave();
      await assertClean(cluster, jobsBefore + jobsMade);
    },
  };
}

const hasStarted = ({ environment }) => environment.logged.some((line) => line.startsWith('Reached cn01'));

/** No orphaned job, no duplicate, and no process of the user's on any host. */
export async function assertClean(cluster, lastJob) {
  cluster?.disconnect();
  await assertNothingLeft(hpc);
  assert.equal(lastJobNumber(hpc), lastJob);
  // A server cannot know that a client has gone when the goodbye was dropped, so its own sessions do not count.
  const strays = () =>
    Object.keys(HOPS)
      .flatMap((host) => processesOn(host, hpc.user))
      .filter((line) => !/^\d+ sshd: /.test(line));
  await until('stray processes to end', () => strays().length === 0).catch(() => assert.deepEqual(strays(), []));
}

export function resultStates() {
  const projects = `${homeOf(hpc)}/intel/vtune/projects`;
  const files = readdirSync(projects).map((name) => `${projects}/${name}/state`);
  return files.filter(existsSync).map((file) => readFileSync(file, 'utf8').trim());
}

/** Starts a collection from VTune's GUI, and resolves with the collector's process id. */
export async function collect(visitor) {
  const before = resultStates().length;
  const pid = Number((await visitor.fetch('/api/collect', { method: 'POST' })).text);
  await until('the collector', () => resultStates().filter(Boolean).length > before);
  return pid;
}

export function allocationFile(name, root = `${homeOf(hpc)}/.remote-profiler`) {
  return `${root}/allocations/${readdirSync(`${root}/allocations`)[0]}/${name}`;
}

export const runFile = (name, root = undefined) =>
  `${allocationFile('runs', root)}/${readdirSync(allocationFile('runs', root))[0]}/${name}`;
