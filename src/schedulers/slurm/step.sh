# shellcheck shell=sh
# salloc starts the job's script on the login node. This moves it to a step on the first compute node, and leaves
# it with the variables that salloc gave it, so that the user's launchers see the whole job and no step.
: "${rp_step:?}" "${rp_step_variables:?}"

# shellcheck disable=SC2089,SC2090
if [ -z "${RP_JOB_VARIABLES-}" ]; then
  rp_gpus=$(gpu_option "$SLURM_JOB_ID" ${SLURM_WORKING_CLUSTER:+"--clusters=$SLURM_CLUSTER_NAME"})
  # srun would take these for its own options, and give the step only one task's share.
  RP_JOB_VARIABLES=:
  for rp_name in $(env | grep -oE "$rp_step_variables" | tr -d =); do
    RP_JOB_VARIABLES="$RP_JOB_VARIABLES; export $rp_name='$(printenv "$rp_name" | sed "s/'/'\\\\''/g")'"
    case $rp_name in SLURM_JOB_ID | SLURM_CONF* | SLURM_WORKING_CLUSTER | SLURM_JWT) ;; *) unset "$rp_name" ;; esac
  done
  export RP_JOB_VARIABLES
  # As text, since the node may be unable to see the file. The script itself finds that out, and says so.
  RP_JOB_SCRIPT=$(cat "$0")
  export RP_JOB_SCRIPT
  # shellcheck disable=SC2086,SC2016
  exec $rp_step $rp_gpus /bin/sh -c 'eval "$RP_JOB_SCRIPT"' "$0"
fi

# shellcheck disable=SC2046
unset $(env | grep -oE "$rp_step_variables" | tr -d = | grep -vE '^SLURM_(CONF|JOB_|GPUS_ON_NODE|CPUS_ON_NODE)')
eval "$RP_JOB_VARIABLES"
unset RP_JOB_VARIABLES RP_JOB_SCRIPT
export SLURM_OVERLAP=1
