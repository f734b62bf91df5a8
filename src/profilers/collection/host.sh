# shellcheck shell=bash
# Runs the user's lines in a shell of their own. Our steps are another program, so the lines can set any variable or
# option, and can exit. `phase` says how far they got.
: "${RP_DIRECTORY:?}" "${RP_SETUP?}" "${RP_PREPARE?}" "${RP_BUILD?}" "${RP_BEFORE?}" "${RP_AFTER?}" "${RP_SERIES?}"

rp_step() {
  "$BASH" -p "$RP_RUN/steps.sh" "$@"
}

rp_phase() {
  [ ! -e "$RP_RUN/interrupt" ] || exit
  echo "$1" >|"$RP_RUN/phase"
}

# No line of the user's stands before && or ||, which would turn its own `set -e` off.
# shellcheck disable=SC2181,SC1091
rp_trial() {
  rp_phase before
  . "$RP_RUN/mark.env"
  eval "$RP_BEFORE"
  [ $? = 0 ] || exit

  rp_phase check
  if rp_step start; then
    # When the job is signalled, this shell stays to say how the command has ended.
    trap : HUP USR1 USR2 ALRM TERM
    { (. "$RP_RUN/launch") 2>&9 9>&- && RP_STATUS=0 || RP_STATUS=$?; } 9>&2 2>/dev/null
    rp_step end "$RP_STATUS" || :
  fi
  (eval "$RP_AFTER")
}

# Each trial starts from the same shell, and one that fails does not end it.
# shellcheck disable=SC1091
rp_series() {
  RP_OPTIONS=$-
  set +e
  trap : HUP USR1 USR2 ALRM TERM
  while rp_step begin_trial; do
    (
      echo $BASHPID >|"$RP_RUN/shell"
      . "$RP_RUN/trial.env"
      [[ $RP_OPTIONS != *e* ]] || set -e
      rp_trial
    )
    rp_step end_trial
  done
}

# shellcheck disable=SC2181
rp_user_shell() {
  echo $BASHPID >|"$RP_RUN/shell"
  rp_phase setup
  eval "$RP_SETUP"
  rp_phase directory
  cd -- "$RP_DIRECTORY" || exit
  if [ ! -e "$RP_RUN/job-script" ]; then
    # Otherwise `bash -c` reads ~/.bashrc again, which could undo the set-up lines.
    unset SSH_CLIENT
    eval "$RP_PREPARE"
  fi

  if [ -n "$RP_BUILD" ]; then
    rp_phase build
    rp_step step building
    (eval "$RP_BUILD")
    [ $? = 0 ] || exit
  fi

  if [ -n "$RP_SERIES" ]; then rp_series; else rp_trial; fi
}

trap : HUP USR1 USR2 ALRM TERM
if rp_step begin; then
  # `begin` has made this a link to the result's log.
  exec >>"$RP_RUN/output" 2>&1
  "$BASH" -p "$RP_RUN/steps.sh" watch &
  (rp_user_shell)
  # A job that is ending can be signalled again. The last step inherits this, as a trap of its own could come too late.
  trap '' HUP USR1 USR2 ALRM TERM
  # Where not even an empty file can be made, the watcher is ended without its last look.
  if touch "$RP_RUN/over"; then kill -s WINCH $!; else kill -s KILL $!; fi 2>/dev/null
  wait
fi
if [ -n "$RP_SERIES" ]; then rp_step finish_series; else rp_step finish; fi
