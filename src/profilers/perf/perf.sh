# shellcheck shell=bash
# Linux perf's part in a collection.
: "${result:?}"

check_tool() {
  local output setting
  # A try takes a tenth of a second, so one that has worked counts for the job's later runs.
  read -r setting </proc/sys/kernel/perf_event_paranoid
  [ "$(cat "$RP_ALLOCATION/perf-tried" 2>/dev/null)" != "$setting $1" ] || return 0
  # A try tells more than the setting does, since kernels and containers differ in what they allow.
  if output=$("$1" record -m 1 -e cpu-clock:u -N -o "$RP_RUN/try.data" -- true 2>&1); then
    echo "$setting $1" >"$RP_ALLOCATION/perf-tried"
    return 0
  fi
  # Ubuntu's perf is a script that looks for the running kernel's own.
  if grep -qiE 'not found|not installed|No such file' <<<"$output"; then echo "$output" && refuse tool-not-found; fi
  refuse perf-forbidden "$setting ${output%%$'\n\n'*}"
}

read_samples() {
  find -H "$result" -maxdepth 2 -name perf.data -size +0 | sort -V | merge_ranks
}
