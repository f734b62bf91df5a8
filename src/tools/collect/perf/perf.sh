# shellcheck shell=bash
# Linux perf's part in a collection.
: "${result:?}" "${summary_directory:?}" "${perf_awk:?}" "${lines_awk:?}" "${stacks_awk:?}"

MOST_STACKS=20000

check_tool() {
  local words
  type -P perf >/dev/null || refuse tool-not-found
  # A try tells more than the setting does, since kernels and containers differ in what they allow.
  words=$(perf record -q -e cpu-clock:u -N -o "$RP_RUN/try.data" -- true 2>&1) ||
    refuse perf-forbidden "$(cat /proc/sys/kernel/perf_event_paranoid) ${words%%$'\n\n'*}"
}

perf_files() {
  find -H "$result" -maxdepth 2 -name perf.data -size +0
}

# lines_in BINARY, from the rows "address SECONDS OFFSET BINARY" in $scratch/rows.
lines_in() {
  local id seconds file number is_current
  id=$(readelf -n "$1" 2>/dev/null | sed -n 's/.*Build ID: //p')
  # A binary that has been rebuilt since would give other lines, without a word.
  if grep -qF " $1" "${scratch:?}/ids" && ! grep -qF "${id:-none} $1" "$scratch/ids"; then return; fi
  printf 'binary\t%s\t%s\n' "$id" "$1"
  readelf -lW "$1" | binary=$1 scratch=$scratch awk "$lines_awk" | while IFS=$'\t' read -r seconds number file; do
    [ "$file" -nt "$1" ] && is_current=0 || is_current=1
    printf 'line\t%s\t%s\t%s\t%s\n' "$seconds" "$file" "$number" $is_current
  done
}

read_samples() {
  local data binary
  touch "${scratch:?}"/{ids,rows,stacks}
  while read -r data; do
    perf buildid-list -i "$data" >>"$scratch/ids" 2>/dev/null
    # perf's own srcline can take minutes, so each distinct address is looked up once, afterwards.
    perf script -i "$data" -G --show-mmap-events -F tid,period,event,ip,sym,dso 2>/dev/null |
      awk -v rank="$(rank_of "$data")" "$perf_awk" >>"$scratch/rows"
    if perf evlist -v -i "$data" 2>/dev/null | grep -q CALLCHAIN; then
      perf script -i "$data" --no-inline -F period,event,ip,sym 2>/dev/null | awk "$stacks_awk" >>"$scratch/stacks"
    fi
  done < <(perf_files)

  grep -v ^address "$scratch/rows"
  # The system's libraries have no lines that the user could change.
  awk -F'\t' '$1 == "address" && $4 !~ /^(\/usr)?\/lib/ && !seen[$4]++ { print $4 }' "$scratch/rows" | while read -r binary; do
    [ ! -f "$binary" ] || lines_in "$binary"
  done
  if [ -s "$scratch/stacks" ]; then
    awk -F'\t' '{ sum[$2] += $1 } END { for (stack in sum) printf "%.6f\t%s\n", sum[stack], stack }' "$scratch/stacks" |
      sort -rn | head -n $MOST_STACKS >"$summary_directory/stacks.tsv"
    printf 'stacks\t1\n'
  fi
}
