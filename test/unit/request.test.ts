import assert from 'node:assert/strict';
import fc from 'fast-check';
import { checkLimits } from '../../src/app/inventory/limits';
import { groupByKind, matchesFilter, requestForKind, requestForNode } from '../../src/app/inventory/nodeKinds';
import { describeRequest } from '../../src/app/jobs/describe';
import { readPastedLine } from '../../src/app/jobs/reserving';
import { formatDuration, parseDuration } from '../../src/base/duration';
import { requestSchema, toRequest, toSettings } from '../../src/clusters/config/request';
import { pbs } from '../../src/schedulers/pbs';
import { slurm } from '../../src/schedulers/slurm';

const plain = { features: [], extraArguments: [] };
const node = (name, fields = {}) => ({ name, state: 'free', cpus: 4, gpus: 0, features: [], queues: [], ...fields });

describe('a pasted command', () => {
  const lines = {
    'sbatch -p debug -A p1 -t 90 -N2 --ntasks=8 --gres=gpu:2 -C "a&b" -J x -o log job.sh -p other':
      'debug · p1 · 1h 30m · 2 nodes · 8 tasks · 2 GPUs · a · b',
    '$ salloc --nodes 1 \\ --qos interactive --exclusive --time 1-12 --constraint "a|b"':
      "1d 12h · 1 node · --qos interactive --exclusive --constraint 'a|b' · interactive",
    'srun -N 1-4 --gres gpu:a100:1 --pty bash -l': '-N 1-4 --gres gpu:a100:1 · interactive',
    'qsub -IV -q debug -A p1 -l select=1,walltime=0:30:00,filesystems=home:flare -N x':
      "debug · p1 · 30m · -V -l 'select=1,filesystems=home:flare' · interactive",
    'qsub -lnodes=1:gpu:ppn=2 -d . -l walltime=600 -j oe job.sh': "10m · -l 'nodes=1:gpu:ppn=2' -d .",
  };
  const schedulerOf = (line) => (line.includes('qsub') ? pbs : slurm);
  for (const [line, expected] of Object.entries(lines)) {
    it(line, () => assert.equal(describeRequest(readPastedLine(line, { scheduler: schedulerOf(line) })), expected));
  }

  const mistakes = [
    ['sbatch -t 1:30', slurm, /1h30m or 1m30s/],
    ['qsub -l walltime=1:30', pbs, /1h30m or 1m30s/],
    ['qsub -q debug', slurm, /starts with sbatch or salloc/],
    ['sbatch -A', slurm, /-A has no value/],
    ['sbatch -C "a', slurm, /quote/],
  ];
  for (const [line, scheduler, words] of mistakes) {
    it(`is refused: ${line}`, () => assert.throws(() => readPastedLine(line, { scheduler }), words));
  }

  it('keeps its own shape, and gets no second one', () => {
    const request = { ...readPastedLine('qsub -l select=2:ncpus=8', { scheduler: pbs }), nodes: 1 };
    assert.deepEqual(
      pbs.launch('job', request).command.filter((word) => word.includes('select')),
      ['select=2:ncpus=8'],
    );
  });
});

describe('a request that is saved', () => {
  it('comes back the same', () => {
    const words = fc.array(fc.string({ unit: fc.constantFrom(...`a- '"$\\#*=`), minLength: 1 }));
    const property = fc.property(fc.integer({ min: 1, max: 1e7 }), words, (walltimeSeconds, extraArguments) => {
      const saved = JSON.parse(JSON.stringify(toSettings({ ...plain, walltimeSeconds, extraArguments })));
      const request = toRequest(requestSchema.parse(saved));
      assert.deepEqual([request.walltimeSeconds, request.extraArguments], [walltimeSeconds, extraArguments]);
      assert.equal(parseDuration(formatDuration(walltimeSeconds)), walltimeSeconds);
    });
    fc.assert(property, { seed: 5 });
  });
});

describe("a cluster's offer", () => {
  const queues = [
    { name: 'cpu', isDefault: true, maxWalltimeSeconds: 3600, maxNodes: 2 },
    { name: 'old', isDefault: false, obstacle: 'it takes no new jobs' },
    { name: 'gpu', isDefault: false },
  ];
  const racks = [...Array(12).keys()].map((rack) =>
    node(`c${rack}`, { memoryMib: 64_000 + rack, features: ['spr', `rack${rack}`], queues: ['cpu'] }),
  );
  const withGpus = node('g1', {
    gpus: 4,
    features: ['a100', 'spr'],
    queues: ['old', 'gpu'],
    state: 'busy',
    note: 'Fan is loud',
  });
  const offer = { queues, nodes: [withGpus, ...racks], accounts: ['p1'] };

  const limits = [
    [{ queue: 'gpu', account: 'p1', walltimeSeconds: 1e6, gpus: 4, features: ['a100'] }, {}],
    [
      { queue: 'nosuch', account: 'p2' },
      { queue: 'The cluster lists no such queue', account: 'It is not one of your accounts' },
    ],
    [{ queue: 'old' }, { queue: 'old is closed: it takes no new jobs' }],
    [
      { walltimeSeconds: 3601, nodes: 3 },
      { walltime: 'cpu allows at most 1h', nodes: 'At most 2 can be had' },
    ],
    [
      { nodes: 1, tasks: 5, gpus: 1 },
      { tasks: 'Those nodes have only 4 CPUs', gpus: 'No such node has more than 0' },
    ],
    [{ features: ['a100'] }, { features: 'No node has all of these' }],
  ];
  for (const [fields, expected] of limits) {
    it(`checks ${JSON.stringify(fields)}`, () =>
      assert.deepEqual(checkLimits({ ...plain, ...fields }, offer), expected));
  }

  it('limits nothing when the cluster reports nothing', () => {
    assert.deepEqual(
      checkLimits(
        { ...plain, queue: 'q', account: 'a', nodes: 9, gpus: 9, features: ['x'] },
        { queues: [], nodes: [], accounts: [] },
      ),
      {},
    );
  });

  it('has kinds of node that ignore racks and small differences in memory', () => {
    assert.deepEqual(
      groupByKind(offer.nodes).map(({ features, nodes }) => [features, nodes.length]),
      [
        [['spr'], 12],
        [['spr', 'a100'], 1],
      ],
    );
  });

  it('turns a node or a kind into a request, in an open queue that has it', () => {
    const usual = {
      account: 'p1',
      tasks: 9,
      features: ['x'],
      extraArguments: ['-l', 'select=2', '-l', 'filesystems=home'],
    };
    assert.equal(
      describeRequest(requestForNode(usual, racks[0], queues, pbs)),
      "c0 · p1 · 4 tasks · -l 'filesystems=home'",
    );
    assert.equal(
      describeRequest(requestForKind(plain, groupByKind(offer.nodes)[1], queues, pbs)),
      'gpu · 1 GPU · spr · a100',
    );
  });

  it('leaves a queue that is closed, also where nodes belong to no queue', () => {
    const usual = { ...plain, queue: 'old' };
    assert.equal(requestForNode(usual, withGpus, queues, pbs).queue, 'gpu');
    assert.equal(requestForNode(usual, node('any'), queues, pbs).queue, 'cpu');
  });

  it('is filtered by all of the words', () => {
    const matching = (filter) => offer.nodes.filter((each) => matchesFilter(each, filter)).length;
    assert.deepEqual(['', 'free spr', 'FAN gpu', 'busy rack1'].map(matching), [13, 12, 1, 0]);
  });
});
