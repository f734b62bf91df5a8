# shellcheck shell=sh
# Prepares an unprivileged sshd in $dir that admits $authorized_key alone. Sets $sshd and $host_key.
: "${dir:?}" "${authorized_key:?}"

PATH=$PATH:/usr/sbin:/sbin:/usr/local/sbin
# shellcheck disable=SC2034
if ! sshd=$(command -v sshd); then
  echo 'There is no sshd on the node.' >&2
  exit 127
fi

# A node in FIPS mode refuses Ed25519.
ssh-keygen -q -t ecdsa -b 256 -N '' -C '' -f "$dir/host_key" </dev/null >&2 || exit
# shellcheck disable=SC2034
host_key=$(cat "$dir/host_key.pub")
echo "restrict,port-forwarding,pty $authorized_key" >"$dir/authorized_keys"

# A tool may listen on one of the node's own addresses, rather than on loopback.
own_addresses=$({ hostname -I; getent ahosts "$(uname -n)" | cut -d' ' -f1; } 2>/dev/null </dev/null |
  tr -s ' ' '\n' | sort -u | sed -n 's/^[0-9a-f.:][0-9a-f.:]*$/[&]:*/p' | tr '\n' ' ')

# A site's PAM stack needs root, and a project's directories are often group-writable.
cat >"$dir/sshd_config" <<CONFIG
HostKey "$dir/host_key"
AuthorizedKeysFile "$dir/authorized_keys"
PidFile none
UsePAM no
StrictModes no
AuthenticationMethods publickey
AllowTcpForwarding local
AllowStreamLocalForwarding no
PermitOpen 127.0.0.1:* [::1]:* $own_addresses
CONFIG
