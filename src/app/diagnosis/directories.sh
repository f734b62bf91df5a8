# shellcheck shell=bash
# A run that tries each directory in "$@" on the node, and publishes a word for each: works, noexec, read-only or
# absent. The login node has put a file named $token in each, which a directory that is not shared lacks.
: "${token:?}"

# A profile file may have set it, and then `refresh` would fail on a directory that is absent.
shopt -u failglob
findings=$(for directory; do
  refresh "$directory"
  if [ ! -e "$directory/$token" ]; then
    echo absent
  elif [ ! -w "$directory" ]; then
    echo read-only
  elif can_run_in "$directory"; then
    echo works
  else
    echo noexec
  fi
done)
probe_scratch "${RP_RUN##*/}" works
publish "$RP_RUN/findings" "$findings"
