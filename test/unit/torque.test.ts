import assert from 'node:assert/strict';
import { parseClusterConfig } from '../../src/app/clusters/options';
import { describeQueue } from '../../src/app/inventory/describe';
import { torque } from '../../src/schedulers/torque';
import { recording, recordingsOf } from '../support/recordings';

const jobsIn = (name) => torque.jobs.parse({ ...recording(name), status: 0 });

describe('Torque, on recordings of the real one', () => {
  it("asks for DevCloud's usual node", () => {
    assert.deepEqual(torque.launch('job', parseClusterConfig({ host: 'devcloud' }).request).command.slice(0, 3), [
      'qsub',
      '-l',
      'nodes=1:gpu:ppn=2',
    ]);
  });

  it('spreads tasks over nodes', () => {
    const request = {
      queue: 'q',
      account: 'a',
      walltimeSeconds: 5400,
      nodes: 2,
      tasks: 7,
      gpus: 1,
      features: [],
      extraArguments: [],
    };
    assert.equal(
      torque.launch('job', request).command.join(' '),
      'qsub -q q -A a -l nodes=2:ppn=4:gpus=1 -l walltime=01:30:00 -N job -r n -j oe -o /dev/null',
    );
  });

  it('reads a running job', () => {
    assert.deepEqual(jobsIn('qstat-fx-running'), [
      { id: '1.head.cluster.example', name: 'vtune', state: 'running', node: 'node02', secondsLeft: 1194 },
    ]);
  });

  const states = {
    'qstat-fx-queued': ['queued', 'Not enough of the right type of nodes are available'],
    'qstat-fx-held': ['held', undefined],
    'qstat-fx-waiting': ['queued', undefined],
    'qstat-fx-deleted-running': ['ended', 'it was cancelled'],
    'qstat-fx-deleted-queued': ['ended', 'it was cancelled'],
    'qstat-fx-walltime-killed': ['ended', 'it reached its walltime'],
  };
  for (const [name, expected] of Object.entries(states)) {
    it(`reads ${name}`, () =>
      assert.deepEqual(
        jobsIn(name).map(({ state, reason }) => [state, reason]),
        [expected],
      ));
  }

  it('finds every job in every recording, ill-formed and back-to-back documents included', () => {
    const names = recordingsOf('torque', /^(qstat-fx|xml-env)-/);
    assert.ok(names.length > 25);
    for (const name of names) {
      const ids = recording(name).stdout.match(/(?<=<Job_Id>)[^<]+/g) ?? [];
      assert.deepEqual(
        jobsIn(name).map(({ id }) => id),
        ids,
        name,
      );
    }
  });

  it('takes a server that is down, or a reply cut short, for unknown rather than empty', () => {
    assert.equal(torque.jobs.parse(recording('server-down-qstat-machine')), undefined);
    assert.equal(torque.nodes.parse(recording('server-down-pbsnodes')), undefined);
    const whole = recording('qstat-fx-u');
    assert.equal(torque.jobs.parse({ ...whole, stdout: whole.stdout.slice(0, 2000) }), undefined);
  });

  it('reads nodes', () => {
    const nodes = torque.nodes.parse(recording('pbsnodes-x'));
    assert.deepEqual(
      nodes.map(({ state }) => state),
      ['busy', 'busy', 'partial', 'free', 'offline', 'down'],
    );
    assert.deepEqual(nodes[1], {
      name: 'node02',
      state: 'busy',
      cpus: 2,
      memoryMib: 24103,
      gpus: 1,
      features: ['xeon', 'spr', 'gpu'],
      queues: [],
      note: undefined,
    });
  });

  it('reads queues, with wrapped lines', () => {
    const stdout = recording('qstat-Bf').stdout + recording('qstat-Qf').stdout;
    assert.deepEqual(torque.queues.parse({ status: 0, stdout, stderr: '' }).map(describeQueue), [
      'up to 1h',
      'it starts no jobs',
      '',
      'it takes no new jobs',
      'default · up to 1d',
    ]);
  });

  it('tells accepted from refused from unreachable', () => {
    const outcomeOf = (name) => torque.parseSubmission(recording(name));
    assert.deepEqual(outcomeOf('qsub-stdin-property'), { outcome: 'accepted', id: '3.head.cluster.example' });
    assert.deepEqual(outcomeOf('server-down-qsub'), { outcome: 'unreachable' });
    assert.deepEqual(outcomeOf('interactive-command-abs'), { outcome: 'accepted', id: '74.head.cluster.example' });
    for (const name of recordingsOf('torque', /^reject-/)) assert.equal(outcomeOf(name).outcome, 'refused', name);
    for (const name of recordingsOf('torque', /^qsub-|long-id-qsub/))
      assert.equal(outcomeOf(name).id, recording(name).stdout.trim(), name);
  });

  it('counts a job that is gone as cancelled', () => {
    const names = ['qdel-running', 'qdel-finished', 'qdel-unknown', 'qdel-other-users-job', 'server-down-qdel'];
    assert.deepEqual(
      names.map((name) => torque.isCancelled(recording(name))),
      [true, true, true, false, false],
    );
  });
});
