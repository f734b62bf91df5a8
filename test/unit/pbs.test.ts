import assert from 'node:assert/strict';
import { describeNode, describeQueue } from '../../src/app/inventory/describe';
import { pbs } from '../../src/schedulers/pbs';
import { recording, recordingsOf } from '../support/recordings';

const real = (name) => recording(name, 'openpbs');
const all = (pattern) => recordingsOf('openpbs', pattern);
const jobsIn = (name) => pbs.jobs.parse(real(name));
const NOT_FULL_TEXT = /json|dsv|-u$|-u-|^long-id-qstat$/;

describe('PBS, on recordings of OpenPBS', () => {
  it('asks for chunks, one on each node, and names a resource only once', () => {
    const features = ['fast', 'features=xeon', 'features=gpu'];
    const request = {
      queue: 'debug',
      account: 'a',
      walltimeSeconds: 5400,
      nodes: 2,
      tasks: 7,
      gpus: 6,
      features,
      extraArguments: [],
    };
    assert.equal(
      pbs.launch('job', request).command.join(' '),
      'qsub -q debug -A a -l select=2:ncpus=4:mpiprocs=4:ngpus=6:fast=True:features=gpu,place=scatter -l walltime=01:30:00 -N job -r n -j oe -o /dev/null',
    );
  });

  it('reads a running job, wrapped or not', () => {
    const job = { id: '3.head', name: 'vtune', state: 'running', node: 'node02', secondsLeft: 1190 };
    assert.deepEqual([jobsIn('qstat-fw-running'), jobsIn('qstat-f-running')], [[job], [job]]);
  });

  it('reads the estimated start', () => {
    assert.equal(new Date(jobsIn('qstat-f-queued')[0].startsAt).toISOString(), '2026-12-25T05:44:23.000Z');
  });

  const states = {
    'qstat-f-queued': ['queued', 'Insufficient amount of resource: gputype', false],
    'qstat-f-queued-never': ['queued', 'Insufficient amount of resource: ncpus (R: 999 A: 14 T: 14)', true],
    'qstat-f-queued-queue-stopped': ['queued', 'Queue not started.', false],
    'qstat-f-waiting': ['queued', undefined, false],
    'qstat-f-held': ['held', undefined, false],
    'qstat-xf-bad-output-dir-direct': ['held', 'job held, too many failed attempts to run', false],
    'qstat-f-after-qdel-still-dying': ['ended', 'it was cancelled', undefined],
    'qstat-xf-deleted-queued': ['ended', 'it was cancelled', undefined],
    'qstat-xf-walltime-killed': ['ended', 'it reached its walltime', undefined],
    'qstat-xf-finished-exit3': ['ended', 'it failed with status 3', undefined],
  };
  for (const [name, expected] of Object.entries(states)) {
    it(`reads ${name}`, () =>
      assert.deepEqual(
        jobsIn(name).map(({ state, reason, isHopeless }) => [state, reason, isHopeless]),
        [expected],
      ));
  }

  it('finds every job, by its whole id, in every recording of the full format', () => {
    const names = all(/qstat-(x?f|fw)\b/).filter(
      (name) => !NOT_FULL_TEXT.test(name) && !/malformed|truncated|server-down/.test(name),
    );
    assert.ok(names.length > 35);
    for (const name of names) {
      assert.deepEqual(
        jobsIn(name)?.map(({ id }) => id),
        real(name).stdout.match(/(?<=^Job Id: ).*/gm) ?? [],
        name,
      );
    }
  });

  it('never takes JSON, valid or not, or a table with cut ids for a list of jobs', () => {
    const names = all(/qstat|^json-/).filter(
      (name) => NOT_FULL_TEXT.test(name) && real(name).stdout !== '' && !name.includes('dsv'),
    );
    assert.ok(names.length > 8);
    for (const name of names) assert.equal(jobsIn(name), undefined, name);
    for (const name of ['pbsnodes-a-json', 'pbsnodes-aSj']) assert.equal(pbs.nodes.parse(real(name)), undefined, name);
  });

  it('takes a server that is down for unknown rather than empty', () => {
    for (const name of all(/^server-down-(qstat|qselect)/)) assert.equal(jobsIn(name), undefined, name);
    assert.equal(pbs.nodes.parse(real('server-down-pbsnodes')), undefined);
    assert.deepEqual(pbs.parseSubmission(real('server-down-qsub')), { outcome: 'unreachable' });
  });

  it('gives the walltime as the reason for a job that was deleted while PBS was ending it', () => {
    const killed = real('qstat-xf-walltime-killed');
    const stdout = killed.stdout
      .replace('substate = 93', 'substate = 91')
      .replace(/and exceede\s+d resource walltime/, 'and terminated');
    assert.equal(pbs.jobs.parse({ ...killed, stdout })[0].reason, 'it reached its walltime');
  });

  it('knows why a job ended only with history on', () => {
    const names = ['qstat-xf-deleted-running', 'nohistory-qstat-xf-finished', 'qstat-xf-route-no-destination'];
    assert.deepEqual(
      names.map((name) => pbs.ending({ id: '1' }).parse(real(name))),
      [{ reason: 'it was cancelled', exitStatus: 271 }, undefined, undefined],
    );
  });

  it("reads nodes, and adds up a host's vnodes", () => {
    const nodes = pbs.nodes.parse(real('pbsnodes-av'));
    assert.deepEqual(nodes.map(describeNode), [
      'busy · 2 CPUs · 16 GiB · features=xeon, features=skl, features=ram192gb',
      'busy · 2 CPUs · 16 GiB · 6 GPUs · features=xeon, features=spr, features=gpu, gputype=PVC, tier0=x4000-g0',
      'partial · 2 CPUs · 16 GiB · 1 GPU · features=core, features=gen9, features=gpu, gputype=gen9',
      'partial · 4 CPUs · 16 GiB',
      'offline · 2 CPUs · 16 GiB',
      'down · 2 CPUs · 16 GiB',
    ]);
    assert.equal(nodes[4].note, 'DIMM errors, ticket "HW-0042"');
  });

  it('reads queues', () => {
    const queues = pbs.queues.parse({
      status: 0,
      stdout: real('qstat-Bf').stdout + real('qstat-Qf').stdout,
      stderr: '',
    });
    assert.deepEqual(Object.fromEntries(queues.map((queue) => [queue.name, describeQueue(queue)])), {
      workq: 'default',
      debug: 'up to 1h and 2 nodes',
      small: 'it takes jobs only from a routing queue · up to 6h',
      closed: 'it takes no new jobs',
      paused: 'it starts no jobs',
      private: '',
      prod: '',
    });
  });

  it('tells every accepted submission from every refused one', () => {
    for (const name of all(/^qsub-|-qsub$/).filter((each) => !/server-down|array/.test(each))) {
      assert.deepEqual(pbs.parseSubmission(real(name)), { outcome: 'accepted', id: real(name).stdout.trim() }, name);
    }
    assert.equal(pbs.parseSubmission(real('interactive-command')).id, '45.head');
    for (const name of all(/^reject-|no-tty/)) assert.equal(pbs.parseSubmission(real(name)).outcome, 'refused', name);
  });

  it("counts a job that is gone or going as cancelled, but not someone else's", () => {
    const failed = all(/qdel/).filter((name) => !name.startsWith('qstat') && !pbs.isCancelled(real(name)));
    assert.deepEqual(failed, ['qdel-other-users-job', 'server-down-qdel']);
  });
});
