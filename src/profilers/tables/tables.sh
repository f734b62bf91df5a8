# shellcheck shell=bash
# A profile's tables. The tool's part defines `extract RECORDING TABLES`, which calls write_tables.
: "${result:?}" "${rank_awk:?}" "${merge_awk:?}"

# The ranks share this many samples, so that a profile's size hardly grows with them.
ALL_SAMPLES=500000
FEWEST_SAMPLES=400
MOST_SAMPLES=50000

# write_tables RANK FILE…
write_tables() {
  local budget
  budget=$((ALL_SAMPLES / ($(rank_directories | wc -l) + 1)))
  budget=$((budget < FEWEST_SAMPLES ? FEWEST_SAMPLES : budget > MOST_SAMPLES ? MOST_SAMPLES : budget))
  awk -F'\t' -v OFS='\t' -v rank="$1" -v budget=$budget "$rank_awk" "${@:2}"
}

# Prints each symbol with its name and its signature.
symbol_rows() {
  if type -P c++filt >/dev/null; then
    paste "$1" <(c++filt -p <"$1") <(c++filt <"$1")
  else
    cat "$1"
  fi | awk -F'\t' -v OFS='\t' '{ print "symbol", $1, $2 == $1 ? "" : substr($2, 1, 2000), $3 == $1 ? "" : substr($3, 1, 2000) }'
}

# Reads the paths of the ranks' recordings, and leaves their merged tables in $scratch/tables.
merge_ranks() {
  local recording n recordings tables=() absent=() whole=()
  mapfile -t recordings
  for recording in "${recordings[@]}"; do
    if [ -e "${recording%/*}/rank" ] && [ -s "${recording%/*}/tables.tsv" ]; then
      tables+=("${recording%/*}/tables.tsv")
    else
      tables+=("${scratch:?}/tables.${#tables[@]}")
      absent+=("$recording" "${tables[-1]}")
    fi
  done
  if [ ${#absent[@]} -gt 0 ]; then
    printf '%s\0' "${absent[@]}" |
      xargs -0 -n 2 -P "$(env -u OMP_NUM_THREADS nproc)" "$BASH" -p "$0" extract >"$scratch/errors" 2>&1
  fi
  for n in "${!tables[@]}"; do
    if [ -s "${tables[n]}" ]; then whole+=("${tables[n]}"); else unreadable "${recordings[n]}"; fi
  done
  [ ${#whole[@]} -gt 0 ] || return 0
  printf '%s\0' "${whole[@]}" | xargs -0 cat | scratch=$scratch awk -F'\t' -v OFS='\t' "$merge_awk" >"$scratch/merged" &&
    { symbol_rows "$scratch/symbols" && source_rows "${recordings[0]}" && cat "$scratch/merged"; } >"$scratch/tables" &&
    return
  rm -f "$scratch/tables"
  echo "the tables cannot be written in $scratch" >"$scratch/failure"
}
