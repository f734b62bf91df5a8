# shellcheck shell=sh
# Claims $dir and submits its job with the command in "$@". The first line printed is the outcome.
: "${dir:?}" "${record:?}" "${job_script:?}" "${mode:?}" "${directory?}"

# A dropped connection must not stop this halfway.
trap '' HUP PIPE

give_up() {
  echo unwritable
  exit
}

[ -z "$directory" ] || cd "$directory" || { echo no-directory && exit; }
(umask 077 && mkdir -p "${dir%/*}") || give_up
# Whoever makes the directory submits the job, so racing clients make only one.
if ! error=$(mkdir -m 700 "$dir" 2>&1); then
  [ ! -d "$dir" ] || { echo taken && exit; }
  echo "$error" >&2
  give_up
fi

if ! {
  mkdir "$dir/runs" "$dir/clients" &&
    touch "$dir/lease" &&
    printf '%s' "$job_script" >"$dir/supervisor.sh" &&
    chmod +x "$dir/supervisor.sh" &&
    publish "$dir/allocation.json" "$record"
}; then
  rm -rf "$dir"
  give_up
fi

[ $# -gt 0 ] || { echo submitted && exit; }
if [ "$mode" = batch ]; then reply=$({ restore_variables && "$@"; } <"$dir/supervisor.sh"); else reply=$(detach "$@"); fi
status=$?
[ $status -ne 0 ] || publish "$dir/job" "$reply"
printf 'submitted\n%s\n' "$reply"
exit $status
