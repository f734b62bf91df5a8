# shellcheck shell=bash
# The steps of a series. Each trial is a collection of its own, from `before` to `after`, in a directory of the series'.
: "${series:?}" "${repeats:?}" "${variable?}" "${values[0]?}"

has_succeeded() {
  local status
  read -r status _ 2>/dev/null <"$1/status" && [ "$status" = 0 ] && [ -e "$1/summary.tsv" ]
}

# Fails when no trial is left. The points take turns, since a node's speed drifts.
begin_trial() {
  local number points=${#values[@]}
  [ -z "$(interruption)" ] || return
  number=$(tail -n 1 "$series/trials" 2>/dev/null)
  while ((++number <= repeats * points)); do
    # Repeating what has failed would only spend node hours.
    ((number <= points)) || has_succeeded "$series/trial-$((number - points))" || continue
    open_trial "$number" "${values[(number - 1) % points]}" $(((number - 1) / points + 1))
    return
  done
  return 1
}

# open_trial NUMBER VALUE REPEAT
open_trial() {
  local title=${variable:+$variable=$2}
  ((repeats == 1)) || title+="${title:+, }run $3 of $repeats"
  printf '\033[1m== %s\033[0m\n' "$title"
  rm -f "$RP_RUN"/{ran,unmarked,line-buffered}
  echo before >"$RP_RUN/phase"
  { [ -z "$variable" ] || printf 'export %s=%q\n' "$variable" "$2"; } >"$RP_RUN/trial.env" &&
    reserve_room && mkdir "$series/trial-$1" && echo "$1" >>"$series/trials" && echo "trial-$1" >"$RP_RUN/trial"
}

end_trial() {
  trap '' TERM
  (finish)
  rm -f "$RP_RUN"/{trial,problem}
}

# The series has a problem only if it has no summary at all.
finish_series() {
  local problem
  trap '' TERM
  [ ! -e "$RP_RUN/trial" ] || end_trial
  [ -s "$series/trials" ] || { finish; return; }
  rm -f "$series/reserve"
  if ! compgen -G "$series/trial-*/summary.tsv" >/dev/null && read -r problem 2>/dev/null <"$series/trial-1/problem"; then
    publish "$RP_RUN/problem" "$problem"
    cp "$RP_RUN/problem" "$series/problem"
  fi
  publish "$series/status" "ended 0 0 $(interruption)"
  [ ! -e "$RP_RUN/problem" ]
}
