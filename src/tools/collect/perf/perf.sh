# shellcheck shell=bash
# Linux perf's part in a collection.
: "${result:?}" "${summary_directory:?}" "${perf_awk:?}" "${lines_awk:?}" "${stacks_awk:?}" "${launchers:?}"

MOST_STACKS=20000

check_tool() {
  local words
  # A try tells more than the setting does, since kernels and containers differ in what they allow.
  words=$("$1" record -m 1 -e cpu-clock:u -N -o "$RP_RUN/try.data" -- true 2>&1) && return
  # Ubuntu's perf is a script that looks for the running kernel's own.
  if grep -qiE 'not found|not installed|No such file' <<<"$words"; then echo "$words" && refuse tool-not-found; fi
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

# repair DATA: a perf that was killed has not written the size of its samples, and promises sections that never came.
# This fills in the header, which is little-endian here. It fails if there is nothing to repair.
repair() {
  local start size byte
  [ "$(head -c 8 "$1" | tr -d '\0')" = PERFILE2 ] && [ "$(od -An -j8 -N8 -tu8 "$1")" -gt 16 ] || return
  read -r start size < <(od -An -j40 -N16 -tu8 "$1")
  [ "$size" = 0 ] || return
  size=$(($(stat -c %s "$1") - start))
  for byte in 0 1 2 3 4 5 6 7; do printf %b "\\x$(printf %02x $((size >> 8 * byte & 255)))"; done |
    dd of="$1" bs=1 seek=48 conv=notrunc status=none
  dd if=/dev/zero of="$1" bs=1 seek=72 count=32 conv=notrunc status=none
  touch "${1%/*}/cut"
}

read_samples() {
  local data binary
  touch "${scratch:?}"/{ids,rows,stacks}
  while read -r data; do
    # What was collected by hand is never written to.
    [ ! -e "${data%/*}/rank" ] || repair "$data"
    [ ! -e "${data%/*}/cut" ] || printf 'cut\t%s\n' "$(rank_of "$data")"
    perf buildid-list -i "$data" >>"$scratch/ids" 2>/dev/null
    # perf's own srcline can take minutes, so each distinct address is looked up once, afterwards.
    perf script -i "$data" -G --show-{mmap,task}-events -F tid,period,event,ip,sym,dso 2>"$scratch/errors" |
      awk -v rank="$(rank_of "$data")" -v launchers="^($launchers)$" "$perf_awk" >>"$scratch/rows"
    [ "${PIPESTATUS[*]}" = '0 0' ] || [ -e "${data%/*}/cut" ] || unreadable "$data"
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
