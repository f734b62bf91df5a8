# shellcheck shell=bash
# The mark's part for perf. perf attaches to the program and does not start it, so the program keeps its own signals,
# output and exit status, and perf can finish its file after the program has been killed.
: "${RP_PERF_OPTIONS?}" "${RP_FEATURES:?}" "${RP_STACKS?}" "${RP_RATE?}" "${RP_MOST_PAGES?}" "${RP_ATTACHES?}"

RP_UNCOMPRESSED_RATE=49
RP_FEWEST_PAGES_FOR_STACKS=8
# What perf compresses from a larger buffer may need inflate.pl.
RP_MOST_PAGES_WITHOUT_ZSTD=16

has_feature() {
  [[ " $RP_FEATURES " == *" $1 "* ]]
}

# drop_feature NAME: the result says what was lost.
drop_feature() {
  has_feature "$1" || return 0
  RP_FEATURES=" $RP_FEATURES "
  RP_FEATURES=${RP_FEATURES/ $1 / }
  printf 'limit\t%s\n' "$1" >>"$RP_OUTPUT/facts"
}

feature_words() {
  local event
  case $1 in
    stacks) echo --call-graph dwarf ;;
    # Without it, a new kernel refuses stacks to an ordinary user.
    user-stacks) echo --user-callchains ;;
    compression) echo -z ;;
    build-ids) echo --buildid-mmap ;;
    switches) echo --switch-events ;;
    counters) for event in cycles instructions cache-misses; do echo "-e $event/call-graph=no/u"; done ;;
  esac
}

copies_stacks() {
  has_feature stacks || [ "$RP_STACKS" = dwarf ]
}

# perf_words [PAGES]. A copy of the stack takes two pages, and perf needs time to empty its buffer.
perf_words() {
  local feature rate=$RP_RATE
  if copies_stacks && [ -n "$rate" ]; then
    has_feature compression || ((rate < RP_UNCOMPRESSED_RATE)) || rate=$RP_UNCOMPRESSED_RATE
    [ -z "$1" ] || ((rate < $1 * 8)) || rate=$(($1 * 8 - 1))
  fi
  printf '%s ' ${1:+-m $1} ${rate:+-F $rate} "$RP_PERF_OPTIONS"
  # shellcheck disable=SC2046
  for feature in $RP_FEATURES; do printf '%s ' $(feature_words "$feature"); done
}

# Drops the features that are known to be absent without trying them. With no counters, perf would silently take the clock in their place.
drop_absent_features() {
  local built
  if ! compgen -G '/sys/bus/event_source/devices/*/events/*instructions' >/dev/null &&
    ! compgen -G '/sys/bus/event_source/devices/*/events/inst_retired' >/dev/null; then
    RP_FEATURES=${RP_FEATURES/counters/}
  fi
  built=$(ask_perf "$RP_TOOL" version --build-options | grep unwind)
  [[ -z $built || $built == *' on '* ]] || drop_feature stacks
}

# Tries each feature alone. It fails if they all work, since the fault is then another.
drop_refused_features() {
  local feature before=$RP_FEATURES words
  for feature in $RP_FEATURES; do
    words=$(feature_words "$feature")
    [ "$feature" != stacks ] || ! has_feature user-stacks || words+=" $(feature_words user-stacks)"
    # shellcheck disable=SC2086
    "$RP_TOOL" record -N -m 4 -e cpu-clock:u $words -o "$RP_OUTPUT/probe" -- true || drop_feature "$feature"
    rm -f "$RP_OUTPUT"/probe*
  done
  [ "$RP_FEATURES" != "$before" ]
} </dev/null >/dev/null 2>&1

# Each perf locks a buffer for each CPU: first out of an allowance that all of the user's share, then out of `ulimit -l`.
# With no such limit, the buffers of a node's ranks may take a thirty-second of its memory.
buffer_pages() {
  local limit ranks=${RP_LOCAL_SIZE%%[^0-9]*} cpus memory shared own pages=$RP_MOST_PAGES
  limit=$(ulimit -l) cpus=$(getconf _NPROCESSORS_ONLN)
  ((ranks > 0)) || ranks=4
  read -r _ memory _ </proc/meminfo
  [ "$limit" != unlimited ] && ((limit < memory / 32 / ranks)) || limit=$((memory / 32 / ranks))
  shared=$(($(</proc/sys/kernel/perf_event_mlock_kb) / ranks)) own=$((limit / cpus))
  if has_feature compression && ! (PATH=${RP_USER_PATH?} && hash perl zstd) 2>/dev/null; then pages=$RP_MOST_PAGES_WITHOUT_ZSTD; fi
  while ((pages > 1 && (pages + 1) * 4 > (shared > own ? shared : own))); do ((pages /= 2)); done
  echo "$pages"
}

# perf takes a USR1 to mean that its command could not start, and stops recording. Bash cannot block a signal.
exec_recorder() {
  local block='eval { require POSIX; POSIX::sigprocmask(POSIX::SIG_BLOCK(), POSIX::SigSet->new(POSIX::SIGUSR1())) }'
  ! type -P perl >/dev/null || exec perl -e "$block; exec @ARGV" "$RP_TOOL" record "$@"
  exec "$RP_TOOL" record "$@"
}

# attach_perf [PAGES]: perf records for as long as `cat` runs. So an echo says that it has begun, and it ends when
# this shell closes the pipe, or dies.
attach_perf() {
  local words
  ((${1:-$RP_FEWEST_PAGES_FOR_STACKS} >= RP_FEWEST_PAGES_FOR_STACKS)) || drop_feature stacks
  words=$(perf_words "$1")
  set -m
  coproc RP_PIPE {
    trap '' HUP QUIT USR1 USR2 ALRM
    eval "exec_recorder $words ${RP_ATTACHES:+-p $RP_CHILD} -o \"\$RP_OUTPUT/perf.data\" -- cat"
  } 2>"$RP_OUTPUT/tool.log"
  set +m
  RP_TOOL_PID=$!
  trap : PIPE
  echo attached >&"${RP_PIPE[1]}"
  while read -r RP_LINE <&"${RP_PIPE[0]}"; do [ "$RP_LINE" != attached ] || return 0; done
  wait $RP_TOOL_PID
  return 1
} 2>/dev/null

# Succeeds if another try may go better.
ask_for_less() {
  rm -f "$RP_OUTPUT/perf.data"
  if grep -q 'mapping pages' "$RP_OUTPUT/tool.log"; then
    ((${RP_PAGES:-1} > 1)) && ((RP_PAGES /= 2))
  else
    drop_refused_features
  fi
}

start_tool() {
  # Stopped, so that perf sees it from its first instruction.
  (kill -s STOP $BASHPID && exec_profiled "$@") <&0 &
  RP_CHILD=$!
  while grep -qs '^State:\s*[RSD]' /proc/$RP_CHILD/status; do sleep 0.01; done

  RP_PAGES=${RP_MOST_PAGES:+$(buffer_pages)}
  drop_absent_features
  until attach_perf "$RP_PAGES"; do
    ask_for_less && continue
    { kill -s KILL $RP_CHILD && wait $RP_CHILD; } 2>/dev/null
    cat "$RP_OUTPUT/tool.log" >&2
    fail_rank profiler-failed
  done
  printf 'node\t%s\t%s\t%s\nbegan\t%s\n' "$(</proc/sys/kernel/hostname)" "$(sed -n 's/^Cpus_allowed_list:\s*//p' /proc/$$/status)" \
    "$RP_SIZE" "$(date +%s.%N)" >>"$RP_OUTPUT/facts"
  kill -s CONT $RP_CHILD
}

end_tool() {
  printf 'ended\t%s\n' "$(date +%s.%N)" >"$RP_OUTPUT/ended"
  [ -z "${RP_PIPE[1]-}" ] || eval "exec ${RP_PIPE[1]}>&-"
  while kill -0 "$RP_TOOL_PID"; do wait "$RP_TOOL_PID"; done
  # The keeper has started a later perf, and says when that is done.
  while [ -e "$RP_OUTPUT/slowed" ] && [ ! -e "$RP_OUTPUT/exit" ] && [ ! -e "$RP_RUN/exit" ]; do sleep 0.1; done
  # After a failure, the other ranks would hang meanwhile. The summary makes the tables that are missing.
  if [ "${RP_STATUS:?}" != 0 ] || [ -e "$RP_RUN/interrupt" ]; then return; fi
  PATH=${RP_TOOL%/*}:${RP_USER_PATH?} "$BASH" -p "$RP_RUN/steps.sh" extract "$RP_OUTPUT"/{perf.data,tables.tsv} </dev/null >/dev/null
} 2>/dev/null

stop_tool() {
  # shellcheck disable=SC2046
  kill -s "$1" "$RP_CHILD" $(rank_processes)
}
