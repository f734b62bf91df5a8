# shellcheck shell=bash
# Runs the user's $command with a free port in $PORT, and finds out how it serves.
: "${command:?}"

TCP_LISTEN=0A
URL_GRACE_TICKS=20

# sockets_on PORT [STATE USER]: their local addresses, in the kernel's hexadecimal.
sockets_on() {
  cat /proc/net/tcp /proc/net/tcp6 2>/dev/null |
    awk -v port="$(printf ':%04X$' "$1")" -v state="$2" -v user="$3" \
      '$2 ~ port && (!state || ($4 == state && $8 == user)) { sub(port, "", $2); print $2 }'
}

# Below the range that the kernel hands out to clients.
until
  PORT=$((20000 + RANDOM % 12000))
  [ -z "$(sockets_on $PORT)" ]
do :; done
export PORT

announced_ports() {
  announcements 'https?://' | grep -aoE '://[^/? ]*:[0-9]{2,5}' | sed 's/.*://'
}

# The kernel writes each four bytes of an address as one little-endian number.
decode_address() {
  local hex
  hex=$(sed -E 's/(..)(..)(..)(..)/\4\3\2\1/g; s/^0{20}FFFF//' <<<"$1")
  if [ ${#hex} = 8 ]; then
    printf '%d.%d.%d.%d' "0x${hex:0:2}" "0x${hex:2:2}" "0x${hex:4:2}" "0x${hex:6:2}"
  else
    sed -E 's/..../&:/g; s/:$//; s/.*/[&]/' <<<"$hex"
  fi
}

# Sets $address, $port and $reach. A command that ignores $PORT still works if it prints its URL.
# Only this user's own sockets count: someone else may have taken the port first.
find_listener() {
  local bound
  for port in $PORT $(announced_ports); do
    bound=$(sockets_on "$port" $TCP_LISTEN "$UID" | head -n 1)
    case $bound in
      '') continue ;;
      00000000) address=127.0.0.1 reach=network ;;
      00000000000000000000000000000000) address='[::1]' reach=network ;;
      00000000000000000000000001000000) address='[::1]' reach=node ;;
      *) address=$(decode_address "$bound") reach=network ;;
    esac
    [[ $bound == 00000000 || $address != 127.* ]] || reach=node
    return
  done
  return 1
}

urls() {
  announcements "https?://[^/? ]*:$port" | head -n 10
}

# Python holds back what it prints to a file, the URL included.
export PYTHONUNBUFFERED=1
(eval "$command") &
server=$!
while_alive $server find_listener

for ((tick = 0; tick < URL_GRACE_TICKS; tick++)); do
  [ -z "$(urls)" ] || break
  sleep 0.1
done
[[ $(urls) == *http://* ]] || certificate=$(certificate_at "$address:$port")
publish "$RP_RUN/ready" "listening $address:$port $reach"$'\n'"$(urls)"$'\n'"${certificate-}" || exit
wait $server
