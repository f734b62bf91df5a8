# Bounds a rank's tables without dropping time. A light stack gives up its innermost frames, and then its thread.

function weight_of(key, metric) {
  return cost[key] / total[kind_of[metric]]
}

function is_inline_frame(node) {
  return row["frame", frame_at[node]] ~ /1$/
}

# The node's function at no line, under the same caller.
function lineless(node,    field) {
  split(row["frame", frame_at[node]], field, OFS)
  return child_of(parent[node], intern("frame", field[1] OFS field[2] OFS field[3] OFS 0 OFS field[5]))
}

function weigh_stacks(    key, part, node) {
  for (key in cost) {
    split(key, part, SUBSEP)
    below[part[2]] += weight_of(key, part[3])
  }
  for (node = count["stack"]; node > 0; node--) {
    below[parent[node]] += below[node]
    in_function[function_at[node] = lineless(node)] += below[node]
  }
}

# While only inlined frames are given up, the time stays with its symbol.
function folded(node, least,    top, has_call) {
  if (!node || below[node] >= least) return node
  for (top = node; parent[top] && below[parent[top]] < least; top = parent[top]) has_call += !is_inline_frame(top)
  if (in_function[function_at[top]] < least) return child_of(parent[top], frame_of(0, "[folded]", "", 0, !has_call && is_inline_frame(top)))
  return has_call ? child_of(function_at[top], frame_of(0, "[folded]", "", 0, 0)) : function_at[top]
}

# A series is what becomes one `sample` row: a thread, a stack and a metric.
# Gives each cost its series, and returns how many there are. `least` is a share of the metric's total.
function fold(least,    key, part, series, target, weight, is_used, used) {
  if (least && !is_weighed++) weigh_stacks()
  for (key in cost) {
    split(key, part, SUBSEP)
    if (!(part[2] in target)) target[part[2]] = least ? folded(part[2] + 0, least) : part[2]
    series_of[key] = series = (thread_id[part[1]] + 0) SUBSEP target[part[2]] SUBSEP part[3]
    weight[series] += weight_of(key, part[3])
  }
  for (key in cost) {
    if (weight[series_of[key]] < least) series_of[key] = 0 substr(series_of[key], index(series_of[key], SUBSEP))
    if (!is_used[series_of[key]]++) used++
  }
  return used
}
