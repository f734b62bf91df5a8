# shellcheck shell=bash
# A run that builds, checks the node, profiles the command into the new directory $result, and summarises it.
: "${result:?}" "${record:?}" "${after?}"

MINIMUM_FREE_MB=50

# Before the build, which may take long.
check_results_directory() {
  local existing=${result%/*}
  until [ -e "$existing/" ]; do existing=${existing%/*}; done
  [ -w "$existing/" ] || if [ "$existing" = "${result%/*}" ] || [ -O "$existing/" ]; then
    refuse_directory read-only
  else
    refuse_directory absent
  fi
}

make_result() {
  local free
  if ! { mkdir -p "${result%/*}" && mkdir "$result" && publish "$result/result.json" "$record"; }; then
    refuse no-space "$result cannot be written"
  fi
  free=$(df -Pm "$result" | awk 'NR == 2 { print $4 }')
  if [ "${free:-$MINIMUM_FREE_MB}" -lt $MINIMUM_FREE_MB ]; then
    rm -r "$result"
    refuse no-space "only $free MB are free in ${result%/*}"
  fi
}

# The energy of the job's finished steps, where Slurm accounts for it.
step_joules() {
  [ -z "${SLURM_JOB_ID-}" ] || timeout 10 sacct -nP -j "$SLURM_JOB_ID" -o JobIDRaw,ConsumedEnergyRaw 2>/dev/null |
    awk -F'|' '$1 ~ /\.[0-9]+$/ && $2 < 2 ^ 63 { sum += $2 } END { printf "%.0f", sum }'
}

check_results_directory
prepare
make_result

step collecting
joules=$(step_joules) started=$(date +%s.%N)
run_command
status=$?
seconds=$(date +%s.%N | LC_ALL=C awk -v from="$started" '{ print $1 - from }')
! is_interrupted || status=interrupted
joules=$(($(step_joules) + 0 - ${joules:-0}))
publish "$result/status" "$status $seconds $joules"
[ -z "$after" ] || (eval "$after")
cp "$RP_RUN/output" "$result/output.log"

step summarising
summarise
