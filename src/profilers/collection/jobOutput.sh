# shellcheck shell=bash
# A job script writes to its own output files, which are open here as 7 and 8. The result's log gets their start and end.

FIRST_BYTES=1048576
LAST_BYTES=65536
relayed=()

# relay_job_output [last]
relay_job_output() {
  local fd size from
  is_job_script || return 0
  for fd in 7 8; do
    if [ ! -f /dev/fd/$fd ] || { [ $fd = 8 ] && [ /dev/fd/8 -ef /dev/fd/7 ]; }; then continue; fi
    size=$(stat -L -c %s /dev/fd/$fd) from=${relayed[fd]:-0}
    if [ $# = 0 ]; then
      ((size <= FIRST_BYTES)) || size=$FIRST_BYTES
    elif ((size > FIRST_BYTES && size - from > LAST_BYTES)); then
      printf '\n== %d bytes are only in %s\n' $((size - LAST_BYTES - from)) "$(readlink /dev/fd/$fd)"
      from=$((size - LAST_BYTES))
    fi
    ((size <= from)) || tail -c +$((from + 1)) /dev/fd/$fd | head -c $((size - from))
    relayed[fd]=$size
  done
}
