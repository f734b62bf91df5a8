# Adds up the rows that a tool's `read_samples` prints, with tabs between their fields. Times are in nanoseconds.
#   kernel RANK TIME LAUNCHES NAME [GRID BLOCK COMPUTE MEMORY OCCUPANCY REGISTERS]
#   range|call|api TIME COUNT NAME
#   copy TIME COUNT NAME BYTES
#   stall SAMPLES FILE NUMBER
#   text FILE NUMBER TEXT, from the tool's own copy of a source file
#   trace, lane and span, as in the summary, but with a span's name in the place of its label's number
# Any other row is passed on once. docs/result-format.md describes what comes out.

BEGIN {
  MOST_LABELS = 50000
  MOST_LINES = 2000
}

$1 == "kernel" {
  rank_seconds[$2] += $3 / 1e9
  gpu_seconds += $3 / 1e9
  nanoseconds[$5] += $3
  launches[$5] += $4
  if ($3 >= longest[$5]) {
    longest[$5] = $3
    shape[$5] = $6 OFS $7
    registers[$5] = $11
  }
  # Percentages are weighted by time.
  for (n = 8; n <= 10; n++) if ($n != "") weighted[$5, n] += $n * $3
  next
}
$1 == "range" || $1 == "call" || $1 == "api" || $1 == "copy" {
  total_time[$1 OFS $4] += $2
  total_count[$1 OFS $4] += $3
  if ($1 == "copy") copied_bytes[$1 OFS $4] += $5
  next
}
# Two ranks may have equal rows of these kinds, and both are needed.
$1 == "trace" || $1 == "lane" { print; next }
$1 == "span" {
  # A program may give each range a name of its own.
  if (!($7 in label_number) && label_count >= MOST_LABELS) $7 = "[other]"
  if (!($7 in label_number)) {
    label_number[$7] = ++label_count
    print "label", $7
  }
  $7 = label_number[$7]
  print
  next
}
$1 == "stall" {
  stalls[$3 OFS $4] += $2
  stall_sum += $2
  next
}
$1 == "text" { keep_text($2, $3, $4); next }
!seen[$0]++

function percentage(name, column) {
  return (name, column) in weighted && nanoseconds[name] ? sprintf("%.2f", weighted[name, column] / nanoseconds[name]) : ""
}

END {
  OFMT = "%.9f"
  for (name in nanoseconds) {
    printf "kernel\t%s\t%.0f\t%d\t%s\t", name, nanoseconds[name], launches[name], shape[name]
    print percentage(name, 8), percentage(name, 9), percentage(name, 10), registers[name]
  }
  for (key in total_time) {
    printf "%s\t%.0f\t%.0f", key, total_time[key], total_count[key]
    print (key in copied_bytes) ? sprintf("\t%.0f", copied_bytes[key]) : ""
  }
  for (rank in rank_seconds) print "rank", rank, rank_seconds[rank], 0, 0

  # A line's seconds are the kernels' time, shared out by its stall samples.
  for (key in stalls) {
    if (stalls[key] < stall_sum / MOST_LINES) continue
    split(key, part, OFS)
    print "line", gpu_seconds * stalls[key] / stall_sum, key, stalls[key], text_fields(part[1], part[2])
  }
}
