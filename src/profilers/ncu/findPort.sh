# shellcheck shell=bash
# Notes each port that a process of this rank waits on. ncu announces only a range, even if nothing listens.
: "${RP_RANK:?}" "${first_port:?}" "${last_port:?}"

for pid in $(rank_processes); do
  sockets=" $(find "/proc/$pid/fd" -lname 'socket:*' -printf '%l ' | tr -d 'socket:[]')"
  awk -v own="$sockets" '$4 == "0A" && index(own, " " $10 " ") { print substr($2, 10) }' /proc/net/tcp | while read -r hex; do
    note=$RP_RUN/notes/$RP_RANK.$pid
    if ((16#$hex >= first_port && 16#$hex <= last_port)) && [ ! -e "$note" ]; then
      echo "port $RP_RANK $(uname -n) $((16#$hex)) $pid" >"$note"
    fi
  done
done
