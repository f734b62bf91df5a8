#!/bin/bash
# A stand-in for the tool whose name it has. It answers only the command lines that localNode.ts has given it replies to.
node=${0%/bin/*} tool=${0##*/}

unknown() {
  echo "$*" >>"$node/unknown"
  exit 99
}

# find_reply WORD…: sets $reply.
find_reply() {
  reply=$(grep -nxF -m 1 -- "$tool $*" "$node/replies/commands") || unknown "$tool $*"
  reply=$node/replies/${reply%%:*}
}

replay() {
  find_reply "$@"
  cat "$reply.stdout"
  cat "$reply.stderr" >&2
  return "$(<"$reply.status")"
}

# The order of the questions depends on the awk.
look_up_addresses() {
  local line address
  local -A answers
  find_reply "$@"
  while read -r line; do
    [[ $line != 0x* ]] || address=$((line))
    answers[$address]+=$line$'\n'
  done <"$reply.stdout"
  while read -r address; do
    [ -n "${answers[$((address))]}" ] || unknown "$tool $* $address"
    printf %s "${answers[$((address))]}"
  done
}

# It runs the command after --, as the real one does. STANDIN_REFUSES is a part of a file's path that it will not write.
perf_record() {
  local output
  { printf '<%s>' "$@" && echo; } >>"$node/recorded"
  until [ "$1" = -- ]; do
    [ "$1" != -o ] || output=$2
    shift
  done
  if [[ -n ${STANDIN_REFUSES-} && $output == *"$STANDIN_REFUSES"* ]]; then echo 'No permission to enable the event.' >&2 && exit 255; fi
  "${@:2}"
  echo samples >"$output"
}

# Like the real one, it ends the program at Ctrl+C, and then writes its report.
nsys_profile() {
  local status
  until [ "$1" = -o ]; do shift; done
  trap 'kill $!' INT
  "${@:3}" &
  wait $!
  status=$?
  echo samples >"$2.nsys-rep"
  exit $status
}

case "$tool $1" in
  addr2line*) look_up_addresses "$@" ;;
  'perf record') perf_record "$@" ;;
  'nsys profile') nsys_profile "$@" ;;
  # The database has a temporary name, so it is known by its report's.
  'nsys export') replay "${@:1:4}" "$6.sqlite" "$6" && echo "$6.sqlite" >"$5" ;;
  'nsys stats') replay "${@:1:$#-1}" "$(<"${!#}")" ;;
  *) replay "$@" ;;
esac
