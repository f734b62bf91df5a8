import assert from 'node:assert/strict';
import { on, SITES } from './lab';
import { profile, project } from './profiling';
import { newCluster } from './sessions';

/** conda-forge's GCC, Open MPI, Eigen, OpenBLAS and Apptainer, none of which is under /usr. */
export const TOOLCHAIN = { setup: ['module load toolchain/13'] };
export const EIGEN = '/opt/lab/toolchain/include/eigen3';

/** Builds and profiles one of the sample programs, which is `./app` unless the task says otherwise. */
export async function profileSample(task, settings = {}) {
  const { cwd = project(), command = './app' } = task;
  return { cwd, ...(await profile(newCluster({ host: 'hpc', ...settings }), { ...task, cwd, command })) };
}

/** Runs a script on a node as the user would by hand, and gives its output. */
export function byHand(cwd, script) {
  const { status, stdout, stderr } = on('cn01', `set -e; cd ${cwd}; ${script}`, SITES.hpc.user);
  assert.equal(status, 0, stderr);
  return stdout;
}
