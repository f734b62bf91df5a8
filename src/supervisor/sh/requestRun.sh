# shellcheck shell=sh
# Prints the name of the live run for $key in $dir. Requests a new one if there is none, or if
# $replace is set. For work that the job will not begin, a second line says so. write_files calls write_file.
: "${dir:?}" "${key:?}" "${request:?}" "${replace?}" "${label?}" "${work?}"

write_file() {
  case $1 in */*) mkdir -p "$run/${1%/*}" ;; esac
  printf %s "$2" >"$run/$1" && case $1 in bin/*) chmod +x "$run/$1" ;; esac
}

# The supervisor says that it is closing, and then looks for requests. So it has seen this one, or this sees that.
is_too_late() {
  looks=50
  while refresh "$dir" && [ -e "$dir/closing" ] && [ ! -e "$dir/ended" ] && [ $((looks -= 1)) -gt 0 ]; do sleep 0.1; done
  [ -e "$dir/ended" ] && [ ! -e "$run/turn" ]
}

trap '' HUP PIPE
number=0
while number=$((number + 1)); do
  run=$dir/runs/$key.$number
  if error=$(mkdir "$run" 2>&1); then
    [ -z "$label" ] || publish "$run/label" "$label"
    [ -z "$work" ] || echo "$work" >"$run/work"
    { write_files && publish "$run/request" "$request"; } || { rm -rf "$run" && exit 1; }
    echo "$key.$number"
    if [ -n "$work" ] && is_too_late; then echo ended; fi
    exit
  fi
  [ -d "$run" ] || { echo "$error" >&2 && exit 1; }

  refresh "$run"
  if [ ! -e "$run/exit" ] && [ ! -e "$run/stop" ]; then
    [ -n "$replace" ] || { echo "$key.$number" && exit; }
    touch "$run/stop" || exit
  fi
done
