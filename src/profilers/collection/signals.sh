# shellcheck shell=bash
# For a shell that stands between the user's program and whoever signals it.

RP_CAUGHT=''

catch_signals() {
  local signal
  for signal in HUP INT QUIT USR1 USR2 ALRM TERM URG XCPU; do
    # shellcheck disable=SC2064
    trap "RP_CAUGHT+=' $signal'" $signal
  done
}

start_witness() {
  (ulimit -c 0 && trap - INT QUIT && exec tail --pid=$$ -f /dev/null) </dev/null >/dev/null 2>&1 &
  RP_WITNESS=$!
}

# wait_passing_signals CHILD: waits for it, and calls `pass_signal SIGNAL` for each that came to this shell alone.
# A signal to the whole job has reached the program already. It also kills the idle witness process, which tells the two apart.
wait_passing_signals() {
  local signal signals status
  start_witness
  while kill -0 "$1"; do
    [ -n "$RP_CAUGHT" ] || wait "$1"
    kill -0 "$1" || break
    sleep 0.2
    signals=$RP_CAUGHT RP_CAUGHT=''
    if kill -0 "$RP_WITNESS"; then
      for signal in $signals; do pass_signal "$signal"; done
    else
      start_witness
    fi
  done
  wait "$1"
  status=$?
  kill -s KILL "$RP_WITNESS"
  wait "$RP_WITNESS"
  return $status
} 2>/dev/null

# exit_as STATUS: launchers and schedulers tell a signal from an exit status, so a signal is raised again.
exit_as() {
  case $1 in
    129 | 13[0-9] | 14[0-3] | 15[23]) ulimit -c 0 && trap - $(($1 - 128)) && kill -$(($1 - 128)) $$ ;;
  esac
  exit "$1"
}
