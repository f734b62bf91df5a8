# shellcheck shell=sh
: "${scratch_candidates?}"

# can_run_in DIRECTORY: whether this node can write a program there, and run it.
can_run_in() {
  { echo '#!/bin/sh' >"$1/.rp-try$$" && chmod +x "$1/.rp-try$$" && "$1/.rp-try$$"; } 2>/dev/null
  set -- "$1" $?
  rm -f "$1/.rp-try$$" 2>/dev/null
  return "$2"
}

# probe_scratch NAME NOTE: leaves the note in each scratch directory that works here. One that the login node then
# sees is in a directory that the two share.
probe_scratch() {
  printf '%s\n' "$scratch_candidates" | while read -r candidate; do
    if [ -d "$candidate" ] && can_run_in "$candidate"; then echo "$2" >"$candidate/.$1"; fi
  done
}
