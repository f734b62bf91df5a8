# shellcheck shell=sh
# One line for each allocation under $dir: DIRECTORY|AGE|IDLE|FLAGS|ENDING|REPLY|PULSE|RECORD.
: "${dir:?}"

# is_beating ALLOCATION HOST PID: whether its supervisor is alive.
is_beating() {
  if [ "$2" = "$here" ]; then
    grep -qsF supervisor.sh "/proc/$3/cmdline"
  else
    [ -n "$(find "$1/pulse" -mmin -2)" ]
  fi
}

refresh "$dir"
now=$(date +%s) here=$(uname -n)
stat -c '%Y %n' "$dir"/*.* 2>/dev/null | while read -r changed allocation; do
  [ -d "$allocation" ] || continue
  flags='' idle='' ending='' reply='' host='' pid='' node='' record=''
  for flag in busy ended full job keep node; do
    [ ! -e "$allocation/$flag" ] || flags="$flags $flag"
  done
  {
    read -r idle <"$allocation/idle"
    read -r ending <"$allocation/ended"
    read -r record <"$allocation/allocation.json"
    while read -r line && [ "$line" != END ]; do reply=${line%%|*}; done <"$allocation/job"
    read -r host pid node <"$allocation/pulse" && is_beating "$allocation" "$host" "$pid" && flags="$flags beating"
  } 2>/dev/null
  printf '%s|%s|%s|%s|%s|%s|%s|%s\n' \
    "${allocation##*/}" $((now - changed)) "$idle" "$flags" "$ending" "$reply" "$host $node" "$record"
done
