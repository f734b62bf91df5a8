# shellcheck shell=bash
# Says which shell would have run the user's script by hand. Our copy of it is for bash, and so has a -S of its own.

# rp_choose_shell SHELL_LIST KIND: the list is that of the user's -S, and the kind is "#!" or "plain" for a script,
# "command" for a line under -b y, and "program" for one under -shell n.
rp_choose_shell() {
  local PATH=$PATH:${SGE_BINARY_PATH-} entry entries shell='' mode
  unset RP_INTERPRETER
  IFS=, read -r -a entries <<<"$1"
  for entry in "${entries[@]}"; do
    case ${entry%%:*} in
      "$HOSTNAME" | "${HOSTNAME%%.*}") shell=${entry#*:} ;;
      NONE) shell=${shell:-${entry#*:}} ;;
    esac
  done
  [ -n "$shell" ] || shell=$(qconf -sq "$QUEUE@$HOSTNAME" | awk '$1 == "shell" { print $2 }')
  export SHELL=${shell:-${SGE_O_SHELL:-/bin/sh}}
  mode=$(sed -n 's/^shell_start_mode=//p' "$SGE_JOB_SPOOL_DIR/config")

  if [[ -z $shell || $2 == program || $mode == unix_behavior && $2 != command ]]; then
    [ "$2" = '#!' ] || export RP_INTERPRETER=/bin/sh
  elif qconf -sconf | grep '^login_shells ' | tr ', ' '\n' | grep -qxF "${shell##*/}"; then
    # shellcheck disable=SC2016
    printf -v RP_INTERPRETER '%q ' "$BASH" -p -c 'exec -a "-${0##*/}" "$0" "$@"' "$shell"
  else
    printf -v RP_INTERPRETER %q "$shell"
  fi
  export RP_INTERPRETER
} 2>/dev/null
