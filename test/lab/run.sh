#!/bin/bash
# Boots the lab, runs COMMAND on its laptop, and takes everything away again. Needs root.
#
#   run.sh PACKAGES NODE [--demo UID GID] COMMAND...
#
# PACKAGES holds the unpacked Debian servers; NODE is the Node.js that runs the stand-ins.
# With --demo the laptop keeps this machine's network, so that a browser outside can reach it.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
if [ $$ -ne 1 ]; then
  # However the caller ends, the lab ends with it.
  exec setpriv --pdeathsig KILL unshare --mount --uts --pid --fork --mount-proc --kill-child bash "$here/run.sh" "$@"
fi

packages=$1 node=$2
shift 2
laptop_uid=0 laptop_gid=0 demo=
if [ "$1" = --demo ]; then
  demo=yes laptop_uid=$2 laptop_gid=$3
  shift 3
fi

LAB=/run/lab
PATH=$PATH:/usr/sbin:/sbin
umask 022
# shellcheck source=test/lab/machine.sh
. "$here/machine.sh"
# shellcheck source=test/lab/network.sh
. "$here/network.sh"
# shellcheck source=test/lab/sites.sh
. "$here/sites.sh"

make_private_machine "$packages" "$node" "$here"
make_laptop "$laptop_uid" "$laptop_gid" "$here/laptop-ssh-config"
make_devcloud_site
make_slurm_site
wait_for_sites

network=(ip netns exec laptop)
if [ -n "$demo" ]; then
  # What the demo leaves in /tmp goes away with the lab.
  export TMPDIR=$LAB/tmp
  mkdir -m 1777 "$TMPDIR"
  reach_gateways_through_sockets "$laptop_uid"
  network=()
fi

hostname laptop
# The first process of a namespace ignores the signals that it does not trap.
trap 'exit 130' INT TERM HUP
"${network[@]}" setpriv --reuid "$laptop_uid" --regid "$laptop_gid" --clear-groups \
  env -u SSH_AUTH_SOCK -u XDG_STATE_HOME -u XDG_CONFIG_HOME -u XDG_DATA_HOME HOME=$LAB/laptop "$@" <&0 &
wait $!
