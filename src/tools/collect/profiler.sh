# shellcheck shell=bash
# `{profiler} PROGRAM…`: profiles one rank into a directory of its own, or just runs a rank that was not chosen.
: "${result:?}" "${ranks?}" "${tool_line:?}" "${stop_line:?}" "${watch_line?}"

rank=${PMIX_RANK:-${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-${PALS_RANKID:-${MV2_COMM_WORLD_RANK:-${SLURM_PROCID:-0}}}}}}
[[ -z $ranks || " $ranks " == *" $rank "* ]] || exec "$@"

# A script may use the mark more than once.
output=$result/rank-$rank
until mkdir "$output" 2>/dev/null; do
  [ -d "$output" ] || exit 1
  output=$result/rank-$rank.$((++use))
done

# The tool's processes and the program's, wherever they have gone in the process tree.
rank_processes() {
  grep -lzxsF "RP_OUTPUT=$output" /proc/[0-9]*/environ | cut -d/ -f3
}

# Twice removed, since a profiler takes the end of any child of its own for the end of the program.
(
  # A launcher may wait for this before it reaps the tool, whose process id lives on until then.
  while [ -e /proc/$$/exe ]; do
    [ ! -e "$RP_RUN/interrupt" ] || { eval "$stop_line"; exit; }
    eval "$watch_line"
    sleep 0.5
  done &
) </dev/null >/dev/null 2>&1
export RP_OUTPUT=$output
eval "exec $tool_line \"\$@\""
