# shellcheck shell=bash
# What starts the user's $command under a tool, whose own part defines check_tool.
: "${result:?}" "${directory:?}" "${command:?}" "${program?}" "${script?}" "${is_marked?}" "${ranks?}"
: "${build?}" "${before?}" "${tool_line:?}" "${stop_line:?}" "${watch_line?}" "${wrapper:?}" "${launchers:?}"

STOP_GRACE_TICKS=150

# step NAME: tells the client, and the user, what is going on.
step() {
  echo "$1" >"$RP_RUN/step"
  printf '\033[1m== %s\033[0m\n' "$1"
}

# The user's own script may hold the mark. One that launches ranks without it would have its launcher profiled.
find_mark() {
  local word
  for word in "$program" "$script"; do
    if [ ! -f "$word" ] || ! grep -qI . "$word"; then continue; fi
    if grep -q '^[^#]*{profiler}' "$word"; then
      is_marked=yes
    elif grep -qE "^[^#]*\b($launchers)\b" "$word"; then
      refuse launcher-unmarked "$word"
    fi
  done
}

# Inside a step of one task, srun would start one rank, or wait for that step to end.
leave_step() {
  [ -n "${SLURM_STEP_ID-}" ] || return 0
  # The step of an older supervisor counts as MPI rank 0, which every rank of the user's would inherit.
  unset "${!PMI_@}" "${!PMIX_@}" "${!PALS_@}"
  unset "${!SLURM_STEP@}" "${!SLURM_CPU_BIND@}" SLURM_{NPROCS,NNODES,NTASKS_PER_NODE,TASKS_PER_NODE,PROCID,LOCALID,DISTRIBUTION}
  read -r SLURM_NTASKS SLURM_JOB_NUM_NODES SLURM_JOB_NODELIST < <(
    env -u SLURM_CLUSTERS squeue -h -j "$SLURM_JOB_ID" -O NumTasks,NumNodes,NodeList:4096
  )
  export SLURM_NTASKS SLURM_JOB_NUM_NODES SLURM_NODELIST=$SLURM_JOB_NODELIST SLURM_OVERLAP=1
}

is_interrupted() {
  [ -e "$RP_RUN/interrupt" ]
}

# Builds and checks, and refuses if the command could not be profiled.
prepare() {
  trap 'touch "$RP_RUN/interrupt"' TERM
  cd "$directory" || refuse directory-missing "$directory"
  # Otherwise `bash -c` reads ~/.bashrc again, which could undo the set-up lines.
  unset SSH_CLIENT
  leave_step
  ! is_interrupted || refuse cancelled
  if [ -n "$build" ]; then
    step building
    (eval "$build") || refuse build-failed $?
  fi

  step checking
  check_tool
  [ -z "$program" ] || command -v -- "$program" >/dev/null || refuse program-not-found "$program"
  [ -n "$is_marked" ] || find_mark
  [ -z "$is_marked" ] || can_run_in "$RP_RUN" || refuse_directory noexec
  ! is_interrupted || refuse cancelled
  # Not in a subshell, so that it can export variables.
  [ -z "$before" ] || eval "$before" || refuse build-failed $?
}

# As a program on the PATH, the mark works in any script and on any node, with no text to replace.
install_mark() {
  mkdir -p "$RP_RUN/bin"
  {
    echo '#!/bin/bash'
    declare -p result ranks tool_line stop_line watch_line RP_RUN
    echo "$wrapper"
  } >"$RP_RUN/bin/{profiler}"
  chmod +x "$RP_RUN/bin/{profiler}"
}

# Each rank stops its own tool when it is interrupted. What is left after that is ended from here.
run_command() {
  local launcher ticks=0
  install_mark
  [ -n "$is_marked" ] || command="bash $(printf %q "$RP_RUN/bin/{profiler}") bash -c $(printf %q "$command")"
  set -m
  PATH=$RP_RUN/bin:$PATH bash -c "$command" &
  launcher=$!
  set +m
  while kill -0 $launcher 2>/dev/null; do
    if is_interrupted && ((++ticks == STOP_GRACE_TICKS)); then kill -- -$launcher; fi
    sleep 0.1
  done
  wait $launcher
}
