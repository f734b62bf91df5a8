# shellcheck shell=sh
# Waits for one of the files in "$@" to be published in $dir, then prints its name and contents.
# Waiting here rather than on the laptop saves a round trip for each look.
: "${dir:?}" "${looks:?}" "${pause:?}"

# An ending counts even when the disk had no room to say more.
is_bare_ending() {
  case ${1##*/} in ended | exit) [ -e "$1" ] && [ ! -s "$1" ] ;; *) false ;; esac
}

while :; do
  for file in "$@"; do
    path=$dir/$file
    refresh "${path%/*}"
    if is_published "$path" || is_bare_ending "$path"; then
      echo "$file"
      sed '$d' "$path"
      exit
    fi
  done
  looks=$((looks - 1))
  [ "$looks" -gt 0 ] || exit 0
  # This fails once the client has left, so that nothing stays behind on the login node.
  echo >&4 || exit
  sleep "$pause"
done
