#!/bin/bash
# boot.sh SITE NAME [DAEMON]: becomes one host of the lab, in namespaces that are already its own.
set -eu
site=/run/lab/sites/$1 host=/run/lab/hosts/$2

hostname "$2"
mount --bind "$site/home" /home
mount --bind "$site/opt" /opt
mount --rbind /run/lab/kit /opt/lab
mount --bind "$site/hosts" /etc/hosts
mount --bind "$site/slurm" /etc/slurm
mount --bind "$site/profile.d" /etc/profile.d
mount --bind "$host/ssh" /etc/ssh
mount -t tmpfs tmpfs /tmp
mount -t tmpfs -o mode=755 tmpfs /var/spool
mkdir /var/spool/slurm
# Distributions give terminals to the group tty, without which an unprivileged sshd cannot use one.
mount -t devpts -o newinstance,gid=5,mode=620,ptmxmode=666 devpts /dev/pts
mount --bind /dev/pts/ptmx /dev/ptmx
# A conda environment works only at the path where it was made, which the mounts above may hide.
mount -t tmpfs -o mode=755 tmpfs /root
for environment in /run/lab/conda/*; do
  prefix=$(readlink "/opt/lab/${environment##*/}") || continue
  mkdir -p "$prefix"
  mount --bind "$environment" "$prefix"
done
cd /

/usr/sbin/sshd -D -e &
if [ $# -eq 3 ]; then
  "$3" -D &
fi
echo $$ >"$host/pid"
# The host outlives its daemons, which tests restart.
wait
exec sleep infinity
