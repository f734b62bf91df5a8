# shellcheck shell=bash
# `$REMOTE_PROFILER PROGRAM…`: profiles one rank into a directory of its own, or just runs a rank that was not chosen.
# The program inherits this shell's variables, so every global name here starts with RP_. The tool's part defines
# start_tool, which sets RP_CHILD and RP_TOOL_PID, and end_tool, stop_tool and watch_tool.
: "${RP_RUN:?}" "${RP_RESULT:?}" "${RP_RANKS?}" "${RP_TOOL_NAME:?}"

RP_TICKS_BEFORE_KILL=10
RP_USER_PATH=$PATH
PATH=/usr/bin:/bin:$PATH
RP_SHELL_OPTIONS=()
while read -r -d '' RP_LINE; do RP_SHELL_OPTIONS+=("$RP_LINE"); done < <(grep -zE '^(SHELLOPTS|BASHOPTS|POSIXLY_CORRECT)=' /proc/$$/environ)

# exec_as_user COMMAND…, with the variables that bash or this script have changed put back.
exec_as_user() {
  PATH=$RP_USER_PATH
  exec ${RP_SHELL_OPTIONS:+/usr/bin/env "${RP_SHELL_OPTIONS[@]}"} "$@"
}

# exec_profiled COMMAND…: a crash loses what a program has not flushed, so it is made to flush each line.
exec_profiled() {
  export RP_OUTPUT
  trap - INT QUIT
  [ ! -e "$RP_RUN/line-buffered" ] || exec_as_user "$(type -P stdbuf)" -oL "$@"
  exec_as_user "$@"
}

# fail_rank CODE [DETAIL]: running the program without the tool would only spend node hours.
fail_rank() {
  echo "$*" >"$RP_OUTPUT/problem"
  : >"$RP_OUTPUT/exit"
  exit 1
}

# A script may load the tool itself, or unload the one that the set-up lines chose.
choose_tool() {
  local own checked
  own=$(PATH=$RP_USER_PATH type -P "$RP_TOOL_NAME")
  read -r checked 2>/dev/null <"$RP_RUN/tool"
  case $own in '' | /usr/bin/* | /bin/*) echo "${checked:-$own}" ;; *) echo "$own" ;; esac
}

# The program's processes, wherever they have gone in the process tree, and those of a tool that wraps it.
rank_processes() {
  grep -lzxsF "RP_OUTPUT=$RP_OUTPUT" /proc/[0-9]*/environ | cut -d/ -f3
}

# The keeper watches the tool until it has finished its output, and stops it when the run is interrupted. It has a process
# group of its own, because a launcher kills the ranks' groups when one rank fails.
run_keeper() {
  local ticks=0
  trap '' HUP INT QUIT USR1 USR2 ALRM TERM
  trap : WINCH
  # A process has no `exe` once it has ended, even if nobody has waited for it yet.
  while [ -e "/proc/$RP_TOOL_PID/exe" ] || [ -e "/proc/$RP_CHILD/exe" ]; do
    if [ -e "$RP_RUN/interrupt" ] || [ ! -e /proc/$$/exe ]; then
      touch "$RP_RUN/finishing"
      ((ticks++ > 0)) || stop_tool TERM
      ((ticks < RP_TICKS_BEFORE_KILL)) || stop_tool KILL
    fi
    watch_tool
    # The mark cuts this short with WINCH, since the run is not over while this lives.
    sleep 0.5 &
    wait $! || kill -s KILL $!
  done
  : >>"$RP_OUTPUT/exit"
}

pass_signal() {
  kill -s "$1" "$RP_CHILD"
}

# The first rank to leave would have the launcher kill the tools of the rest.
await_other_ranks() {
  local ticks=0
  until [ -e "$RP_RUN/stopped" ] || [ -e "$RP_RUN/exit" ] || ((++ticks > 600)); do sleep 0.2; done
}

[ $# -gt 0 ] || { echo "The profiler's mark needs a program after it." >&2 && exit 2; }
# A job that the script has submitted inherits the mark, and runs when the collection is over.
if [ -e "$RP_RUN/ran" ] || [ -e "$RP_RUN/exit" ]; then exec_as_user "$@"; fi
[ ! -e "$RP_RUN/interrupt" ] || exit 143

# shellcheck disable=SC2034 # The tool's part may use the last.
read -r RP_RANK RP_SIZE RP_LOCAL_SIZE < <(identify_rank)
[[ -z $RP_RANKS || " $RP_RANKS " == *" $RP_RANK "* ]] || exec_as_user "$@"

if read -r RP_LINE 2>/dev/null <"$RP_RUN/trial"; then RP_RESULT+=/$RP_LINE; fi
# A script may use the mark more than once.
RP_OUTPUT=$RP_RESULT/rank-$RP_RANK RP_USE=0
until RP_LINE=$(mkdir "$RP_OUTPUT" 2>&1); do
  [ -d "$RP_OUTPUT" ] || { echo "$RP_LINE" >&2 && exit 1; }
  RP_OUTPUT=$RP_RESULT/rank-$RP_RANK.$((++RP_USE))
done

RP_TOOL=$(choose_tool)
[ -n "$RP_TOOL" ] || { echo "$RP_TOOL_NAME was not found on $(uname -n)." >&2 && fail_rank tool-not-found; }
echo "$RP_SIZE $RP_TOOL" >"$RP_OUTPUT/rank"

catch_signals
start_tool "$@"
RP_KEEPER=$(set -m && { run_keeper </dev/null >/dev/null 2>&1 & } && echo $!)
wait_passing_signals "$RP_CHILD"
RP_STATUS=$?
end_tool
echo $RP_STATUS 2>/dev/null >"$RP_OUTPUT/exit"
kill -s WINCH "$RP_KEEPER" 2>/dev/null
[ ! -e "$RP_RUN/interrupt" ] || await_other_ranks
exit_as $RP_STATUS
