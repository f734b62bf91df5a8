# shellcheck shell=sh
# The user's jobs, and then what their list leaves out: the time limits of their queues, and why the newest wait.
set -f
user=$(id -un)
listing=$(TZ=UTC qstat -xml -r -s a -u "$user") || exit
printf '%s\n--- part ---\n%s %s\n--- part ---\n' "$listing" "$(date +%s)" "$user"

instances=$(echo "$listing" | sed -n 's|^ *<queue_name>\(.*@.*\)</queue_name>|\1|p' | sort -u | head -n 50 | paste -sd, -)
[ -z "$instances" ] || qconf -sq "$instances" 2>/dev/null | grep -E '^(qname|hostname|[hs]_rt) '
echo '--- part ---'

waiting=$(echo "$listing" | awk -F '[<>]' '
  $2 ~ /^job_list / { is_waiting = /"pending"/ }
  is_waiting && $2 == "JB_job_number" { print $3 }' | sort -nu | tail -n 20 | paste -sd, -)
# A large cluster has a line for each node. Those about queues that are of no use to any job, or not asked for, say nothing.
[ -z "$waiting" ] || qstat -j "$waiting" 2>/dev/null | awk '
  /^job_number:/ { print; count = 0; next }
  /^[^ ]/ { is_reason = sub(/^(error reason +[0-9]+|scheduling info):/, "") }
  is_reason && !/queue instance .* dropped|hard queue list|is turned off|is in (error|hold) state/ && count++ < 3'
