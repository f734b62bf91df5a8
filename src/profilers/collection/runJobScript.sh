# shellcheck shell=bash
# The batch script of a job that the user's own script has asked for. It runs the supervisor and the collection, and
# hands the script this shell's directory, arguments, streams and signals. Names start with RP_, as in mark.sh.
: "${RP_ALLOCATION:?}" "${RP_RUN:?}" "${RP_HAS_LINES?}"

pass_signal() {
  kill -s "$1" "$(<"$RP_RUN/pid")"
}

# The script starts with these lines, after the user's set-up lines have run.
# shellcheck disable=SC2016
describe_job() {
  printf 'cd %q\n' "$PWD"
  [ -n "${OLDPWD-}" ] && printf 'OLDPWD=%q\n' "$OLDPWD" || echo 'unset OLDPWD'
  umask -p
  echo 'echo $BASHPID >|"$RP_RUN/pid"; exec <&6 >&7 2>&8 6<&- 7>&- 8>&-; set --'
  [ $# = 0 ] || echo "set -- $(printf '%q ' "$@")"
}

# Set-up lines may need a function from the profile files, such as conda. What else those do is undone.
# shellcheck disable=SC2016
start_collection() {
  trap - INT QUIT
  export RP_ALLOCATION RP_RUN
  # shellcheck disable=SC1091
  [ -n "$RP_HAS_LINES" ] || { set +p && . "$RP_RUN/host.sh"; exit; }
  trap : HUP USR1 USR2 ALRM TERM
  (umask 077 && export -p >"$RP_RUN/job.env")
  login_bash '
    set -- "$RP_RUN"
    unset $(compgen -e) 2>/dev/null
    . "$1/job.env" 2>/dev/null
    /bin/rm "$1/job.env"
    set --
    . "$RP_RUN/host.sh"'
}

refresh "$RP_RUN"
if ! mkdir "$RP_RUN/claim" 2>/dev/null; then
  # The scheduler has started the job again. The collection is over, so the script runs as it would by hand.
  [ -e "$RP_RUN/exit" ] || publish "$RP_RUN/exit" 1
  [ -s "$RP_RUN/launch" ] || exit 1
  describe_job "$@" >"$RP_RUN/again"
  tail -n 1 "$RP_RUN/launch" >>"$RP_RUN/again"
  # shellcheck disable=SC1091
  . "$RP_RUN/again" 6<&0 7>&1 8>&2
fi

describe_job "$@" >"$RP_RUN/job-script"
# In a process group of its own, it does not get the signals that are meant for the script.
set -m
/bin/sh "$RP_ALLOCATION/supervisor.sh" </dev/null >/dev/null 2>&1 &
RP_SUPERVISOR=$!
set +m

catch_signals
exec 6<&0 7>&1 8>&2 >>"$RP_ALLOCATION/log" 2>&1
(set -- && start_collection) &
wait_passing_signals $!
publish "$RP_RUN/exit" $? || touch "$RP_RUN/exit"

[ -e "$RP_ALLOCATION/ended" ] || publish "$RP_ALLOCATION/ended" finished
[ ! -e "$RP_ALLOCATION/node" ] || kill $RP_SUPERVISOR
wait $RP_SUPERVISOR
read -r RP_STATUS <"$RP_RUN/ran"
exit_as "${RP_STATUS:-1}"
