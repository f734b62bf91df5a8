# shellcheck shell=sh
# Waits a few seconds for the run in $dir to print more than $offset bytes, to leave more than $known_notes notes,
# or to end. Then prints its exit status, its step, its problem, its notes, and its new output in base64.
: "${dir:?}" "${offset:?}" "${known_notes:?}"

MOST_BYTES=262144

notes() {
  cat "$dir"/notes/* 2>/dev/null
}

for _ in $(seq 25); do
  refresh "$dir"
  ended=''
  [ ! -e "$dir/exit" ] || ended="ended $(head -n 1 "$dir/exit")"
  if [ -n "$ended" ] || [ "$(wc -c 2>/dev/null <"$dir/output" || echo 0)" -gt "$offset" ]; then break; fi
  if [ -d "$dir/notes" ] && [ "$(notes | wc -l)" -gt "$known_notes" ]; then break; fi
  sleep 0.2
  printf ' ' || exit
done
printf '\n%s\n%s\n' "$ended" "$(cat "$dir/step" 2>/dev/null)"
sed '$d' "$dir/problem" 2>/dev/null | tr '\n' ' '
echo
notes | tr '\n' '|'
echo
tail -c +$((offset + 1)) "$dir/output" 2>/dev/null | head -c $MOST_BYTES | base64
