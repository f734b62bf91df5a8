# Folds `perf script`'s call stacks into SECONDS ROOT;…;LEAF. They are weighted by their samples, not by the
# gaps between them, which would charge a sleep to whatever ran before it.

function flush() {
  if (stack != "") seconds[stack] += weight
  stack = ""
}

/^\t/ {
  sub(/^[\t ]*[0-9a-f]+ /, "")
  gsub(/;/, ",")
  stack = stack == "" ? $0 : $0 ";" stack
  next
}
NF {
  flush()
  weight = seconds_of($1, $2)
}

END {
  flush()
  for (stack in seconds) printf "%.9f\t%s\n", seconds[stack], stack
}
