# shellcheck shell=sh
# The steps that take the user's job script to the scheduler. They keep their files in $dir/submission.
: "${dir:?}"

work=$dir/submission

# as_by_hand COMMAND…: runs it with the directory, variables and limits that the user's line gave to sbatch or qsub.
# shellcheck disable=SC2016
as_by_hand() {
  env -i "$(command -v bash)" --norc -c '. "$0" 2>/dev/null; exec "$@"' "$work/context" "$@"
}

# run_line CAPTURE LINE: prints how often the line has submitted, and the arguments. Its own output goes to stderr.
run_line() {
  mkdir "$work" && printf %s "$1" >"$work/capture" && : >"$work/calls" && : >"$work/arguments" || exit
  (export RP_CAPTURE="$work/capture" && login_bash "$2" 5>"$work/output" >/dev/null 2>&1)
  tail -c 4096 "$work/output" >&2
  wc -l <"$work/calls"
  cat "$work/arguments"
}

# take_file NAME: sbatch looks for a bare name on the PATH too.
# shellcheck disable=SC2016
take_file() {
  as_by_hand bash --norc -p -c 'file=$0; [ -e "$file" ] || file=$(type -P "$file"); cat -- "${file:-$0}"' "$1" >"$work/script"
}

# The lines before the script's first command. qsub joins a directive's lines at a backslash.
leading_lines() {
  LC_ALL=C awk '!is_continued && !/^[ \t]*(#|\r?$)/ && !(NR == 1 && /^:/) { exit }
    { is_continued = /^[ \t]*#PBS.*\\\r?$/; print }' "$work/script"
}

job_in_reply() {
  grep -E '^[0-9]+([.;]\S+)?$' "$work/reply"
}

# submit_wrapper RUN FILE DIRECTIVES COMMAND…
# The file has the script's directives for the scheduler to read, and one command, which starts RUN's program. The
# script follows in full, for a site's filter and for whoever asks the scheduler for it.
submit_wrapper() {
  run=$1 file=$2 directives=$3
  shift 3
  trap '' HUP PIPE
  LC_ALL=C sed -i 's/\r$//' "$work/script"
  mkdir -p "$run/started" "${file%/*}" || exit
  LC_ALL=C sed -e ':join' -e '/^[ \t]*#PBS.*\\$/ { N; s/\\\n//; b join; }' "$work/script" >"$run/command" || exit
  {
    printf '#!/bin/bash -p\n%s' "$directives"
    leading_lines
    bash --norc -p -c 'printf "RP_ALLOCATION=%q RP_RUN=%q\n" "$@"' - "$dir" "$run"
    # The same statuses as the supervisor's.
    # shellcheck disable=SC2016
    echo 'ls "$RP_RUN" >/dev/null || exit 72; [ -w "$RP_RUN" ] || exit 74; . "$RP_RUN/job.sh"; exit'
    tail -n +$(($(leading_lines | wc -l) + 1)) "$work/script"
  } >"$file" || exit

  # In the background, since a script may ask for the command to wait until the job has ended.
  : >"$work/reply" && : >"$work/status"
  (trap - PIPE && as_by_hand "$@" >"$work/reply" 2>"$work/errors"; echo $? >"$work/status") <"$file" >/dev/null 2>&1 3>&- &
  until [ -s "$work/status" ] || job_in_reply >/dev/null; do sleep 0.05; done
  # The context holds all of the user's variables.
  reply=$(job_in_reply) && publish "$dir/job" "$reply" && rm "$work/context"
  cat "$work/reply"
  cat "$work/errors" >&2
  [ -n "$reply" ] || return "$(cat "$work/status")"
}
