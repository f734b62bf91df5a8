# shellcheck shell=sh
# Waits a few seconds for the run in $dir to print more than $offset bytes, to leave more than $known_notes notes,
# or to end. Then prints its exit status, its step, its problem, its notes, how much output it skips, and the
# rest of that in base64.
: "${dir:?}" "${offset:?}" "${known_notes:?}" "${most_bytes:?}"

MOST_BEHIND_BYTES=2097152
BYTES_AFTER_SKIP=16384

notes() {
  cat "$dir"/notes/* 2>/dev/null
}

# A tenth of a second. Once the program has run, the user waits for the result, so the run's end cuts it short.
rest() {
  if [ -e "$dir/ran" ]; then
    for _ in 1 2 3 4 5; do
      sleep 0.02
      refresh "$dir"
      [ ! -e "$dir/exit" ] || break
    done
  else
    sleep 0.1
  fi
}

tenths=50
while [ $((tenths -= 1)) -ge 0 ]; do
  refresh "$dir"
  ended=''
  [ ! -e "$dir/exit" ] || ended="ended $(head -n 1 "$dir/exit")"
  size=$(wc -c 2>/dev/null <"$dir/output" || echo 0)
  if [ -n "$ended" ] || [ "$size" -gt "$offset" ]; then break; fi
  if [ -d "$dir/notes" ] && [ "$(notes | wc -l)" -gt "$known_notes" ]; then break; fi
  rest
  printf ' ' || exit
done
# The run rewrites `step` in place, so a second read could add the end of the next word as another line.
printf '\n%s\n%s\n' "$ended" "$(head -n 1 "$dir/step" 2>/dev/null)"
sed '$d' "$dir/problem" 2>/dev/null | tr '\n' ' '
echo
notes | tr '\n' '|'
echo
skipped=$((size - offset > MOST_BEHIND_BYTES ? size - offset - BYTES_AFTER_SKIP : 0))
echo $skipped
tail -c +$((offset + skipped + 1)) "$dir/output" 2>/dev/null | head -c "$most_bytes" | base64
