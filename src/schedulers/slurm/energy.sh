# shellcheck shell=sh
# Prints the joules of the job's finished steps, where Slurm accounts for them.
[ -z "${SLURM_JOB_ID-}" ] || timeout 10 sacct -nP -j "$SLURM_JOB_ID" -o JobIDRaw,ConsumedEnergyRaw 2>/dev/null |
  awk -F'|' '$1 ~ /\.[0-9]+$/ && $2 < 2 ^ 63 { sum += $2 } END { printf "%.0f", sum }'
