# shellcheck shell=bash
# Runs the user's $command with a free port in $PORT, and finds out how it serves.
: "${command:?}"

TCP_LISTEN=0A
URL_GRACE_TICKS=20

# has_socket TABLE PORT [STATE USER]
has_socket() {
  awk -v port="$(printf ':%04X$' "$2")" -v state="$3" -v user="$4" \
    '$2 ~ port && (!state || ($4 == state && $8 == user)) { found = 1 } END { exit !found }' "/proc/net/$1" 2>/dev/null
}

# Below the range that the kernel hands out to clients.
until
  PORT=$((20000 + RANDOM % 12000))
  ! has_socket tcp $PORT && ! has_socket tcp6 $PORT
do :; done
export PORT

announced_ports() {
  announcements 'https?://' | grep -aoE '://[^/? ]*:[0-9]{2,5}' | sed 's/.*://'
}

# Sets $address and $port. A command that ignores $PORT still works if it prints its URL.
# Only this user's own sockets count: someone else may have taken the port first.
find_listener() {
  for port in $PORT $(announced_ports); do
    if has_socket tcp "$port" $TCP_LISTEN "$UID"; then
      address=127.0.0.1
      return
    elif has_socket tcp6 "$port" $TCP_LISTEN "$UID"; then
      address='[::1]'
      return
    fi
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
publish "$RP_RUN/ready" "listening $address:$port"$'\n'"$(urls)"$'\n'"${certificate-}" || exit
wait $server
