// Collections that overlap, are detached and are interrupted, in seeded orders, against a model of their job and results.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import fc from 'fast-check';
import { reasonOf } from '../../src/app/results/problems';
import { listResults } from '../../src/app/results/store';
import { never } from '../support/environment';
import { assertNothingLeft, linesFrom, queueOf, SITES, useLab } from '../support/lab';
import { projectWithApp, startProfile } from '../support/profiling';
import { newCluster } from '../support/sessions';
import { until } from '../support/until';

const { hpc } = SITES;

/** `model.line` holds the collections that have not ended, in the order of their turns. */
const command = (name, check, run) => ({
  toString: () => name,
  check,
  async run(model, real) {
    await run(model, real);
    const [first, ...waiting] = model.line;
    if (first)
      await until(`collection ${first.number} to have its turn`, () => existsSync(`${real.cwd}/began${first.number}`));
    for (const { number } of waiting) assert.ok(!existsSync(`${real.cwd}/began${number}`), `${number} has not waited`);
    await until(
      `the queue to match the model after ${name}`,
      () => queueOf(hpc).length === Math.min(1, model.line.length),
    );
    real.seen.add(name.replace(/ \d$/, ''));
  },
});

async function start(model, real, isDetached) {
  const number = model.count++;
  const line = `./app; touch began${number}; until [ -e go${number} ]; do sleep 0.1; done; exit $(cat go${number})`;
  const run = startProfile(real.newClient(), { cwd: real.cwd, command: line }, { keepsJob: false });
  const settled = run.done.catch(() => undefined);
  await until('it to be scheduled', () => run.path);
  if (model.line.length > 0) await until('it to wait', () => run.steps.includes('waiting'));
  if (isDetached) run.detach();
  model.line.push({ number, run, settled, isDetached });
}

/** One that ends before its turn while its client watches leaves no result: the client has been told why. */
async function end(model, ended, outcome) {
  const hadTurn = ended === model.line[0];
  await ended.settled;
  if (hadTurn || ended.isDetached)
    model.results.set(ended.run.path, `${hadTurn ? outcome.state : 'failed'}: ${outcome.reason}`);
}

const COMMANDS = [
  fc.boolean().map((isDetached) =>
    command(
      isDetached ? 'start detached' : 'start',
      (model) => model.line.length < 3,
      (model, real) => start(model, real, isDetached),
    ),
  ),
  fc.constantFrom(0, 3).map((status) =>
    command(
      `finish ${status}`,
      (model) => model.line.length > 0,
      async (model, real) => {
        const [first] = model.line;
        linesFrom(hpc.login, `cd ${real.cwd} && echo ${status} >next && mv next go${first.number}`);
        await end(
          model,
          first,
          status === 0
            ? { state: 'complete' }
            : { state: 'partial', reason: `the program ended with status ${status}` },
        );
        model.line.shift();
      },
    ),
  ),
  fc.constantFrom(0, 1).map((index) =>
    command(
      index === 0 ? 'interrupt' : 'interrupt a waiting one',
      (model) => model.line[index]?.isDetached === false,
      async (model) => {
        model.line[index].run.stop();
        await end(model, model.line[index], { state: 'partial', reason: 'it was stopped' });
        model.line.splice(index, 1);
      },
    ),
  ),
  fc.constant(
    command(
      'cancel from outside',
      (model) => model.line.length > 1,
      async (model) => {
        linesFrom(hpc.login, `scancel -u ${hpc.user}`);
        for (const each of model.line)
          await end(model, each, { state: 'partial', reason: 'its job has ended, as it was cancelled' });
        model.line = [];
      },
    ),
  ),
];

describe('collections in any order', function () {
  this.timeout(400_000);
  useLab();

  it('leave no job behind, are never lost, and have a reason for every end', async () => {
    const seen = new Set();
    const property = fc.asyncProperty(fc.commands(COMMANDS, { maxCommands: 20, size: 'max' }), async (commands) => {
      const cwd = projectWithApp();
      const newClient = () => newCluster({ host: 'hpc', resultsDirectory: `${cwd}/results` });
      const [model, real] = [
        { line: [], count: 0, results: new Map() },
        { cwd, newClient, seen },
      ];
      await fc.asyncModelRun(() => ({ model, real }), commands);
      const [finish] = fc.sample(COMMANDS[1], { seed: 1, numRuns: 1 });
      while (model.line.length > 0) await finish.run(model, real);
      await assertNothingLeft(hpc);

      const cluster = newClient();
      await cluster.connect(never);
      const results = await listResults(cluster.loginNode, never);
      assert.deepEqual(
        new Map(results.map((result) => [result.path, `${result.state}: ${reasonOf(result, 'hpc')}`])),
        model.results,
      );
    });
    await fc.assert(property, { seed: 27, numRuns: 3, endOnFailure: true });
    assert.equal(seen.size, 6, `The seed reaches only ${[...seen]}`);
  });
});
