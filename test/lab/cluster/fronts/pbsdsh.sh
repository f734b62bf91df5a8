#!/bin/bash
# pbsdsh [--] COMMAND...: one task on each node. Like the real one's, they start in the home with a bare PATH,
# and it succeeds whatever they do.
[ "$1" != -- ] || shift
# shellcheck disable=SC2016
/opt/lab/slurm/srun --jobid "${PBS_JOBID%%.*}" --ntasks-per-node 1 --chdir "$HOME" /bin/sh -c \
  'env -i HOME="$HOME" PATH=/bin:/usr/bin PBS_NODENUM="$SLURM_NODEID" "$@"; true' - "$@"
