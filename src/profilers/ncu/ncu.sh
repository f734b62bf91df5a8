# shellcheck shell=bash
# Nsight Compute's part in a collection.
: "${result:?}" "${marker:?}" "${details_awk:?}" "${source_awk:?}"

MOST_ADVICE=30

# page REPORT OPTION…: prints one page of a report as CSV. It avoids the user's config files, which could change the form.
page() (
  cd "${scratch:?}" || exit
  HOME=$scratch NV_COMPUTE_PROFILER_DISABLE_STOCK_FILE_DEPLOYMENT=1 ncu --csv --print-units base --import "$@" </dev/null
)

read_report() {
  if ! page "$1" --print-metric-name name >"$scratch/details"; then
    printf 'flaw\treport-damaged\t%s\n' "${1##*/} with ncu $version"
    return
  fi
  awk -v rank="$(rank_of "$1")" "$details_awk" "$scratch/details"
  page "$1" --page source --print-source cuda,sass | awk "$source_awk" | grep . >"$scratch/stalls" || return 0
  page "$1" --page source --print-source cuda | awk "$source_awk" | cat - "$scratch/stalls"
}

explain_log() {
  local code
  code=$(complaint_in "$1")
  # ncu says "no kernels" of both, and connects to a program at its first CUDA call.
  if [ -z "$code" ] && grep -qa 'No kernels were profiled' "$1" && grep -qs '^0 ' "$result/status"; then
    if grep -qa '==PROF== Connected to process' "$1"; then code=no-kernels; else code=cuda-unused; fi
  fi
  # One rank with no kernels does not spoil the others' reports.
  [[ $code == no-kernels || $code == cuda-unused ]] && [ ${#reports[@]} -gt 0 ] && return
  [ -z "$code" ] || printf 'flaw\t%s\n' "$code"
}

read_samples() {
  local report reports version
  mapfile -t reports < <(find -H "$result" -maxdepth 2 -name "$marker")
  version=$(nsight_version ncu)
  [ ${#reports[@]} = 0 ] || can_read_with "$version" || return 0
  [ ! -f "$result/output.log" ] || explain_log "$result/output.log"
  for report in "${reports[@]}"; do read_report "$report"; done >"$scratch/rows"

  grep -av ^advice "$scratch/rows"
  grep -a ^advice "$scratch/rows" | sort -t$'\t' -k2,2gr | awk -F'\t' '!seen[$3, $4]++' | head -n $MOST_ADVICE
  [ ${#reports[@]} = 0 ] || page "${reports[0]}" --page session | sed -n 's/^"Nsight Compute Target","\([0-9.]*\).*/version\t\1/p'
}
