# shellcheck shell=sh
# Prepares an unprivileged sshd in $dir that admits $authorized_key alone. Sets $sshd and $host_key.
: "${dir:?}" "${authorized_key:?}"

PATH=$PATH:/usr/sbin:/sbin:/usr/local/sbin
# shellcheck disable=SC2034
if ! sshd=$(command -v sshd); then
  echo 'There is no sshd on the node.' >&2
  exit 127
fi

ssh-keygen -q -t ed25519 -N '' -C '' -f "$dir/host_key" </dev/null >&2 || exit
# shellcheck disable=SC2034
host_key=$(cat "$dir/host_key.pub")
echo "restrict,port-forwarding,pty $authorized_key" >"$dir/authorized_keys"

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
PermitOpen 127.0.0.1:* [::1]:*
CONFIG
