# shellcheck shell=sh
# The least of the job's own limits and its queue's, and the time since its node made its files.
PATH=$PATH:${SGE_BINARY_PATH-}
started=$(stat -c %Y "$SGE_JOB_SPOOL_DIR/config") && request=$(qstat -j "$JOB_ID") && {
  echo "$request" | sed -n 's/^hard resource_list: *//p' | tr ',=' '\n '
  qconf -sq "$QUEUE@$(printenv HOSTNAME)"
} | awk -v used=$(($(date +%s) - started)) '
  $1 ~ /^[hs]_rt$/ && $2 ~ /^[0-9:]+$/ {
    seconds = split($2, part, ":") == 3 ? 3600 * part[1] + 60 * part[2] + part[3] : $2 + 0
    if (least == "" || seconds < least) least = seconds
  }
  END { if (least != "") print "left " least "\nused " used }'
