# shellcheck shell=sh
# Logs in with `ssh "$@"` as a master, announces its control socket, and ends it when stdin closes.
: "${announcement:?}" "${known_hosts?}"

# Not in $TMPDIR or the home: a socket's path must be short, and on a local disk.
dir=$(mktemp -d /tmp/rp.XXXXXXXX) || exit
master='' watcher=''
finish() {
  # The end of stdin and a signal come together, and the second must not cut this short.
  trap '' EXIT HUP INT TERM PIPE
  kill $master $watcher 2>/dev/null
  rm -rf "$dir"
  exit
}
trap finish EXIT HUP INT TERM PIPE

if [ -n "$known_hosts" ]; then
  printf '%s\n' "$known_hosts" >"$dir/known_hosts"
  set -- -o "UserKnownHostsFile=$dir/known_hosts" -o GlobalKnownHostsFile=/dev/null \
    -o StrictHostKeyChecking=yes -o CheckHostIP=no -o UpdateHostKeys=no "$@"
fi
ssh -N -S "$dir/master" -o ControlMaster=yes -o ControlPersist=no "$@" </dev/null >/dev/null &
master=$!

# `ssh -N` alone would outlive whoever started it.
exec 3<&0
{
  read -r _ <&3
  kill $master
} >/dev/null 2>&1 &
watcher=$!

until [ -S "$dir/master" ]; do
  kill -0 $master 2>/dev/null || exit
  sleep 0.05
done
echo "$announcement$dir/master"
wait $master
