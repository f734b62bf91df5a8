# shellcheck shell=sh
# One line for each live run of a tool in $dir: its name, and what its request said that it is.
: "${dir:?}"

refresh "$dir/runs" "$dir"/runs/*
for run in "$dir"/runs/*; do
  if [ ! -e "$run/exit" ] && [ ! -e "$run/stop" ] && is_published "$run/label"; then
    printf '%s %s\n' "${run##*/}" "$(head -n 1 "$run/label")"
  fi
done
