# shellcheck shell=sh
# Prints the name of the live run for $key in $dir. Requests a new one if there is none, or if
# $replace is set.
: "${dir:?}" "${key:?}" "${request:?}" "${replace?}" "${label?}" "${work?}"

trap '' HUP PIPE
number=0
while number=$((number + 1)); do
  run=$dir/runs/$key.$number
  if error=$(mkdir "$run" 2>&1); then
    [ -z "$label" ] || publish "$run/label" "$label"
    [ -z "$work" ] || echo "$work" >"$run/work"
    publish "$run/request" "$request" || { rm -rf "$run" && exit 1; }
    echo "$key.$number"
    exit
  fi
  [ -d "$run" ] || { echo "$error" >&2 && exit 1; }

  refresh "$run"
  if [ ! -e "$run/exit" ] && [ ! -e "$run/stop" ]; then
    [ -n "$replace" ] || { echo "$key.$number" && exit; }
    touch "$run/stop" || exit
  fi
done
