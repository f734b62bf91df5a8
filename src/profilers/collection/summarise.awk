# Adds up the rows of a tool that has no call stacks, in tab-separated fields:
#   sample RANK SECONDS MODULE FUNCTION
#   line SECONDS FILE NUMBER IS_TEXT_CURRENT
#   text FILE NUMBER TEXT, where the tool has its own copy of the source
#   rank RANK THREADS
# Other rows are passed on. docs/result-format.md describes what comes out.

# CPU time in the C library's polling calls is a runtime that spins on them.
function is_waiting(module, name) {
  return module ~ /^lib(mpi|mca_|open-pal|uc[mpst]|fabric|psm|pmi|gomp|iomp|omp[.-])/ ||
    name ~ /^(P?MPI[A-Z]*_|__kmp|GOMP_barrier|gomp_.*(barrier|wait))/ ||
    module ~ /^lib(c|pthread)[.-]/ && name ~ /poll|sched_yield|asynccancel/
}

$1 == "text" { keep_text($2, $3, $4); next }
$1 == "sample" {
  key = $4 OFS $5
  total[key] += $3
  in_rank[key, $2] += $3
  rank_total[$2] += $3
  if (is_waiting($4, $5)) rank_waiting[$2] += $3
  next
}
$1 == "line" {
  line_total[$3 OFS $4] += $2
  line_sum += $2
  if (!$5) is_outdated[$3] = 1
  next
}
$1 == "rank" { rank_total[$2] += 0; threads[$2] += $3; next }
!seen[$0]++

END {
  OFMT = "%.9f"
  for (rank in rank_total) {
    ranks++
    print "rank", rank, rank_total[rank], rank_waiting[rank] + 0, threads[rank] + 0
  }
  for (pair in in_rank) {
    split(pair, part, SUBSEP)
    key = part[1]
    if (!present[key]++ || in_rank[pair] < least[key]) least[key] = in_rank[pair]
    if (in_rank[pair] > most[key]) {
      most[key] = in_rank[pair]
      slowest[key] = part[2]
    }
  }
  for (key in total) {
    split(key, part, OFS)
    print "function", total[key], present[key] < ranks ? 0 : least[key], most[key] + 0, slowest[key] + 0, is_waiting(part[1], part[2]), key
  }

  # This keeps at most 2000 lines.
  for (key in line_total) {
    if (line_total[key] < line_sum / 2000) continue
    split(key, part, OFS)
    file = part[1]
    number = part[2]
    if (!(file in is_read) && !(file in is_outdated) && !stall_sum && file ~ /^\//) read_source(file)
    print "line", line_total[key], key, stalls[key] + 0, text_fields(file, number)
  }
}
