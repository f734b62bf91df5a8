# shellcheck shell=bash
# VTune's part in a collection.
: "${result:?}" "${report_awk:?}" "${needs_ptrace?}" "${backend?}"

[ -z "$backend" ] || type -P vtune >/dev/null || PATH=${backend%/*}:$PATH

check_tool() {
  local scope paranoia
  type -P vtune >/dev/null || refuse tool-not-found
  scope=$(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null) paranoia=$(cat /proc/sys/kernel/perf_event_paranoid)
  if [ -n "$needs_ptrace" ]; then
    [ "${scope:-0}" = 0 ] || refuse ptrace-forbidden "$scope"
  elif [ "$paranoia" -gt 2 ] && ! grep -qs '^sep[0-9]' /proc/modules; then
    refuse perf-forbidden "$paranoia"
  fi
}

# report DIRECTORY GROUPING
report() {
  vtune -report hotspots -r "$1" -group-by "$2" -format csv -csv-delimiter tab -quiet </dev/null 2>/dev/null |
    awk -v rank="$(rank_of "$1")" "$report_awk"
}

# VTune may name a source file without its directory.
locate() {
  local found
  [[ $1 != /* && -n ${directory-} ]] && found=$(find "$PWD/" -maxdepth 5 -type f -name "$1" 2>/dev/null)
  [[ -n ${found-} && $found != *$'\n'* ]] && echo "$found" || echo "$1"
}

# Under MPI, VTune adds the host's name to the directory that it was given.
read_samples() {
  local marker kind seconds file number is_current
  local -A paths=()
  while read -r marker; do
    report "${marker%/*}" function
    while IFS=$'\t' read -r kind seconds file number; do
      [ "$kind" = line ] || continue
      file=${paths[$file]:=$(locate "$file")}
      [ "$file" -nt "$marker" ] || [ "$file" -nt "$result/result.json" ] && is_current=0 || is_current=1
      printf 'line\t%s\t%s\t%s\t%s\n' "$seconds" "$file" "$number" $is_current
    done < <(report "${marker%/*}" source-line)
  done < <(find "$result" -maxdepth 3 -name '*.vtune')
}
