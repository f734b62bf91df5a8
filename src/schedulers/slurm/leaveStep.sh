# shellcheck shell=bash
# Inside a step of one task, srun would start one rank, or wait for that step to end.
if [ -n "${SLURM_STEP_ID-}" ]; then
  # The step of an older supervisor counts as MPI rank 0, which every rank of the user's would inherit.
  unset "${!PMI_@}" "${!PMIX_@}" "${!PALS_@}"
  unset "${!SLURM_STEP@}" "${!SLURM_CPU_BIND@}" SLURM_{NPROCS,NNODES,NTASKS_PER_NODE,TASKS_PER_NODE,PROCID,LOCALID,DISTRIBUTION}
  read -r SLURM_NTASKS SLURM_JOB_NUM_NODES SLURM_JOB_NODELIST < <(
    env -u SLURM_CLUSTERS squeue -h -j "$SLURM_JOB_ID" -O NumTasks,NumNodes,NodeList:4096
  )
  export SLURM_NTASKS SLURM_JOB_NUM_NODES SLURM_NODELIST=$SLURM_JOB_NODELIST SLURM_OVERLAP=1
fi
