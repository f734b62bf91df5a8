# shellcheck shell=sh

# publish FILE TEXT: readers see all of it or nothing. On a full disk the write fails but a rename
# would not, and a network file system can show a file before its contents: hence && and END.
publish() {
  printf '%s\nEND\n' "$2" >"$1.$$.tmp" && mv "$1.$$.tmp" "$1"
}

is_published() {
  [ -s "$1" ] && [ "$(tail -n 1 "$1")" = END ]
}

# Listing a directory makes a network file system notice its new files. A pattern lists it with no new process,
# which counts in the loops that look many times a second.
refresh() {
  while [ $# -gt 0 ]; do
    : "$1"/*
    shift
  done
}
