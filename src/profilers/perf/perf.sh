# shellcheck shell=bash
# Linux perf's part in a collection.
: "${result:?}"

check_tool() {
  local words
  # A try tells more than the setting does, since kernels and containers differ in what they allow.
  words=$("$1" record -m 1 -e cpu-clock:u -N -o "$RP_RUN/try.data" -- true 2>&1) && return
  # Ubuntu's perf is a script that looks for the running kernel's own.
  if grep -qiE 'not found|not installed|No such file' <<<"$words"; then echo "$words" && refuse tool-not-found; fi
  refuse perf-forbidden "$(cat /proc/sys/kernel/perf_event_paranoid) ${words%%$'\n\n'*}"
}

read_samples() {
  find -H "$result" -maxdepth 2 -name perf.data -size +0 | sort -V | merge_ranks
}
