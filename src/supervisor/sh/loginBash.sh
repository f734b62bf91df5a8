# shellcheck shell=sh

# login_bash SCRIPT: runs it after the profile files, where sites put their programs on the PATH. A profile that
# ends in `exec zsh` never gets to the script, so a line on standard input has that shell hand it back to bash.
# The script is in the environment, since other users can read a command line.
# shellcheck disable=SC2016
login_bash() {
  echo "exec bash --norc -c 'eval \"\$RP_SCRIPT\"'" |
    RP_SCRIPT="unset RP_SCRIPT; exec </dev/null; set +eu; $1" bash -l -c 'eval "$RP_SCRIPT"'
}

# job_bash SCRIPT: the same in a job. Some profile files reset the PATH, which would lose a scheduler that the job
# got from `loginSetup`.
# shellcheck disable=SC2016
job_bash() {
  export RP_JOB_PATH="$PATH"
  login_bash '
    while read -r -d : rp_path; do
      [[ :$PATH: == *:"$rp_path":* ]] || PATH=$PATH:$rp_path
    done < <(echo "$RP_JOB_PATH:")
    unset RP_JOB_PATH rp_path
    '"$1"
}
