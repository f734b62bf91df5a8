# Makes one rank's tables, with at most `budget` samples, from an extractor's rows. docs/result-format.md describes both.

function intern(kind, fields) {
  if (!((kind, fields) in id)) row[kind, id[kind, fields] = ++count[kind]] = fields
  return id[kind, fields]
}

function frame_of(module, symbol, file, number, is_inlined) {
  return intern("frame", module OFS intern("symbol", symbol) OFS (file == "" ? 0 : intern("file", file)) OFS number OFS is_inlined)
}

function child_of(node, frame,    child) {
  child = intern("stack", frame OFS node)
  frame_at[child] = frame
  parent[child] = node
  return child
}

# The outermost function is the binary's symbol, which the tool knows as well as the debug information does, or better.
function descend(node, address,    module, n, symbol) {
  if ((node, address) in descent) return descent[node, address]
  module = module_id[module_at[address]]
  symbol = is_rebuilt[module] ? "[unknown]" : symbol_at[address]
  n = depth[address]
  if (n && symbol == "[unknown]" && inline_symbol[address, n] != "??") symbol = inline_symbol[address, n]
  descent[node, address] = child_of(node, frame_of(module, symbol, inline_file[address, n], inline_number[address, n] + 0, 0))
  while (--n > 0) {
    descent[node, address] = child_of(descent[node, address],
      frame_of(module, inline_symbol[address, n], inline_file[address, n], inline_number[address, n], 1))
  }
  return descent[node, address]
}

# The unwinder has read the wrong binary from a rebuilt one on, so the callers of that are not known.
function stack_of(chain,    address, last, n, node) {
  n = split(chain, address, " ")
  if (n == 0) return child_of(0, frame_of(0, "[unknown]", "", 0, 0))
  for (last = 1; last < n && !is_rebuilt[module_id[module_at[address[last]]]];) last++
  for (node = 0; last > 0; last--) node = descend(node, address[last])
  return node
}

function add_to_buckets(series, from, to, value,    bucket, last, part) {
  bucket = int(from / width)
  last = int(to / width)
  if (!(series in first_bucket) || bucket < first_bucket[series]) first_bucket[series] = bucket
  if (last > last_bucket[series]) last_bucket[series] = last
  for (; bucket < last; bucket++) {
    part = value * ((bucket + 1) * width - from) / (to - from)
    in_bucket[series, bucket] += part
    value -= part
    from = (bucket + 1) * width
  }
  in_bucket[series, last] += value
}

# Prints TOTAL, and FIRST COUNT VALUE for each span of buckets. A span is widened until it holds `least`.
function spans_of(series, least,    bucket, first, sum, given, value, text) {
  first = -1
  for (bucket = first_bucket[series]; bucket <= last_bucket[series]; bucket++) {
    if (!((series, bucket) in in_bucket)) continue
    if (first < 0) first = bucket
    sum += in_bucket[series, bucket]
    if (sum - given < least && bucket < last_bucket[series]) continue
    given += value = int(sum - given + 0.5)
    text = sprintf("%s %d %d %.0f", text, first, bucket - first + 1, value)
    first = -1
  }
  return sprintf("%.0f\t%s", given, substr(text, 2))
}

# Prints a row, after those that it refers to, and returns its number. So what was folded away is left out.
function printed(kind, old,    field) {
  if (!old) return 0
  if ((kind, old) in number_of) return number_of[kind, old]
  split(row[kind, old], field, OFS)
  if (kind == "stack") row[kind, old] = printed("frame", field[1]) OFS printed("stack", field[2])
  if (kind == "frame")
    row[kind, old] = printed("module", field[1]) OFS printed("symbol", field[2]) OFS printed("file", field[3]) OFS field[4] OFS field[5]
  print kind, row[kind, old]
  return number_of[kind, old] = ++printed_count[kind]
}

# Threads with next to no time share the number 0.
function print_threads(    n, field, rest, others) {
  for (n = 1; n <= threads; n++) {
    split(thread_row[n], field, OFS)
    if (threads <= budget / 4 || field[3] > 0 && field[3] >= 4 * cpu_time / budget) {
      print thread_row[n]
      thread_id[field[2]] = ++listed
    } else {
      others = 1
      rest[3] += field[3]; rest[4] += field[4]; rest[5] += field[5]
    }
  }
  if (others) printf "thread\t0\t%.0f\t%.0f\t%.0f\n", rest[3], rest[4], rest[5]
}

$1 ~ /^[0-9]/ {
  costs_file = FILENAME
  metric = intern("metric", $5)
  kind_of[metric] = $5 ~ /^event / ? metric : "time"
  total[kind_of[metric]] += $6
  cost[$3, node_of[$4] + 0, metric] += $6
  next
}
$1 == "module" { is_rebuilt[module_id[$2] = intern("module", $3 OFS $4 OFS $5 OFS $6)] = $4 == "rebuilt"; next }
$1 == "line" {
  n = ++depth[$2]
  inline_symbol[$2, n] = $3; inline_file[$2, n] = $4; inline_number[$2, n] = $5
  next
}
$1 == "address" { module_at[++addresses] = $2; symbol_at[addresses] = $3; next }
$1 == "chain" { node_of[++chains] = stack_of($2); next }
$1 == "thread" { thread_row[++threads] = $0; cpu_time += $3; next }
$1 == "recorded" { recorded = $2; samples = $3; sampled_threads = $4; next }
$1 == "node" { host = $2; cpus = $3; size = $4; next }
$1 ~ /^(stacks|began|ended|memory)$/ { fact[$1] = $2; next }
# A tool that gives only totals does not know when its samples were taken.
$1 == "untimed" { is_untimed = 1; next }
!seen[$0]++

END {
  wall = fact["began"] && fact["ended"] ? (fact["ended"] - fact["began"]) * 1e6 : recorded
  for (width = 10000; recorded >= 256 * width;) width *= 2
  printf "run\t%d\t%d\t%s\t%s\t%s\t%.0f\t%.0f\t%d\t%d\t%s\t%s\n",
    rank, size, host, cpus, fact["began"], wall, is_untimed ? 0 : width, samples, sampled_threads, fact["memory"], fact["stacks"]
  print_threads()
  for (least = 0; fold(least) > budget;) least = least ? least * 1.5 : 0.1 / budget

  while (costs_file != "" && (getline <costs_file) > 0) add_to_buckets(series_of[$3, node_of[$4] + 0, id["metric", $5]], $1, $2, $6)
  for (series in first_bucket) {
    split(series, part, SUBSEP)
    text = part[1] OFS printed("stack", part[2]) OFS printed("metric", part[3])
    spans = spans_of(series, total[kind_of[part[3]]] / budget)
    print "sample", text, is_untimed ? substr(spans, 1, index(spans, OFS)) : spans
  }
}
