# shellcheck shell=bash
# A run that serves the sshd of sshd.sh on a free port of the node, and publishes that port with its key.
: "${dir:?}" "${sshd:?}" "${host_key:?}"

for _ in 1 2 3 4 5; do
  port=$((20000 + RANDOM % 12000))
  "$sshd" -D -e -f "$dir/sshd_config" -p $port -o "PidFile=$dir/pid" &
  server=$!
  # It writes that file once it listens, and exits if the port is taken.
  while kill -0 $server 2>/dev/null && [ ! -s "$dir/pid" ]; do sleep 0.1; done
  [ -s "$dir/pid" ] || continue
  publish "$RP_RUN/ready" "$port $host_key" || exit
  wait $server
  exit
done
exit 1
