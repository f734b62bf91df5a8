# shellcheck shell=bash
# A run that names the programs that were started from a terminal on this node. RP_TERMINAL is that terminal's shell.
names=$(for pid in $(processes_with "RP_ALLOCATION=$RP_ALLOCATION"); do
  shell=$(tr '\0' '\n' <"/proc/$pid/environ" | sed -n 's/^RP_TERMINAL=//p')
  [ -z "$shell" ] || [ "$shell" = "$pid" ] || cat "/proc/$pid/comm"
done 2>/dev/null | sort -u)
publish "$RP_RUN/programs" "$names"
