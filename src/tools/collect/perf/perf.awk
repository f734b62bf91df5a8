# Reads `perf script`: mappings, programs that start, and samples as TID PERIOD EVENT: ADDRESS SYMBOL (BINARY).

$2 ~ /^PERF_RECORD_MMAP/ {
  split(substr($0, index($0, "[") + 1), part, /[()@ \]]+/)
  binary = $0
  sub(/^[^]]*\]: [^ ]+ /, "", binary)
  n = ++mappings[binary]
  start[binary, n] = hex(part[1])
  size[binary, n] = hex(part[2])
  offset[binary, n] = hex(part[3])
  next
}

$2 ~ /^PERF_RECORD_/ {
  name = $4
  sub(/:.*/, "", name)
  if ($3 == "exec:" && name ~ launchers) print "launcher\t" name
  next
}

$3 ~ /:$/ {
  # With several events, each would count the same time again.
  if (event == "") event = $3
  if ($3 != event) next
  threads[$1] = 1
  seconds[substr($0, index($0, event) + length(event))] += seconds_of($2, event)
}

END {
  for (place in seconds) {
    if (!match(place, / \((\/|\[|unknown).*\)$/)) continue
    binary = module = substr(place, RSTART + 2, RLENGTH - 3)
    name = substr(place, 1, RSTART - 1)
    split(name, part, " ")
    sub(/^ *[0-9a-f]+ /, "", name)
    sub(/.*\//, "", module)
    by_function[module "\t" name] += seconds[place]

    address = hex(part[1])
    for (n = mappings[binary]; n > 0; n--) {
      within = address - start[binary, n]
      if (within < 0 || within >= size[binary, n]) continue
      printf "address\t%.9f\t%.0f\t%s\n", seconds[place], within + offset[binary, n], binary
      break
    }
  }
  for (key in by_function) printf "sample\t%d\t%.9f\t%s\n", rank, by_function[key], key
  for (tid in threads) count++
  if (count > 0) printf "rank\t%d\t%d\n", rank, count
}
