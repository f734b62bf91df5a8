#!/bin/bash
# Gives the Slurm site accounting, and a second cluster that its login node reaches with -M. Run it there, as root.
#
# The second cluster is the hard case for a step: it counts memory and GPUs, and its tasks are MPI ranks by default.
set -eu
state=/var/spool/second
mkdir -p $state/slurm /etc/slurm/second
log() { "$@" </dev/null >>$state/log 2>&1; }
wait_for() {
  local deadline=$((SECONDS + 60))
  until log "$@"; do
    [ $SECONDS -lt $deadline ] || { tail -n 20 $state/log >&2 && exit 1; }
    sleep 0.2
  done
}

database=(--no-defaults "--datadir=$state/database" --innodb-log-file-size=8M)
log mariadb-install-db "${database[@]}" --skip-test-db
log setsid -f mariadbd "${database[@]}" --user=root --socket=$state/socket --bind-address=127.0.0.1 --skip-grant-tables
wait_for mariadb-admin --no-defaults --socket=$state/socket ping

(umask 077 && cat >/etc/slurm/slurmdbd.conf) <<CONF
DbdHost=hpc-login
PidFile=$state/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
CONF
printf '%s\n' AccountingStorageType=accounting_storage/slurmdbd AccountingStorageHost=hpc-login GresTypes=gpu \
  >>/etc/slurm/slurm.conf
log setsid -f slurmdbd -D
wait_for sacctmgr -n list clusters

cp /etc/slurm/cgroup.conf /etc/slurm/second/
echo 'Name=gpu File=/dev/zero,/dev/full' >/etc/slurm/second/gres.conf
grep -vE '^(ClusterName|StateSave|SlurmctldPid|NodeName|PartitionName|JobSubmit|MpiDefault|SelectTypePar)' \
  /etc/slurm/slurm.conf | cat - /dev/fd/3 3<<CONF >/etc/slurm/second/slurm.conf
ClusterName=second
SlurmctldPort=6827
StateSaveLocation=$state/slurm
SlurmctldPidFile=$state/slurmctld.pid
MpiDefault=pmi2
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=100
NodeName=gn[01-02] NodeAddr=203.0.113.[21-22] CPUs=4 RealMemory=1000 Gres=gpu:2
PartitionName=gpu Nodes=ALL Default=YES DefaultTime=01:00:00
CONF

# A controller turns accounting on only when it starts.
controller=$(cat /var/spool/slurm/slurmctld.pid)
kill "$controller"
wait_for test ! -e "/proc/$controller/exe"
# From 24.11 on, the file holds an id that only the database may choose.
rm -f /var/spool/slurm/clustername
log setsid -f slurmctld -D
SLURM_CONF=/etc/slurm/second/slurm.conf log setsid -f slurmctld -D
for node in gn01 gn02; do
  log nsenter -t "$(cat /run/lab/hosts/$node/pid)" -m -n -u bash -c 'mount --bind /etc/slurm/second /etc/slurm; setsid -f slurmd -D'
done
is_idle() { [ "$(sinfo -M "$1" -h -N -t idle -o '%N %t' | grep 'idle$' | sort -u | wc -l)" = 2 ]; }
wait_for is_idle hpc
wait_for is_idle second
