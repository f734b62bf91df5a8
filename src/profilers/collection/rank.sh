# shellcheck shell=bash
: "${RP_LAUNCHERS:?}"

# Prints this process's rank, the number of ranks and the number on this node. A number that is not known is 0.
# Launchers nest, and ranks inherit the outer one's variables. The nearest launcher is the first ancestor that lacks
# one of them, or has another value for it.
identify_rank() {
  local pid=$PPID rank size local_size daemon environment name row rows=()
  while read -r rank size local_size daemon; do
    # RANK alone is as likely to be the user's own.
    [[ ${!rank-} =~ ^[0-9]+$ && ($rank != RANK || -n ${LOCAL_RANK-}) ]] || continue
    rows+=("$rank $daemon $((10#${!rank})) ${!size:-0} ${!local_size:-0}")
  done <<<"$RP_LAUNCHERS"

  while [ ${#rows[@]} -gt 0 ] && [ "$pid" -gt 1 ]; do
    environment=$({ tr '\0' '\n' <"/proc/$pid/environ"; } 2>/dev/null) || break
    for row in "${rows[@]}"; do
      read -r rank daemon row <<<"$row"
      [[ $'\n'$environment$'\n' == *$'\n'"$rank=${!rank}"$'\n'* ]] || { echo "$row" && return; }
    done
    pid=$(sed -n 's/^PPid:\s*//p' "/proc/$pid/status")
  done

  name=$(cat "/proc/$pid/comm" 2>/dev/null)
  for row in "${rows[@]}"; do
    read -r rank daemon row <<<"$row"
    [ "$daemon" != "$name" ] || { echo "$row" && return; }
  done
  read -r rank daemon row <<<"${rows[0]:-- - 0 0 0}"
  echo "$row"
}
