# shellcheck shell=bash

# ask_perf PERF WORD…: prints its version or help. perf is slow to start, so a job keeps each node's answer in a file.
ask_perf() {
  local file answer
  file=${RP_ALLOCATION:-/dev/null}/perf-says/$(</proc/sys/kernel/hostname)${1//\//-}-$2
  IFS= read -r -d '' answer 2>/dev/null <"$file"
  if [ -z "$answer" ]; then
    answer=$("$@" 2>&1 </dev/null)
    { mkdir -p "${file%/*}" && echo "$answer" >"$file.$$" && mv "$file.$$" "$file"; } 2>/dev/null
  fi
  echo "$answer"
}
