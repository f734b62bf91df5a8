// Three clients, real Slurm, and seeded orders of events, against a model of what the queue must hold.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { isOver } from '../../src/app/gui/state';
import { never } from '../support/environment';
import { assertClean, collect, resultStates } from '../support/faults';
import { dropSessions, homeOf, lastJobNumber, linesFrom, on, queueOf, SITES, useLab } from '../support/lab';
import { newCluster, newSession } from '../support/sessions';
import { until } from '../support/until';
import { Visitor } from '../support/visitor';
import { existsSync, readdirSync, rmSync } from 'node:fs';

const { hpc } = SITES;
const CLIENTS = [0, 1, 2];

const command = (name, check, run) => ({
  toString: () => name,
  check,
  async run(model, real) {
    await run(model, real);
    await until(`the queue to match the model after ${name}`, () => String(queueOf(hpc)) === String(model.job ?? ''));
    assert.equal(lastJobNumber(hpc), model.lastJob);
  },
});

async function open(model, real, clients) {
  const sessions = clients.map((client) => (real.sessions[client] = newSession(real.clusters[client])));
  await Promise.all(sessions.map((session) => session.open(never)));
  if (model.job === undefined) {
    model.job = ++model.lastJob;
    const makers = clients.filter((client) => real.sessions[client].lease.allocation.isNew);
    assert.equal(makers.length, 1);
    [model.maker] = makers;
  }
  for (const client of clients) model.present.add(client);
  assert.deepEqual(
    sessions.map(({ state }) => Number(state.job)),
    clients.map(() => model.job),
  );
}

function endJob(model) {
  Object.assign(model, { job: undefined, maker: undefined, isBusy: false, present: new Set() });
}

const isBusyOnDisk = () => {
  const root = `${homeOf(hpc)}/.remote-profiler/allocations`;
  return readdirSync(root).some((name) => existsSync(`${root}/${name}/busy`) && existsSync(`${root}/${name}/pulse`));
};

const absent = (model) => CLIENTS.filter((client) => !model.present.has(client));
const anyClient = fc.constantFrom(...CLIENTS);

const COMMANDS = [
  anyClient.map((client) =>
    command(
      `open ${client}`,
      (model) => !model.present.has(client),
      (model, real) => open(model, real, [client]),
    ),
  ),
  fc.constant(
    command(
      'race',
      (model) => absent(model).length > 1,
      (model, real) => open(model, real, absent(model)),
    ),
  ),
  anyClient.map((client) =>
    command(
      `leave ${client}`,
      (model) => model.present.has(client),
      async (model, real) => {
        model.present.delete(client);
        const isLast = model.maker === client && model.present.size === 0 && !model.isBusy;
        if (model.maker === client) model.maker = undefined;
        assert.equal(await real.sessions[client].leave(), isLast ? 'released' : 'detached');
        if (isLast) endJob(model);
      },
    ),
  ),
  fc.constant(
    command(
      'drop',
      (model) => model.present.size > 0,
      async (model, real) => {
        const logins = real.clusters
          .filter(({ isConnected }) => isConnected)
          .map(({ loginNode }) => loginNode.connection);
        dropSessions('jump.example');
        await until('the loss', () => logins.every(({ closed }) => closed.aborted));
        await until('the tunnels', () =>
          [...model.present].every(
            (client) => real.clusters[client].isConnected && real.sessions[client].state.phase === 'ready',
          ),
        );
      },
    ),
  ),
  fc.constant(
    command(
      'collect',
      (model) => model.present.size > 0 && !model.isBusy,
      async (model, real) => {
        const visitor = await Visitor.enter(real.sessions[[...model.present][0]].entryUrl('tab'));
        const { path } = await visitor.visit(visitor.startPath);
        if (!path.startsWith('/ui'))
          await visitor.visit(path.replace(/\?.*/, ''), { method: 'POST', body: 'passphrase=correct-horse-9' });
        await collect(visitor);
        await until('the supervisor to notice', isBusyOnDisk);
        Object.assign(model, { isBusy: true, results: model.results + 1 });
      },
    ),
  ),
  fc.constant(
    command(
      'cancel from outside',
      (model) => model.job !== undefined,
      async (model, real) => {
        linesFrom(hpc.login, `scancel ${model.job}`);
        await until('the sessions to end', () =>
          [...model.present].every((client) => isOver(real.sessions[client].state)),
        );
        for (const client of model.present) assert.equal(real.sessions[client].state.problem.code, 'job-ended');
        endJob(model);
      },
    ),
  ),
];

describe('under events in any order', function () {
  this.timeout(300_000);
  useLab();

  it('there is never a second job, one that nobody wants, a stray process or a lost result', async () => {
    const property = fc.asyncProperty(fc.commands(COMMANDS, { maxCommands: 25, size: 'max' }), async (commands) => {
      const real = { clusters: CLIENTS.map(() => newCluster({ host: 'hpc' })), sessions: [] };
      const model = { lastJob: lastJobNumber(hpc), present: new Set(), results: 0 };
      await fc.asyncModelRun(() => ({ model, real }), commands);

      for (const session of real.sessions) session?.detach();
      for (const cluster of real.clusters) cluster.disconnect();
      on(hpc.login, `scancel -u ${hpc.user}`);
      await assertClean(undefined, model.lastJob);
      if (model.results > 0) assert.deepEqual(resultStates(), Array(model.results).fill('finalised'));
      for (const name of ['intel', '.intel']) rmSync(`${homeOf(hpc)}/${name}`, { recursive: true, force: true });
    });
    await fc.assert(property, { seed: 6, numRuns: 3, endOnFailure: true });
  });
});
