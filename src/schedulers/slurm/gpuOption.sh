# shellcheck shell=sh

# gpu_option JOB [SCONTROL_OPTION...]: the option that gives a step of one task the GPUs of the job's first node.
# A step that names none inherits the job's --gpus, which may be more than one node has, or its --gpus-per-task.
gpu_option() {
  rp_job=$1
  shift
  scontrol "$@" -d show job "$rp_job" 2>/dev/null </dev/null | awk '
    /^ *TresPer(Job|Task|Socket)=.*gpu/ { is_inherited = 1 }
    /^ *Nodes=.* GRES=/ && !seen++ {
      for (rest = $0; match(rest, /[=,]gpu(:[^:(,]+)?:[0-9]+/); rest = substr(rest, RSTART + RLENGTH)) {
        fields = split(substr(rest, RSTART, RLENGTH), field, ":")
        count += field[fields]
      }
    }
    END { if (is_inherited && count) print "--gres=gpu:" count }'
}
