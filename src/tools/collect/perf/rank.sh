# shellcheck shell=bash
# The mark's part for perf. perf attaches to the program and does not start it, so the program keeps its own signals,
# output and exit status, and perf can finish its file after the program has been killed.
: "${RP_PERF_OPTIONS:?}" "${RP_MOST_PAGES?}" "${RP_ATTACHES?}"

# Each perf locks a buffer for each CPU: first out of an allowance that all of the user's share, then out of `ulimit -l`.
buffer_pages() {
  local limit ranks=${RP_LOCAL_SIZE%%[^0-9]*} cpus shared own pages=$RP_MOST_PAGES
  limit=$(ulimit -l) cpus=$(getconf _NPROCESSORS_ONLN)
  if [ "$limit" != unlimited ]; then
    ((ranks > 0)) || ranks=4
    shared=$(($(</proc/sys/kernel/perf_event_mlock_kb) / ranks)) own=$((limit / cpus))
    while ((pages > 1 && (pages + 1) * 4 > (shared > own ? shared : own))); do ((pages /= 2)); done
  fi
  echo "$pages"
}

# attach_perf [PAGES]: perf records for as long as `cat` runs. So an echo says that it has begun, and it ends when
# this shell closes the pipe, or dies.
attach_perf() {
  set -m
  coproc RP_PIPE {
    trap '' HUP QUIT USR1 USR2 ALRM
    eval "exec \"\$RP_TOOL\" record ${1:+-m $1} $RP_PERF_OPTIONS ${RP_ATTACHES:+-p $RP_CHILD} -o \"\$RP_OUTPUT/perf.data\" -- cat"
  } 2>"$RP_OUTPUT/tool.log"
  set +m
  RP_TOOL_PID=$!
  trap : PIPE
  echo attached >&"${RP_PIPE[1]}"
  while read -r RP_LINE <&"${RP_PIPE[0]}"; do [ "$RP_LINE" != attached ] || return 0; done
  wait $RP_TOOL_PID
  return 1
} 2>/dev/null

start_tool() {
  # Stopped, so that perf sees it from its first instruction.
  (kill -s STOP $BASHPID && exec_profiled "$@") <&0 &
  RP_CHILD=$!
  while grep -qs '^State:\s*[RSD]' /proc/$RP_CHILD/status; do sleep 0.01; done

  RP_PAGES=${RP_MOST_PAGES:+$(buffer_pages)}
  until attach_perf "$RP_PAGES"; do
    rm -f "$RP_OUTPUT/perf.data"
    if ((${RP_PAGES:-1} == 1)) || ! grep -q 'mapping pages' "$RP_OUTPUT/tool.log"; then
      { kill -s KILL $RP_CHILD && wait $RP_CHILD; } 2>/dev/null
      cat "$RP_OUTPUT/tool.log" >&2
      fail_rank profiler-failed
    fi
    ((RP_PAGES /= 2))
  done
  kill -s CONT $RP_CHILD
}

end_tool() {
  [ -z "${RP_PIPE[1]-}" ] || eval "exec ${RP_PIPE[1]}>&-"
  while kill -0 "$RP_TOOL_PID"; do wait "$RP_TOOL_PID"; done
} 2>/dev/null

stop_tool() {
  # shellcheck disable=SC2046
  kill -s "$1" "$RP_CHILD" $(rank_processes)
}

# A perf that cannot write gives up, and the rest of the run would be spent for nothing.
watch_tool() {
  [ ! -e "/proc/$RP_TOOL_PID/exe" ] || return 0
  head -c 65536 /dev/urandom >"$RP_OUTPUT/probe" || echo full >"$RP_RUN/interrupt"
  rm -f "$RP_OUTPUT/probe"
}
