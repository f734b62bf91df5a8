# shellcheck shell=bash
# The steps around the user's lines, which host.sh calls one by one. The tool's part defines check_tool. The part for
# the kind of run defines open_result, note_start, note_end and conclude.
: "${result:?}" "${tool:?}" "${directory:?}" "${program?}" "${script?}" "${may_load_tool?}" "${is_known_marked?}" "${user_path?}"
: "${sampler_pattern:?}"

# step NAME: tells the client, and the user, what is going on.
step() {
  echo "$1" >"$RP_RUN/step"
  printf '\033[1m== %s\033[0m\n' "$1"
}

is_job_script() {
  [ -e "$RP_RUN/job-script" ]
}

# Unquoted, a path with a space would be two words. Such a mark is found on the PATH.
mark_word() {
  [[ $RP_RUN =~ ^[[:alnum:]/._+-]+$ ]] && echo "$RP_RUN/bin/profiler" || echo profiler
}

is_others_turn() {
  local work other pid
  # A collection that was started in a tool's GUI, or in a terminal, goes first.
  for pid in $(pgrep -x "$sampler_pattern"); do
    if grep -qzxsF "RP_ALLOCATION=$RP_ALLOCATION" "/proc/$pid/environ"; then return 0; fi
  done
  for work in "$RP_ALLOCATION"/runs/*/work; do
    other=${work%/*}
    if [ "$other" = "$RP_RUN" ] || [ -e "$other/exit" ] || [ ! -e "$other/request" ]; then continue; fi
    if [ -e "$other/turn" ] || [ "$work" -ot "$RP_RUN/work" ]; then return 0; fi
    [[ $work -nt $RP_RUN/work || $other > $RP_RUN ]] || return 0
  done
  return 1
}

# Two collections at once would spoil each other's timings.
begin() {
  while is_others_turn && ! is_interrupted; do
    echo waiting >"$RP_RUN/step"
    sleep 0.5
  done
  if is_interrupted || [ -e "$RP_ALLOCATION/ended" ]; then refuse cancelled "$(interruption)"; fi
  touch "$RP_RUN/turn"
  printf 'export REMOTE_PROFILER=%q\n' "$(mark_word)" >"$RP_RUN/mark.env"
  open_result
}

# Succeeds if the command says where the tool goes. One that launches ranks and does not say would have its launcher profiled.
is_marked() {
  local word
  if [ -n "$is_known_marked" ] || holds_mark "$RP_RUN/command"; then return 0; fi
  for word in "$program" "$script"; do
    if [ ! -f "$word" ] || ! grep -qI . "$word"; then continue; fi
    if holds_mark "$word"; then return 0; fi
    [ -z "$(launcher_in "$word")" ] || refuse launcher-unmarked "the launcher in $word"
  done
  return 1
}

# Writes the lines that start the command, for the user's shell to run.
write_launch() {
  local words=("$BASH" -c) text=$RP_RUN/script interpreter option
  # By its path, the mark is found where the PATH does not reach, and csh has no braces to strip.
  LC_ALL=C sed -E "s,(^|[^$])\\{profiler\\},\\1$(mark_word),g" "$RP_RUN/command" >"$text" || return
  if is_job_script && [ -n "${RP_INTERPRETER-}" ]; then
    eval "words=($RP_INTERPRETER \"\$text\")"
  elif is_job_script; then
    # What the kernel does with a #! line, which also works where the file may not be executed. Without one, a scheduler uses the job's shell.
    read -r interpreter option < <(sed -n '1s/^#!//p' "$text")
    words=("${interpreter:-${SHELL:-/bin/sh}}" ${option:+"$option"} "$text")
  else
    words+=("$(<"$text")")
  fi
  {
    # A script of the user's may have {profiler} too.
    if [ "$(mark_word)" = profiler ] || ! grep -q REMOTE_PROFILER "$text" || grep -qF '{profiler}' "$RP_RUN/command"; then
      # shellcheck disable=SC2016
      printf 'PATH=$PATH:%q\n' "$RP_RUN/bin"
    fi
    ! is_job_script || cat "$RP_RUN/job-script"
    # shellcheck disable=SC2016
    echo "exec $(printf '%q ' "$@" "${words[@]}")"'"$@"'
  } >"$RP_RUN/launch"
}

# Refuses if the command could not be profiled.
start() {
  local path mark=()
  step checking
  if is_marked; then
    can_run_in "$RP_RUN" || refuse_directory noexec
  else
    mark=("$BASH" -p "$RP_RUN/bin/profiler") may_load_tool=''
    touch "$RP_RUN/unmarked"
  fi
  if path=$(locate_tool); then
    echo "$path" >"$RP_RUN/tool"
    check_tool "$path"
  elif [ -z "$may_load_tool" ]; then
    refuse tool-not-found
  fi
  [ -z "$program" ] || PATH=$user_path command -v -- "$program" >/dev/null || refuse program-not-found "$program"

  # A job script's variables stay as they are. AddressSanitizer refuses to run after stdbuf's library.
  is_job_script || ! type -P stdbuf >/dev/null || grep -qs libasan -- "$program" || touch "$RP_RUN/line-buffered"
  write_launch "${mark[@]}" || refuse no-space "$RP_RUN cannot be written"
  note_start
  echo command >"$RP_RUN/phase"
}

# end STATUS
end() {
  trap '' TERM
  local ended_at
  ended_at=$(date +%s.%N)
  touch "$RP_RUN/ran"
  await_tools
  note_end "$1" "$ended_at"
  echo after >"$RP_RUN/phase"
}

# Runs however the user's shell has ended.
finish() {
  local phase
  trap '' TERM
  read -r phase 2>/dev/null <"$RP_RUN/phase"
  case $phase in
    after) ;;
    command) end 143 ;;
    *) [ -e "$RP_RUN/problem" ] || (explain_phase "$phase") ;;
  esac
  conclude
}

explain_phase() {
  [ -z "$(interruption)" ] || refuse cancelled "$(interruption)"
  case $1 in
    directory) refuse directory-missing "$directory" ;;
    build | before) refuse build-failed ;;
    setup) refuse setup-failed ;;
    *) refuse no-space "$RP_RUN cannot be written" ;;
  esac
}
