import assert from 'node:assert/strict';
import { describeNode } from '../../src/app/inventory/describe';
import { describeEnding } from '../../src/app/jobs/describe';
import { slurm } from '../../src/schedulers/slurm';

const printed = (...lines) => ({ status: 0, stdout: lines.join('\n'), stderr: '' });

describe('Slurm', () => {
  it('reads jobs', () => {
    const jobs = slurm.jobs.parse(
      printed(
        '1|RUNNING|None|cn[07-09,12],gpu1|1-02:03:04|1|a|b',
        '2|RUNNING|None|cn02|59:59|1|c',
        '3|RUNNING|None|r[1-2]n[3-4]|UNLIMITED|1|d',
        '4|PENDING|JobHeldUser||5:00|N/A|e',
        '5|TIMEOUT|TimeLimit|cn01|0:00|1|f',
        '6|SOMETHING_NEW|None||0:00|1798176287|g',
        '7|PENDING|QOSMaxWallDurationPerJobLimit||0:00|N/A|h',
      ),
    );
    assert.deepEqual(jobs, [
      { id: '1', name: 'a|b', state: 'running', node: 'cn07', secondsLeft: 93784 },
      { id: '2', name: 'c', state: 'running', node: 'cn02', secondsLeft: 3599 },
      { id: '3', name: 'd', state: 'running', node: 'r1n3', secondsLeft: undefined },
      { id: '4', name: 'e', state: 'held', reason: 'JobHeldUser', startsAt: undefined, isHopeless: false },
      { id: '5', name: 'f', state: 'ended', reason: 'it reached its walltime' },
      { id: '6', name: 'g', state: 'queued', reason: undefined, startsAt: 1798176287000, isHopeless: false },
      {
        id: '7',
        name: 'h',
        state: 'queued',
        reason: 'QOSMaxWallDurationPerJobLimit',
        startsAt: undefined,
        isHopeless: true,
      },
    ]);
  });

  it("reads an ended job's reason and energy", () => {
    const lines = ['OUT_OF_MEMORY|5400000', 'CANCELLED by 1000|0', 'NODE_FAIL|18446744073709551614'];
    assert.deepEqual(
      lines.map((line) => describeEnding(slurm.ending({ id: '1' }).parse(printed(line)))),
      ['ended · it ran out of memory · 1.5 kWh', 'ended · it was cancelled', 'ended · its node failed'],
    );
  });

  it('gives up on a job only for a limit that waiting cannot lift', () => {
    const isHopeless = (reason) => slurm.jobs.parse(printed(`1|PENDING|${reason}||5:00|N/A|a`))[0].isHopeless;
    const never =
      'QOSMaxGRESPerJob QOSMaxMemoryPerJob AssocMaxGRESPerJob AssocMaxMemPerNode QOSMinGRES QOSMinCpuNotSatisfied';
    const later =
      'QOSMaxGRESPerUser QOSMaxJobsPerUserLimit QOSMaxNodePerUserLimit AssocGrpGRES MaxGRESPerAccount PartitionNodeLimit';
    assert.deepEqual(`${never} ${later}`.split(' ').filter(isHopeless), never.split(' '));
  });

  it("reads each cluster's jobs, and starts a step in an array's task by its own number", () => {
    const heading = 'JOBID JOBID|STATE|REASON|NODELIST|TIME_LEFT|START_TIME|NAME';
    const [first, second] = slurm.destinations
      .jobs('a,b')
      .parse(
        printed(
          'CLUSTER: a',
          heading,
          '7 7|RUNNING|None|a1|1:00|1|x',
          '',
          'CLUSTER: b',
          heading,
          '7_2 9|RUNNING|None|b1|1:00|1|y',
        ),
      );
    assert.deepEqual(slurm.cancelCommand(first), ['scancel', '--clusters', 'a', '7']);
    assert.match(slurm.stepCommand(second, 'b1', 'terminal').join(' '), /srun --clusters b --jobid 9 /);
  });

  for (const [words, variables, expected] of [
    ['-M a', {}, 'a'],
    ['-Ma --qos x', {}, 'a'],
    ['--clusters=a,b', { SLURM_CLUSTERS: 'c' }, 'a,b'],
    ['--cluster a -M b', {}, 'b'],
    ['--cluster-constraint=x --mem 4G', {}, undefined],
    ['', { SBATCH_CLUSTERS: 'c', SALLOC_CLUSTERS: 'd' }, 'c'],
    ['', { SBATCH_CLUSTERS: 'c', SLURM_CLUSTERS: 'e' }, 'e'],
  ]) {
    it(`sends "${words}" with ${JSON.stringify(variables)} to ${expected}`, () =>
      assert.equal(
        slurm.destinations.of({ extraArguments: words.split(' ') }, new Map(Object.entries(variables))),
        expected,
      ));
  }

  it('holds no memory with a step, as --overlap alone would before 22.05', () => {
    const steps = ['tunnel', 'terminal', 'supervisor'].map((purpose) =>
      slurm.stepCommand({ id: '1' }, 'a', purpose).join(' '),
    );
    const { header } = slurm.launch('job', { features: [], extraArguments: [], isInteractive: true });
    for (const step of [...steps, header]) assert.match(step, / --mem=0 /);
  });

  it('takes a time-out for unknown, whatever the exit code', () => {
    const stderr = 'slurm_load_jobs error: Socket timed out on send/recv operation';
    for (const status of [0, 1]) assert.equal(slurm.jobs.parse({ status, stdout: '', stderr }), undefined);
    assert.deepEqual(slurm.parseSubmission({ status: 1, stdout: '', stderr }), { outcome: 'uncertain' });
  });

  it('reads nodes: flags on states, GPUs of several types, and power only where there is a reading', () => {
    const node = (name, state, gres, watts, average, rest = '') =>
      `NodeName=${name} CPUTot=4 AvailableFeatures=(null) Gres=${gres} OS=Linux 6.1 #1 SMP RealMemory=2048 State=${state} ` +
      `Partitions=a,b  CurrentWatts=${watts} AveWatts=${average} ${rest}`;
    const nodes = slurm.nodes.parse(
      printed(
        node('a', 'IDLE+POWERED_DOWN', '(null)', 0, 'n/s', 'Comment=(null)'),
        node('b', 'IDLE*', 'gpu:a100:4(S:0,1),gpu:2,mps:400', 'n/a', 310),
        node(
          'c',
          'MIXED+DRAIN',
          'gpu:1',
          429760,
          500,
          'Reason=bad State=IDLE fan [root@2026-01-02T03:04:05] Comment=x',
        ),
        node('d', 'ALLOCATED', '(null)', 712, 650),
      ),
    );
    assert.deepEqual(nodes.map(describeNode), [
      'free · 4 CPUs · 2 GiB',
      'down · 4 CPUs · 2 GiB · 6 GPUs · 310 W on average',
      'offline · 4 CPUs · 2 GiB · 1 GPU · 429760 W now (suspect) · 500 W on average',
      'busy · 4 CPUs · 2 GiB · 712 W now · 650 W on average',
    ]);
    assert.deepEqual(
      nodes.map(({ note }) => note),
      [undefined, undefined, 'bad State=IDLE fan', undefined],
    );
  });

  it("finds the id after a site's notice and before a cluster's name", () => {
    assert.deepEqual(slurm.parseSubmission(printed('Charging project 42', '1234;alpha')), {
      outcome: 'accepted',
      id: '1234',
      destination: 'alpha',
    });
  });
});
