import assert from 'node:assert/strict';
import { runCli } from '../support/cli';
import { findingOf } from '../support/figures';
import { useLab } from '../support/lab';
import { profile, project, ranksOf, startProfile } from '../support/profiling';
import { newCluster } from '../support/sessions';
import { until } from '../support/until';

const SETUP = ['module load python/3.12', 'export OMP_NUM_THREADS=1'];
const [ADD_UP, SOLVE, SLEEP, BARRIER] = [10, 15, 22, 25];
// Among the other labs, py-spy cannot keep up with its default rate, and a result then has no blocked time.
const SLOW_RATE = '--rate 20';
const atLine = ({ lines }, number) => lines.find(({ file, line }) => file.endsWith('/ranks.py') && line === number);

describe('a NumPy program, as an ordinary user', () => {
  useLab();

  const run = (command, task = {}) =>
    profile(newCluster({ host: 'hpc', tasks: 2, setup: SETUP }), {
      tool: 'py-spy',
      cwd: `${project()}/python`,
      command,
      ...task,
    });

  for (const launcher of ['srun --mpi=pmi2 -n 2', 'mpiexec -n 2']) {
    it(`has each rank's lines under ${launcher}`, async () => {
      const { result, summary } = await run(`${launcher} {profiler} python ranks.py`, { toolArgs: SLOW_RATE });
      assert.deepEqual([result.state, ranksOf(summary)], ['complete', [0, 1]]);
      assert.deepEqual([summary.lines[0].line, summary.lines[0].slowestRank], [ADD_UP, 1]);
      assert.match(atLine(summary, SOLVE).spentIn[0].name, /^solve$/);
      assert.ok(atLine(summary, SOLVE).min > 0, 'Both ranks solve');
      assert.ok((atLine(summary, SLEEP)?.seconds ?? 0) < summary.time.blockedSeconds, summary.notes.join());
      assert.ok(summary.lines.every(({ file }) => file.endsWith('/ranks.py')));
      assert.match(summary.notes.join(), /Native frames were not recorded/);
    });
  }

  it('shows the wait in MPI, and so the slow rank, with native frames', async () => {
    const { summary } = await run('mpiexec -n 2 {profiler} python ranks.py', { native: true, toolArgs: SLOW_RATE });
    const { waitingSeconds, seconds, slowestRank } = atLine(summary, BARRIER);
    assert.ok(waitingSeconds > seconds / 2 && slowestRank === 0, `${waitingSeconds} of ${seconds}`);
    assert.ok(summary.mpiCalls.some(({ name, line }) => name === 'MPI_Barrier' && line === BARRIER));
    assert.equal(summary.ranks[0].rank, 1);
  });

  it("keeps both ranks' samples at Stop, and when the launcher kills one because the other has failed", async () => {
    const cluster = newCluster({ host: 'hpc', tasks: 2, setup: SETUP });
    const task = { tool: 'py-spy', cwd: `${project()}/python` };
    const stopped = startProfile(cluster, {
      ...task,
      command: 'srun -n 2 {profiler} python phases.py work=4 say=0 work=600',
    });
    await until('both ranks', () => stopped.output.match(/started/g)?.length === 2, 80);
    stopped.stop();
    assert.deepEqual(ranksOf((await stopped.done).summary), [0, 1]);

    const program = `sh -c 'exec python phases.py work=$((PMI_RANK ? 6 : 600)) signal=9'`;
    const { result, summary } = await profile(cluster, { ...task, command: `mpiexec -n 2 {profiler} ${program}` });
    assert.deepEqual([result.state, ranksOf(summary)], ['partial', [0, 1]]);
  });

  it("is pointed to py-spy by perf's result", async () => {
    const { summary } = await run('python phases.py work=2', { tool: 'perf' });
    assert.match(findingOf(summary, 'better-tool').text, /--tool\) to py-spy/);
    assert.ok(summary.findings.every(({ kind }) => kind !== 'no-debug-info'));
  });

  it('says how to install py-spy where it is missing', async () => {
    const { lines } = await runCli('collect', 'hpc', '--tool', 'py-spy', '--', 'true');
    assert.match(JSON.stringify(lines.at(-1)), /tool-not-found.*not found on cn0\d\.".*pip install py-spy/);
  });
});
