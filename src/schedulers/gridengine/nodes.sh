# shellcheck shell=sh
# The hosts, the kinds of resource, and the settings of hosts with GPUs, of which qhost counts only the free ones.
hosts=$(qhost -xml -q -F) && resources=$(qconf -sc) || exit
printf '%s\n--- part ---\n' "$hosts" "$resources"

echo "$hosts" | awk -F "'" '
  /<host / { host = $2; has_gpus = 0 }
  /<resourcevalue / && tolower($2) ~ /gpu/ && $4 == "hc" { has_gpus = 1 }
  has_gpus && /slots_used.>[1-9]/ { print host; has_gpus = 0 }' | head -n 200 | while read -r host; do
  SGE_SINGLE_LINE=1 qconf -se "$host" | grep -E '^(hostname|complex_values) '
done
