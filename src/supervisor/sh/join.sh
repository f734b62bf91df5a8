# shellcheck shell=sh
# Run on a node over SSH: starts the supervisor in $dir with the environment of the job $job.
: "${dir:?}" "${job:?}" "${id_variable:?}"

# A job counts as running before its prologue is over, and has no process until then.
looks=30
until pids=$(grep -lzxsF "$id_variable=$job" /proc/[0-9]*/environ | cut -d/ -f3) && [ -n "$pids" ]; do
  looks=$((looks - 1))
  [ "$looks" -gt 0 ] || break
  sleep 1
done

# The oldest of its processes is the job's own shell, with which the supervisor has to end.
# shellcheck disable=SC2086
leader=$([ -z "$pids" ] || ps -o pid= --sort=start_time $pids | head -n 1 | tr -d ' ')
if [ -z "$leader" ]; then
  echo "No process of job $job is running on $(uname -n)." >&2
  exit 1
fi

refresh "${dir%/*}" "$dir"
# shellcheck disable=SC2016
detach bash --norc -c '
  while IFS= read -r -d "" variable; do variables+=("$variable"); done <"/proc/$0/environ"
  exec env -i "${variables[@]}" RP_LEADER="$0" /bin/sh "$1"' "$leader"
