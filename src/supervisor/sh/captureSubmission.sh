# shellcheck shell=bash
# Stands in for sbatch or qsub in the user's line. It submits nothing, and keeps all that the real one would have got.
RP_DIRECTORY=${0%/*}
unset RP_CAPTURE
(
  umask 077
  echo >>"$RP_DIRECTORY/calls"
  cat >|"$RP_DIRECTORY/input"
  [ $# = 0 ] || printf '%s\0' "$@" >|"$RP_DIRECTORY/arguments"
)
{
  printf 'cd %q || exit\nunset OLDPWD\n' "$PWD"
  umask -p
  for RP_LIMIT in c d f l m n s t u v; do echo "ulimit -S -$RP_LIMIT $(ulimit -S -$RP_LIMIT)"; done
  export -p
  declare -fx
} >|"$RP_DIRECTORY/context"
