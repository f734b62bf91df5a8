import assert from 'node:assert/strict';
import { requestFor, whyUnfit } from '../../src/app/profiling/fit';
import { requestSchema, toRequest } from '../../src/clusters/config/request';
import { shapeOf } from '../../src/profilers/collection/command';
import { slurm } from '../../src/schedulers/slurm';

const requestOf = (settings) => toRequest(requestSchema.parse(settings));

function judge({ held = {}, usual = {}, command = './app', cpus, minutesLeft = 60, ...needs }) {
  const shape = shapeOf(command);
  const live = { record: { scheduler: 'slurm', request: held }, cpus, endsAt: minutesLeft * 60_000 };
  return whyUnfit(live, { request: requestFor(requestOf(usual), shape, slurm), shape, usesGpu: false, ...needs }, 0);
}

describe('a job that is held', () => {
  const CASES = [
    [{ usual: { gpus: 1 } }, 'it has no GPU'],
    [{ held: { gpus: 1 }, usual: { gpus: 4 } }, 'it has only 1 GPU on each node'],
    [{ usual: { queue: 'gpu' }, usesGpu: true }, 'it has no GPU'],
    [{ usual: { schedulerArgs: '--gpus 2' } }, 'it has no GPU'],
    [{ held: { schedulerArgs: '--gpus 2' }, usual: { gpus: 1 } }, undefined],
    [{ usesGpu: true }, undefined],
    [{ command: 'srun -n 4 {profiler} ./app', cpus: 1 }, 'it has room for 1 task, and not 4'],
    [{ command: 'srun -n 4 {profiler} ./app', cpus: 128 }, undefined],
    [{ command: 'srun -O -n 4 {profiler} ./app', cpus: 1 }, undefined],
    [
      { command: 'mpiexec {profiler} ./app -n 9', held: { tasks: 2 }, usual: { tasks: 8 } },
      'it has room for 2 tasks, and not 8',
    ],
    [{ command: 'mpiexec -n 2 {profiler} ./app', held: { tasks: 2 }, usual: { tasks: 8 } }, undefined],
    [{ usual: { tasks: 8 } }, undefined],
    [{ minutesLeft: 5 }, 'it has only 5m left'],
    [{ held: { walltime: '10m' }, minutesLeft: 5 }, undefined],
    [{ minutesLeft: 20, lastSeconds: 900 }, 'it has only 20m left'],
  ];
  for (const [facts, reason] of CASES) {
    it(`${reason ? 'is passed over' : 'will do'} with ${JSON.stringify(facts)}`, () =>
      assert.equal(judge(facts), reason));
  }
});
