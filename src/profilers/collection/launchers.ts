/** A program that starts ranks, and the variables by which it tells each one who it is. */
interface Launcher {
  /** A pattern for its commands' names, for JavaScript, grep -E and awk. */
  readonly commands: string;
  readonly rank: string;
  /** How many ranks there are, and how many of them on this node. */
  readonly size?: string;
  readonly localSize?: string;
  /** The scheduler's process that starts its ranks. That is root's, so its variables cannot be read. */
  readonly daemon?: string;
}

/** Where two could have numbered a rank, the earlier counts. */
const LAUNCHERS: readonly Launcher[] = [
  { commands: 'torchrun', rank: 'RANK', size: 'WORLD_SIZE', localSize: 'LOCAL_WORLD_SIZE' },
  {
    commands: 'mpirun|orterun|prterun',
    rank: 'OMPI_COMM_WORLD_RANK',
    size: 'OMPI_COMM_WORLD_SIZE',
    localSize: 'OMPI_COMM_WORLD_LOCAL_SIZE',
  },
  { commands: 'mpiexec', rank: 'PALS_RANKID', localSize: 'PALS_LOCAL_SIZE', daemon: 'palsd' },
  { commands: 'mpirun_rsh|ibrun', rank: 'MV2_COMM_WORLD_RANK', size: 'MV2_COMM_WORLD_SIZE' },
  { commands: 'mpiexec[.][a-z]+', rank: 'PMI_RANK', size: 'PMI_SIZE', localSize: 'MPI_LOCALNRANKS' },
  { commands: 'jsrun', rank: 'PMIX_RANK' },
  { commands: 'aprun', rank: 'ALPS_APP_PE' },
  {
    commands: 'srun',
    rank: 'SLURM_PROCID',
    size: 'SLURM_STEP_NUM_TASKS',
    localSize: 'SLURM_STEP_TASKS_PER_NODE',
    daemon: 'slurmstepd',
  },
  // Torque numbers each task, and PBS only each node.
  { commands: 'pbsdsh', rank: 'PBS_VNODENUM', daemon: 'pbs_mom' },
  { commands: 'pbsdsh', rank: 'PBS_NODENUM', daemon: 'pbs_mom' },
];

export const LAUNCHER_PATTERN = [...new Set(LAUNCHERS.map(({ commands }) => commands))].join('|');

/** The table as rank.sh reads it. */
export const LAUNCHER_ROWS = LAUNCHERS.map(({ rank, size, localSize, daemon }) =>
  [rank, size ?? 'RP_NONE', localSize ?? 'RP_NONE', daemon ?? '-'].join(' '),
).join('\n');
