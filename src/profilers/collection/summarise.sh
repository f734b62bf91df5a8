# shellcheck shell=bash
# Turns what a tool has left at $result into a small summary, while the binaries and sources are as they were.
# The tool's own part defines read_samples, which may use the empty directory $scratch, and calls `unreadable`.
# It prints rows for summarise.awk, or leaves finished ones in $scratch/tables. Where ranks share a recording, it
# lists them in $scratch/recorded.
: "${result:?}" "${tool:?}" "${marker:?}" "${ranks?}" "${summary_directory:?}" "${summarise_awk:?}"

rank_of() {
  [[ $1 =~ /rank-([0-9]+)[^/]*/[^/]*$ ]] && echo "${BASH_REMATCH[1]}" || echo 0
}

rank_directories() {
  find -H "$result" -mindepth 1 -maxdepth 1 -type d -name 'rank-[0-9]*'
}

# The parts that follow may replace these.
keep_sources() { :; }
binary_rows() { :; }

# unreadable FILE: the tool could not read it, and has said why in $scratch/errors.
unreadable() {
  printf 'missing\t%s\n' "$(rank_of "$1")"
  grep -v '^\s*$' "$scratch/errors" | tail -n 3 >"$scratch/failure"
}

# Puts the tool that made the recordings first on the PATH, since another version may not read them.
choose_reader() {
  local path
  read -r _ path < <(cat "$result"/rank-*/rank 2>/dev/null)
  [ -x "$path" ] || path=$(locate_tool) || return
  PATH=${path%/*}:$PATH
}

# Prints a row for each rank that failed, and for each that its launcher counted and that has left nothing.
rank_rows() {
  local path rank size most=0 status
  local -A is_recorded=()
  while read -r path; do
    rank=${path##*/rank-} rank=${rank%%[^0-9]*} size=0 status=''
    { read -r size _ <"$path/rank"; read -r status <"$path/exit"; } 2>/dev/null
    ((size <= most)) || most=$size
    [ "${status:-0}" = 0 ] || printf 'exit\t%s\t%s\n' "$rank" "$status"
    is_recorded[$rank]+=''
  done < <(rank_directories)
  while read -r path; do
    [[ ! $path =~ ^rank-([0-9]+)[^/]*/ ]] || is_recorded[${BASH_REMATCH[1]}]=yes
  done < <(find -H "$result" -mindepth 2 -maxdepth 3 -name "$marker" -printf '%P\n')
  [ ! -e "$scratch/recorded" ] || while read -r rank; do is_recorded[$rank]=yes; done <"$scratch/recorded"
  for rank in "${!is_recorded[@]}" ${ranks:-$(seq 0 $((most - 1)))}; do
    if [ -z "${is_recorded[$rank]-}" ] && [[ $rank -lt $most || ${is_recorded[$rank]+started} ]]; then
      printf 'missing\t%s\n' "$rank"
    fi
  done
}

# Sets $scratch to an empty directory, which goes when this shell ends.
make_scratch() {
  # A site's TMPDIR often names a directory that only another job had.
  scratch=$(mktemp -d 2>/dev/null || mktemp -d -p /tmp 2>/dev/null || mktemp -d -p "$summary_directory") || return
  # shellcheck disable=SC2064
  trap "rm -rf $(printf %q "$scratch")" EXIT
}

summarise() {
  local rows scratch damage summary=$summary_directory/summary.tsv
  trap '' TERM
  choose_reader || [ -z "$(find -H "$result" -maxdepth 3 -name "$marker" -print -quit)" ] || refuse tool-not-found
  { mkdir -p "$summary_directory" && make_scratch; } || refuse no-space "the summary cannot be written in $summary_directory"
  # Tools write numbers as the locale has them.
  rows=$(export LC_ALL=C TMPDIR=$scratch && { read_samples; rank_rows; } | awk -F'\t' -v OFS='\t' "$summarise_awk") ||
    refuse extraction-failed 'awk has failed'
  # With no summary, the next look at the result tries again.
  if [ ! -s "$scratch/tables" ] && ! grep -qE '^(rank|kernel|range|call)' <<<"$rows"; then
    [ ! -e "$scratch/failure" ] || refuse extraction-failed "$(<"$scratch/failure")"
    ! damage=$(grep -m 1 '^flaw.report-damaged' <<<"$rows") || refuse report-damaged "${damage##*$'\t'}"
  fi
  touch "$scratch/tables"
  if ! { printf 'format\t2\n%s\n' "$rows" && (binary_rows) && cat "$scratch/tables" && echo END; } >"$summary.$$.tmp"; then
    rm -f "$summary.$$.tmp"
    refuse no-space "the summary cannot be written in $summary_directory"
  fi
  mv "$summary.$$.tmp" "$summary"
  rm -f "$summary_directory/problem"
}
