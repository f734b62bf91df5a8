// One line for each scheduler.

export { gridengine } from './gridengine';
export { none } from './none';
export { pbs } from './pbs';
export { slurm } from './slurm';
export { torque } from './torque';
