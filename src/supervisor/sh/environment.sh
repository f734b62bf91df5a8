# shellcheck shell=bash
# A run that saves the job's environment, as it is after the set-up lines, and publishes where.
file=$RP_RUN/environment
(
  # These describe a terminal, a connection or this run. RP_ALLOCATION stays, so that a collection
  # that is started by hand keeps the job alive too.
  unset TERM SSH_TTY SSH_CLIENT SSH_CONNECTION SSH_AUTH_SOCK PWD OLDPWD SHLVL ENVIRONMENT RP_RUN
  export -p
  declare -fx
) >"$file" && publish "$RP_RUN/ready" "$file" || exit
while sleep 3600; do :; done
