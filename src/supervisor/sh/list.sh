# shellcheck shell=sh
# One line for each allocation under $dir: DIRECTORY|FLAGS|ENDING|RECORD.
: "${dir:?}"

refresh "$dir"
for allocation in "$dir"/*.*; do
  [ -d "$allocation" ] || continue
  flags='' ending='' record=''
  [ ! -e "$allocation/busy" ] || flags=busy
  if [ ! -e "$allocation/job" ] && [ -n "$(find "$allocation" -prune -mmin -2)" ]; then
    flags=submitting
  fi
  [ ! -e "$allocation/ended" ] || read -r ending <"$allocation/ended"
  [ ! -e "$allocation/allocation.json" ] || read -r record <"$allocation/allocation.json"
  printf '%s|%s|%s|%s\n' "${allocation##*/}" "$flags" "$ending" "$record"
done
