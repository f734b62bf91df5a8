# shellcheck shell=sh
if [ "$(id -un)" = u300 ]; then PATH=/opt/pbs/bin:$PATH; else PATH=/opt/lab/slurm:$PATH; fi
PATH=/opt/vtune/2025/bin64:$PATH

# As much of Environment Modules as a set-up line needs.
module() {
  if [ "$1" = load ] && [ -d "/opt/$2" ]; then
    PATH=/opt/$2/bin64:$PATH
  else
    echo "ERROR: Unable to locate a modulefile for '$2'" >&2
    return 1
  fi
}

# Over TCP, MPICH 4.0 often deadlocks in MPI_Finalize (pmodels/mpich#6596). The nodes share a kernel, and
# so System V memory.
export UCX_TLS=sysv,self
