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

# The lines before the script's first command. A backslash joins the lines of one that starts with $continued_directive.
leading_lines() {
  LC_ALL=C awk -v directive="${continued_directive?}" '!is_continued && !/^[ \t]*(#|\r?$)/ && !(NR == 1 && /^:/) { exit }
    { is_continued = directive != "" && $0 ~ "^[ \t]*" directive && /\\\r?$/; print }' "$work/script"
}

job_in_reply() {
  grep -E "^(${job_pattern:?})(;\S+)?\$" "$work/reply"
}

# submit_wrapper RUN FILE DIRECTIVES HEADER COMMAND…
# The file has the script's directives for the scheduler to read, then HEADER, and one command that starts RUN's program.
# The script follows in full, for a site's filter and for whoever asks the scheduler for it.
submit_wrapper() {
  run=$1 file=$2 directives=$3 header=$4
  shift 4
  trap '' HUP PIPE
  LC_ALL=C sed -i 's/\r$//' "$work/script"
  mkdir -p "$run/started" "${file%/*}" || exit
  join=''
  [ -z "$continued_directive" ] || join="/^[ \t]*$continued_directive"'.*\\$/ { N; s/\\\n//; b join; }'
  LC_ALL=C sed -e ':join' -e "$join" "$work/script" >"$run/command" || exit
  {
    printf '#!/bin/bash -p\n%s' "$directives"
    leading_lines
    bash --norc -p -c 'printf "RP_ALLOCATION=%q RP_RUN=%q\n" "$@"' - "$dir" "$run"
    printf %s "$header"
    # The same statuses as the supervisor's.
    # shellcheck disable=SC2016
    echo 'ls "$RP_RUN" >/dev/null || exit 72; [ -w "$RP_RUN" ] || exit 74; . "$RP_RUN/job.sh"; exit'
    tail -n +$(($(leading_lines | wc -l) + 1)) "$work/script"
  } >"$file" || exit

  # In the background, since a script may ask for the command to wait until the job has ended.
  : >"$work/reply" && : >"$work/status"
  (trap - PIPE && as_by_hand "$@" >"$work/reply" 2>"$work/errors"; echo $? >"$work/status") <"$file" >/dev/null 2>&1 3>&- &
  until [ -s "$work/status" ] || job_in_reply >/dev/null; do sleep 0.05; done
  # The context holds all of the user's variables. A refused script needs it for a second try.
  reply=$(job_in_reply) && rm "$work/context" && publish "$dir/job" "$reply"
  cat "$work/reply"
  cat "$work/errors" >&2
  [ -n "$reply" ] || return "$(cat "$work/status")"
}
