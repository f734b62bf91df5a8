import assert from 'node:assert/strict';
import { on, SITES, takeServerDown, useLab } from '../support/lab';
import { recording, recordingsOf } from '../support/recordings';
import { until } from '../support/until';

const run = (command) => on('login-2', command, 'u100');
const elementsOf = (xml) => [...new Set(xml.match(/(?<=<)\w+(?=>)/g))];
const withoutIds = (text) => text.replace(/\d+\.(head\.cluster\.example|v-qsvr-1\.aidevcloud)/g, 'ID');

function assertAsRecorded(actual, name) {
  const { status, stdout, stderr } = recording(name);
  const comparable = (result) => [result.status, withoutIds(result.stdout), withoutIds(result.stderr)];
  assert.deepEqual(comparable(actual), comparable({ status, stdout, stderr }));
}

/** The fronts print fewer elements than Torque, but only its own, and in its order. */
function assertElementsAsRecorded(xml, name) {
  const ours = elementsOf(xml);
  assert.ok(ours.length > 5, xml);
  assert.deepEqual(
    ours,
    elementsOf(recording(name).stdout).filter((element) => ours.includes(element)),
  );
}

describe("the lab's Torque fronts answer as real Torque did", () => {
  useLab();

  const replayed = [
    'version-qstat',
    'qsub-stdin-property',
    'reject-unknown-property',
    'reject-unknown-queue',
    'reject-walltime-above-limit',
    'reject-bad-walltime',
    'reject-ppn-too-large',
    'qdel-unknown',
    'qstat-fx-unknown',
    'qselect-none',
  ];
  for (const name of replayed) it(name, () => assertAsRecorded(run(recording(name).command), name));

  it("a job's life", async () => {
    const id = run('echo sleep 600 | qsub -N life -l nodes=1:ppn=2').stdout.trim();
    const inState = (letter) =>
      until(
        `state ${letter}`,
        () => run(`qstat -f -x ${id}`).stdout.match(new RegExp(`^[^]*<job_state>${letter}<[^]*`))?.[0],
      );

    assertElementsAsRecorded(await inState('R'), 'qstat-fx-running');
    assert.equal(run('qselect -u u100 -N life -s R').stdout, `${id}\n`);
    assertElementsAsRecorded(run('pbsnodes -x').stdout, 'pbsnodes-x');
    assertAsRecorded(run(`qdel ${id}`), 'qdel-running');
    assertElementsAsRecorded(await inState('C'), 'qstat-fx-deleted-running');
    assertAsRecorded(run(`qdel ${id}`), 'qdel-finished');
  });

  it('with the server down', () => {
    takeServerDown(SITES.devcloud);
    for (const name of ['server-down-qdel', 'server-down-qsub', 'server-down-qstat-machine']) {
      const { status, stdout } = run(recording(name).command);
      assert.deepEqual([status, stdout], [recording(name).status, recording(name).stdout]);
    }
  });
});

describe("the lab's PBS fronts answer as real OpenPBS did", () => {
  useLab();

  const real = (name) => recording(name, 'openpbs');
  const runOnPbs = (command) => on('hpc-login', command, 'u300');
  const keysOf = (text) => [...new Set(text.match(/(?<=^ +)\S+(?= = )/gm))];
  const comparable = ({ status, stdout, stderr }) => [status, `${stdout}|${stderr}`.replace(/\d+\.head/g, 'ID')];
  const assertSame = (command, name) => assert.deepEqual(comparable(runOnPbs(command)), comparable(real(name)));

  function assertKeysAsRecorded(text, name) {
    assert.ok(keysOf(text).length > 3, text);
    assert.deepEqual(
      keysOf(text).filter((key) => !keysOf(real(name).stdout).includes(key)),
      [],
    );
  }

  const replayed = [
    ...['version-qstat', 'qsub-never-runs-accepted', 'qsub-accepted-route-no-destination', 'interactive-no-tty'],
    ...['unknown-queue', 'walltime-above-limit', 'bad-walltime', 'unknown-chunk-resource'].map(
      (why) => `reject-${why}`,
    ),
    ...['qdel-unknown', 'qstat-f-unknown', 'qselect-none'],
  ];
  for (const name of replayed) it(name, () => assertSame(real(name).command, name));

  it("a job's life", async () => {
    const id = runOnPbs('echo sleep 600 | qsub -q debug -l select=1:ncpus=2').stdout.trim();
    const inState = (letter) =>
      until(
        `state ${letter}`,
        () => runOnPbs(`qstat -x -f -w ${id}`).stdout.match(new RegExp(`^[^]*job_state = ${letter}[^]*`))?.[0],
      );

    assertKeysAsRecorded(await inState('R'), 'qstat-fw-running');
    assertSame(real('reject-queued-limit').command, 'reject-queued-limit');
    assertKeysAsRecorded(runOnPbs('pbsnodes -av').stdout, 'pbsnodes-av');
    assertKeysAsRecorded(runOnPbs('qstat -Q -f').stdout, 'qstat-Qf');
    assertSame(`qdel ${id}`, 'qdel-running');
    assertKeysAsRecorded(await inState('F'), 'qstat-xf-deleted-running');
    assertSame(`qdel ${id}`, 'qdel-finished');
    assertSame(`qstat -f ${id}`, 'qstat-f-finished-without-x');
    assertSame(`touch /tmp/no-history; qstat -x -f ${id}; rm /tmp/no-history`, 'nohistory-qstat-xf-finished');
  });

  for (const [start, said] of [
    ['exec', ''],
    ['exec 9<&0', 'survived\n'],
  ]) {
    it(`an interactive job ${said ? 'lasts while something has' : 'ends once nothing has'} its terminal open`, () => {
      runOnPbs(`rm -f t.log; printf '%s\\n' '${start} </dev/null >>t.log 2>&1' 'sleep 3; echo survived' >t.sh`);
      runOnPbs(`script -qc 'qsub -I -- /bin/sh t.sh' /dev/null`);
      assert.equal(runOnPbs('cat t.log; rm t.log t.sh').stdout, said);
    });
  }

  it('with the server down', () => {
    takeServerDown(SITES.pbs);
    for (const name of recordingsOf('openpbs', /^server-down-(q\w+|pbsnodes|version)$/))
      assertSame(real(name).command, name);
  });
});
