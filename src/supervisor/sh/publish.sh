# shellcheck shell=sh

# publish FILE TEXT: readers see all of it or nothing. On a full disk the write fails but a rename
# would not, and a network file system can show a file before its contents: hence && and END.
publish() {
  printf '%s\nEND\n' "$2" >"$1.$$.tmp" && mv "$1.$$.tmp" "$1"
}

is_published() {
  [ -s "$1" ] && [ "$(tail -n 1 "$1")" = END ]
}

# Listing a directory makes a network file system notice its new files.
refresh() {
  ls "$@" >/dev/null 2>&1
}
