# shellcheck shell=bash
# Finds VTune, and checks that the node lets it collect.
: "${analysis:?}" "${is_user_mode?}" "${find_vtune:?}"

locate_tool() {
  # shellcheck disable=SC2016
  type -P vtune || "$BASH" --norc -p -c 'eval "$0"; type -P vtune' "$find_vtune"
}

# User-mode sampling needs ptrace. Hardware sampling needs perf's events, or Intel's own driver.
check_tool() {
  local scope paranoia hardware=allowed
  scope=$(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null) paranoia=$(cat /proc/sys/kernel/perf_event_paranoid)
  if ((paranoia > 2)) && ! grep -qs '^sep[0-9]' /proc/modules; then hardware=forbidden; fi
  if [ -n "$is_user_mode" ]; then
    [ "${scope:-0}" = 0 ] || refuse ptrace-forbidden "$scope $analysis $hardware"
  elif [ $hardware = forbidden ]; then
    refuse perf-forbidden "$paranoia"
  fi
}
