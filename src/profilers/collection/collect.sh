# shellcheck shell=bash
# What a collection leaves in $result, which the client has made.
: "${result:?}" "${energy_query?}"

MINIMUM_FREE_MB=50
RESERVE_BYTES=262144

# During a trial of a series, the steps work on that trial's directory.
series=$result
# shellcheck disable=SC2034
if read -r trial 2>/dev/null <"$RP_RUN/trial"; then result+=/$trial summary_directory+=/$trial; fi

# Keeps room for the status, in case the program fills the disk. A file system could compress zeros away.
reserve_room() {
  head -c $RESERVE_BYTES /dev/urandom >"$series/reserve"
}

open_result() {
  local free
  refresh "${result%/*}" "$result"
  [ -d "$result" ] || refuse_directory absent
  [ -w "$result" ] || refuse_directory read-only
  free=$(df -Pm "$result" | awk 'NR == 2 { print $4 }')
  [ "${free:-$MINIMUM_FREE_MB}" -ge $MINIMUM_FREE_MB ] || refuse no-space "only $free MB are free in ${result%/*}"
  reserve_room || refuse no-space "$result cannot be written"
  touch "$result/output.log" && ln -sf "$result/output.log" "$RP_RUN/output"
}

note_start() {
  local joules
  keep_sources &
  (umask 077 && note_revision) &
  joules=$(eval "$energy_query")
  (umask 077 && export -p >"$RP_RUN/environment")
  wait
  step collecting
  echo "$(date +%s.%N) $joules" >"$RP_RUN/began"
}

# How long at least one rank's program ran, where the tool can tell that from its own start and end.
program_seconds() {
  rank_directories | LC_ALL=C awk '
    function read_time(file, kind,    row, time) {
      while ((getline row <file) > 0) if (sub("^" kind "\t", "", row)) time = row
      close(file)
      return time
    }
    (from = read_time($0 "/facts", "began")) && (to = read_time($0 "/ended", "ended")) { print from, to }' |
    LC_ALL=C sort -n | LC_ALL=C awk '$2 > last { sum += $2 - ($1 > last ? $1 : last); last = $2 } END { if (sum) print sum }'
}

# note_end STATUS TIME
note_end() {
  local status=$1 cause started joules seconds
  # The command turned out to have marks of its own, so the recording of the whole line would count their time twice.
  if [ -e "$RP_RUN/unmarked" ] && [ "$(rank_directories | wc -l)" -gt 1 ]; then rm -rf "$result/rank-0"; fi
  publish "$result/conditions" "$(conditions)" &
  read -r started joules <"$RP_RUN/began"
  seconds=$(LC_ALL=C awk -v from="$started" -v to="$2" 'BEGIN { print to - from }')
  cause=$(interruption)
  [ -z "$cause" ] || status=interrupted
  head -c $RESERVE_BYTES /dev/urandom 2>/dev/null >>"$series/reserve" || status=interrupted cause=full
  rm -f "$series/reserve"
  publish "$result/status" "$status $seconds $(($(eval "$energy_query") + 0 - ${joules:-0})) $cause $(program_seconds)"
  wait
  echo "$1" >"$RP_RUN/ran"
}

# Reports what the ranks' tools have said, once, and refuses if none of them could start.
check_ranks() {
  local problems
  grep -hsv -e '^\[ perf record' -e '^$' "$result"/rank-*/tool.log | awk '!seen[$0]++' | head -n 40
  problems=$(cat "$result"/rank-*/problem 2>/dev/null)
  if [ -n "$problems" ] && [ "$(wc -l <<<"$problems")" = "$(rank_directories | wc -l)" ]; then
    refuse "${problems%%$'\n'*}"
  fi
}

conclude() {
  [ -e "$RP_RUN/problem" ] || (check_ranks && step summarising && summarise_in_saved_environment)
  [ ! -e "$RP_RUN/turn" ] || rm -f "$series/reserve" "$RP_RUN"/{environment,sources.tar}
  [ -e "$RP_RUN/problem" ] || return 0
  # A run that came too late for this job may have been sent to another, which then has the result.
  if [ ! -w "$result" ] || { [ ! -e "$RP_RUN/turn" ] && [ -e "$RP_ALLOCATION/ended" ]; }; then return 1; fi
  [ -e "$result/status" ] || publish "$result/status" "failed 0 0 $(interruption)"
  cp "$RP_RUN/problem" "$result/problem"
  return 1
}

# The tool may need the set-up lines' variables to read its files.
summarise_in_saved_environment() {
  # shellcheck disable=SC2016
  "$BASH" --norc -p -c '. "$1/environment" 2>/dev/null; exec "$BASH" -p "$1/steps.sh" summarise' - "$RP_RUN"
}
