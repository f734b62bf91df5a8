# shellcheck shell=bash
# Turns what a tool has left at $result into a small summary, while the binaries and sources are as they were.
# The tool's own part defines read_samples, which may use the empty directory $scratch.
: "${result:?}" "${summary_directory:?}" "${summarise_awk:?}"

rank_of() {
  [[ $1 =~ /rank-([0-9]+)[^/]*/[^/]*$ ]] && echo "${BASH_REMATCH[1]}" || echo 0
}

summarise() {
  local summary scratch
  { scratch=$(mktemp -d) && mkdir -p "$summary_directory"; } || refuse no-space 'the summary cannot be written'
  # Tools write numbers as the locale has them.
  summary=$(export LC_ALL=C && read_samples | awk -F'\t' -v OFS='\t' "$summarise_awk")
  rm -r "$scratch"
  publish "$summary_directory/summary.tsv" "format"$'\t'"1"$'\n'"$summary"
}
