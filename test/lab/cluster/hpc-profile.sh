# shellcheck shell=sh
if [ "$(id -un)" = u300 ]; then PATH=/opt/pbs/bin:$PATH; else PATH=/opt/lab/slurm:$PATH; fi
PATH=/opt/vtune/2025/bin64:$PATH

export MODULEPATH=/opt/modulefiles BASH_ENV=/usr/share/lmod/lmod/init/bash
# shellcheck disable=SC1090
[ -z "${BASH-}" ] || . "$BASH_ENV"

# Over TCP, MPICH 4.0 often deadlocks in MPI_Finalize (pmodels/mpich#6596). The nodes share a kernel, and
# so System V memory.
export UCX_TLS=sysv,self
