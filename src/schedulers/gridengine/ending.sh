# shellcheck shell=sh
# Prints the accounting records of job $job.
: "${job:?}"

# The server writes them every 15 seconds. qacct would read the whole file, which can hold years of jobs.
common=${SGE_ROOT:-/var/lib/gridengine}/${SGE_CELL:-default}/common
for pause in 0 1 2 2 2 2 2 2 2 2; do
  sleep $pause
  tail -q -n 20000 "$common/accounting" "$common/accounting.jsonl" 2>/dev/null |
    qacct -f /dev/stdin -o "$(id -un)" -j "$job" 2>/dev/null | grep -E '^(jobnumber|taskid|failed|exit_status|ru_wallclock|category) ' && break
done
