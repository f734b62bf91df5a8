#!/bin/bash
# Configures Grid Engine and starts its daemons. Run it on that site's login node, as root.
set -Eeuo pipefail
# shellcheck disable=SC1091
. /etc/profile.d/sge.sh
common=$SGE_ROOT/default/common spool=/var/spool/sge
mkdir -p $spool/{qmaster,database}
log() { "$@" </dev/null >>$spool/log 2>&1; }
trap 'tail -n 20 $spool/log $spool/qmaster/messages >&2' ERR
wait_for() {
  local deadline=$((SECONDS + 60))
  until log "$@"; do
    [ $SECONDS -lt $deadline ] || return
    sleep 0.1
  done
}

# with KEY=VALUE…: its input, with these values in the place of its own.
with() {
  local setting edits=()
  for setting; do edits+=(-e "s|^${setting%%=*}[[:space:]].*|${setting%%=*} ${setting#*=}|"); done
  sed "${edits[@]}"
}

# load OPTION: gives qconf its input as a file.
load() {
  cat >$spool/object
  log qconf "$1" $spool/object
}

echo ge-login >"$common/act_qmaster"
cat >"$common/bootstrap" <<CONF
admin_user none
default_domain none
ignore_fqdn true
spooling_method berkeleydb
spooling_lib libspoolb
spooling_params $spool/database
binary_path $SGE_ROOT/bin
qmaster_spool_dir $spool/qmaster
security_mode none
listener_threads 2
worker_threads 2
scheduler_threads 1
CONF
with execd_spool_dir=$spool mailer=/bin/true load_report_time=00:00:02 \
  <"$SGE_ROOT/default-configuration" >$spool/configuration
log spoolinit berkeleydb libspoolb $spool/database init
log spooldefaults.bin configuration $spool/configuration
log spooldefaults.bin complexes "$SGE_ROOT/util/resources/centry"
log spooldefaults.bin usersets "$SGE_ROOT/util/resources/usersets"
log spooldefaults.bin managers root
SGE_ND=1 log setsid -f sge_qmaster
wait_for qconf -sh

log qconf -as ge-login,ge01,ge02
log qconf -ah ge01,ge02
qconf -ssconf | with schedule_interval=0:0:1 flush_submit_sec=1 flush_finish_sec=1 schedd_job_info=true job_load_adjustments=NONE | load -Msconf
{ qconf -sc && printf '%s\n' 'gpu gpu INT <= YES YES 0 0' 'exclusive excl BOOL EXCL YES YES 0 0' \
  'avx512 avx512 BOOL == YES NO 0 0' 'cpu_model model RESTRING == YES NO NONE 0'; } | load -Mc
printf '%s\n' 'name p1' 'oticket 0' 'fshare 0' 'acl NONE' 'xacl NONE' | load -Aprj
for environment in smp mpi; do log qconf -Ap "$SGE_ROOT/util/resources/pe/$environment"; done

# add_node NAME GROUP_IDS RESOURCES
add_node() {
  # A node kills the processes that have a job's group id, and here it sees the other node's too.
  echo "gid_range $2" >"$spool/$1"
  log qconf -Aconf "$spool/$1"
  printf '%s\n' "hostname $1" "complex_values slots=4,exclusive=true,$3" \
    {load_scaling,user_lists,xuser_lists,projects,xprojects,usage_scaling,report_variables}' NONE' | load -Ae
  SGE_ND=1 log nsenter -t "$(cat "/run/lab/hosts/$1/pid")" -m -n -u sh -c "mkdir $spool && setsid -f sge_execd"
}
add_node ge01 65400-65449 cpu_model=skl
add_node ge02 65450-65499 cpu_model=spr,avx512=true,gpu=2

add_queue() {
  qconf -sq | with 'hostlist=ge01 ge02' slots=4 load_thresholds=NONE 'pe_list=smp mpi' "$@" | load -Aq
}
add_queue qname=all.q seq_no=0 h_rt=12:00:00 notify=00:00:20
add_queue qname=gpu.q seq_no=1 h_rt=04:00:00 hostlist=ge02 shell=/bin/bash shell_start_mode=unix_behavior
add_queue qname=interactive.q seq_no=2 h_rt=04:00:00 qtype=INTERACTIVE pe_list=NONE
add_queue qname=stopped.q seq_no=3 initial_state=disabled

is_up() { [ "$(qstat -f -q all.q -qs u | grep -c @)" = 0 ]; }
wait_for is_up
