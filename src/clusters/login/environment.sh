# shellcheck shell=sh
# Prints three environments, between lines with $mark: this session's, a login shell's, and that one after
# $login_setup. Then it runs $query in the last.
: "${mark:?}" "${login_setup:?}" "${query:?}" "${scheduler_variables:?}"

# Many people export SBATCH_ACCOUNT in a file that only their own shell reads, and only in a terminal. That shell
# may do anything, so it gets no terminal and little time, and nothing else is taken from it.
terminal_variables() {
  setsid timeout -s KILL 10 "${SHELL:-bash}" -l -i -c 'echo; env' </dev/null 2>/dev/null |
    timeout 10 grep -a --line-buffered -E "$scheduler_variables"
}

printf '\n%s\n' "$mark"
env -0
printf '\n%s\n' "$mark"
terminal_variables | login_bash "
  printf '\n%s\n' $mark
  while IFS= read -r rp_line <&5; do export \"\$rp_line\"; done
  exec 5<&-
  env -0
  printf '\n%s\n' $mark
  {
    $login_setup
  } >&2
  env -0
  printf '\n%s\n' $mark
  $query" 5<&0
