# shellcheck shell=bash
# The mark's part for py-spy. One that starts the program would hide its exit status and kill it in the end, so it attaches.
# Its files do not say which samples were idle. So PID.pyspy has those at work, and a second py-spy puts all into PID.idle.
: "${RP_SPY_OPTIONS?}" "${RP_RATE:?}" "${RP_NATIVE?}" "${RP_NONBLOCKING?}" "${RP_SUBPROCESSES?}" "${RP_KINDS:?}"

# To follow subprocesses, each py-spy reads the node's whole process table ten times a second.
RP_MOST_RANKS_WITH_SUBPROCESSES=8
RP_MOST_TRIES=3
RP_TRIES=()

# find_python PID: prints the id and the interpreter's file of the first Python process at or below it.
find_python() {
  local file children child
  if file=$(grep -m 1 -oE '/(lib)?python[0-9.]*[a-z]?(\.so[0-9.]*)?$' "/proc/$1/maps"); then echo "$1 $file" && return; fi
  for file in "/proc/$1"/task/*/children; do
    read -ra children <"$file"
    for child in "${children[@]}"; do find_python "$child" && return; done
  done
  return 1
} 2>/dev/null

# note_spy KIND PID. Its time of start tells it from a later process with the same id.
note_spy() {
  local stat
  read -ra stat <"/proc/$2/stat" && echo "$1 $2 ${stat[21]}" >>"$RP_OUTPUT/spies"
}

# live_spies [KIND]
live_spies() {
  local kind pid start stat
  while read -r kind pid start; do
    [[ $kind == "${1-$kind}" && -e /proc/$pid/exe ]] && read -ra stat <"/proc/$pid/stat" && [ "${stat[21]}" = "$start" ] && echo "$pid"
  done <"$RP_OUTPUT/spies"
  return 0
} 2>/dev/null

# exec_spy KIND PYTHON INTERPRETER. In a session of its own, it outlives the launcher's kill and writes its file.
exec_spy() {
  local target="--pid $2" mode='' ranks=${RP_LOCAL_SIZE%%[^0-9]*}
  if [ "$1" = idle ]; then
    mode='--idle --nonblocking'
  elif [ -n "$RP_NATIVE" ]; then
    mode=--native
  # A pause slows Python, and wakes its sleeping threads. But before 3.11, py-spy needs one to tell which those are.
  elif [[ -n $RP_NONBLOCKING || $3 =~ python3\.(1[1-9]|[2-9][0-9]) ]]; then
    mode=--nonblocking
  fi
  # From the program's parent, it sees all of a script's Pythons, and waits longer for one that starts slowly.
  if [[ $1 != idle && (-n $RP_SUBPROCESSES || $ranks -le $RP_MOST_RANKS_WITH_SUBPROCESSES) ]]; then
    target="--subprocesses --pid $(sed -n 's/^PPid:\s*//p' "/proc/$RP_CHILD/status")"
  fi
  trap '' HUP INT QUIT USR1 USR2 ALRM TERM XCPU
  eval "exec setsid \"\$RP_TOOL\" record -f raw --full-filenames --threads $target $mode $RP_SPY_OPTIONS -o \"\$RP_OUTPUT/$2.$1\"" \
    >"$RP_OUTPUT/$2.$1.log" 2>&1
}

# Prints the program's process id, and later its status.
run_program() {
  local status
  (exec_profiled "$@") <&0 >&"$RP_STDOUT" {RP_STDOUT}>&- &
  trap : HUP INT QUIT USR1 USR2 ALRM TERM URG XCPU
  echo $! | tee "$RP_OUTPUT/pid"
  exec 2>/dev/null
  while kill -0 $!; do wait $!; done
  wait $!
  status=$?
  printf 'ended\t%s\n' "$(date +%s.%N)" >"$RP_OUTPUT/ended"
  echo "$status"
}

# spy_on KIND COMMAND…: starts it, and becomes py-spy once Python runs. Where ptrace_scope is 1, only an ancestor may attach.
spy_on() {
  local python looks=0
  note_spy "$1" "$BASHPID"
  "${@:2}" <&0 &
  trap '' HUP INT QUIT USR1 USR2 ALRM TERM XCPU
  exec </dev/null >/dev/null 2>&1 {RP_STDOUT}>&-
  until read -r RP_CHILD <"$RP_OUTPUT/pid" && python=$(find_python "$RP_CHILD"); do
    if [ -e "$RP_OUTPUT/ended" ] || [ ! -e /proc/$$/exe ]; then exit; fi
    if ((++looks < 100)); then sleep 0.01; else sleep 0.2; fi
  done
  exec_spy "$1" "${python%% *}" "${python#* }"
}

start_tool() {
  local kind spies=() stacks=interpreted
  [ -z "$RP_NATIVE" ] || stacks=native
  for kind in $RP_KINDS; do spies+=(spy_on "$kind"); done
  printf 'node\t%s\t\t%s\nrate\t%s\nstacks\t%s\nbegan\t%s\n' "$(</proc/sys/kernel/hostname)" "$RP_SIZE" "$RP_RATE" $stacks "$(date +%s.%N)" >"$RP_OUTPUT/facts"
  exec {RP_STDOUT}>&1 {RP_REPLIES}< <("${spies[@]}" run_program "$@")
  exec {RP_STDOUT}>&-
  read -r -u "$RP_REPLIES" RP_CHILD || fail_rank profiler-failed
  RP_TOOL_PID=$(live_spies pyspy)
}

# give_up PYTHON: with nothing recorded, going on would only spend node hours.
give_up() {
  if compgen -G "$RP_OUTPUT/*.pyspy"; then
    printf 'limit\tattach\n' >>"$RP_OUTPUT/facts"
  else
    cp "$RP_OUTPUT/$1.pyspy.log" "$RP_OUTPUT/tool.log"
    echo profiler-failed >"$RP_OUTPUT/problem"
    stop_tool KILL
  fi
}

# py-spy ends with the Python that it has found, and a script may go on to another.
watch_tool() {
  local python interpreter kind
  [ -z "$(live_spies pyspy)" ] && [ ! -e "$RP_RUN/interrupt" ] || return 0
  read -r python interpreter < <(find_python "$RP_CHILD") && [ ! -e "$RP_OUTPUT/$python.pyspy" ] || return 0
  ((++RP_TRIES[python] != RP_MOST_TRIES + 1)) || give_up "$python"
  ((RP_TRIES[python] <= RP_MOST_TRIES)) || return 0
  # shellcheck disable=SC2046
  kill -s KILL $(live_spies idle)
  for kind in $RP_KINDS; do
    exec_spy "$kind" "$python" "$interpreter" &
    note_spy "$kind" $!
  done
  # shellcheck disable=SC2034
  RP_TOOL_PID=$!
}

end_tool() {
  local spies status
  # The program is no child of the mark's, so its status comes from its parent.
  read -r -u "$RP_REPLIES" status
  RP_STATUS=$((${status:-137}))
  # A process that the program has left behind would keep py-spy going.
  # shellcheck disable=SC2086
  while spies=$(live_spies) && [ -n "$spies" ]; do kill -s INT $spies; sleep 0.05; done
  # After a failure, the other ranks would hang meanwhile. The summary makes the tables that are missing.
  if [ "$RP_STATUS" != 0 ] || [ -e "$RP_RUN/interrupt" ]; then return; fi
  set -- "$RP_OUTPUT"/*.pyspy
  if [ -e "$1" ]; then
    "$BASH" -p "$RP_RUN/steps.sh" extract "$1" "$RP_OUTPUT/tables.tsv" </dev/null >/dev/null
  else
    cat "$RP_OUTPUT"/*.pyspy.log >"$RP_OUTPUT/tool.log"
    echo "python-not-seen $(grep -i -m 1 '^error' "$RP_OUTPUT/tool.log")" >"$RP_OUTPUT/problem"
  fi
} 2>/dev/null

# py-spy writes only as it ends, which INT makes it do.
stop_tool() {
  # shellcheck disable=SC2046
  kill -s INT $(live_spies)
  # shellcheck disable=SC2046
  kill -s "$1" "$RP_CHILD" $(rank_processes)
}
