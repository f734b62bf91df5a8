#!/bin/bash
# terminal.sh COMMAND...: runs an interactive job's command on a terminal. Like the real mom, it ends the job as soon as
# nothing has that terminal open.
exec 3< <(socat -u "PTY,link=/tmp/$SLURM_JOB_ID.tty,wait-slave,pty-interval=0.01" STDOUT 2>/dev/null)
until [ -e "/tmp/$SLURM_JOB_ID.tty" ]; do sleep 0.01; done
# shellcheck disable=SC2094
"$@" <>"/tmp/$SLURM_JOB_ID.tty" >&0 2>&0 3<&- &
job=$!

# Slurm signals every process of a job, and ends them all when this one exits.
trap 'wait $job; exit' TERM
cat <&3 >/dev/null
sleep 0.1
kill -0 $job 2>/dev/null || { wait $job; exit; }
pkill -KILL -s 0
