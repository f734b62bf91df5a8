# shellcheck shell=bash
# VTune's part in a collection.
: "${result:?}" "${report_awk:?}" "${needs_ptrace?}" "${find_vtune:?}"

# In a shell of its own, since oneAPI's setvars.sh sets many variables.
locate_tool() {
  # shellcheck disable=SC2016
  type -P vtune || "$BASH" --norc -p -c '{ eval "$0"; } >&2; PATH=${backend:+${backend%/*}:}$PATH type -P vtune' "$find_vtune"
}

check_tool() {
  local scope paranoia
  scope=$(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null) paranoia=$(cat /proc/sys/kernel/perf_event_paranoid)
  if [ -n "$needs_ptrace" ]; then
    [ "${scope:-0}" = 0 ] || refuse ptrace-forbidden "$scope"
  elif [ "$paranoia" -gt 2 ] && ! grep -qs '^sep[0-9]' /proc/modules; then
    refuse perf-forbidden "$paranoia"
  fi
}

# report DIRECTORY GROUPING
report() {
  vtune -report hotspots -r "$1" -group-by "$2" -format csv -csv-delimiter tab -quiet </dev/null 2>"${scratch:?}/errors" |
    awk -v rank="$(rank_of "$1")" "$report_awk"
  return "${PIPESTATUS[0]}"
}

# VTune may name a source file without its directory.
locate() {
  local found
  [[ $1 != /* && -n ${directory-} ]] && found=$(find "$directory/" -maxdepth 5 -type f -name "$1" 2>/dev/null)
  [[ -n ${found-} && $found != *$'\n'* ]] && echo "$found" || echo "$1"
}

# Under MPI, VTune adds the host's name to the directory that it was given.
read_samples() {
  local marker kind seconds file number is_current
  local -A paths=()
  while read -r marker; do
    report "${marker%/*}" function || { unreadable "${marker%/*}" && continue; }
    while IFS=$'\t' read -r kind seconds file number; do
      [ "$kind" = line ] || continue
      file=${paths[$file]:=$(locate "$file")}
      [ "$file" -nt "$marker" ] || [ "$file" -nt "$result/result.json" ] && is_current=0 || is_current=1
      printf 'line\t%s\t%s\t%s\t%s\n' "$seconds" "$file" "$number" $is_current
    done < <(report "${marker%/*}" source-line)
  done < <(find "$result" -maxdepth 3 -name '*.vtune')
}
