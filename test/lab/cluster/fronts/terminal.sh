#!/bin/bash
# terminal.sh COMMAND...: runs an interactive job's command on a terminal, whose output goes to a file for qsub. Like
# the real mom, it ends the job as soon as nothing has that terminal open, and reports no status.
terminal=/tmp/$SLURM_JOB_ID.tty
exec 3< <(socat -u "PTY,link=$terminal,wait-slave,pty-interval=0.01" STDOUT 2>/dev/null)
until [ -e "$terminal" ]; do sleep 0.01; done
# The pause lets socat see that the terminal is open, however quick the command is.
(sleep 0.2 && exec setsid "$@") <>"$terminal" >&0 2>&0 3<&- &
job=$!

# Slurm signals every process of a job, and ends them all when this one exits.
trap 'wait $job; exit' TERM
cat <&3 >"/run/lab/terminals/$UID.$SLURM_JOB_ID"
kill -KILL -- -$job 2>/dev/null
exit 0
