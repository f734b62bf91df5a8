# Reads `perf evlist -v` and then `perf script`, for each of a rank's recordings. With threads.awk, it prints a row
# FROM TO THREAD CHAIN METRIC VALUE for each cost, in microseconds. What those refer to goes into $scratch.

function module_of(path) {
  if (!(path in module_id)) module_path[module_id[path] = ++modules] = path
  return module_id[path]
}

function address_of(module, offset, symbol,    key) {
  key = sprintf("%d\t%.0f\t%s", module, offset, symbol)
  if (!(key in address_id)) {
    address_id[key] = ++addresses
    offsets_in[module, ++addresses_in[module]] = sprintf("%d %.0f", addresses, offset)
    print "address\t" module "\t" symbol >chains_file
    note_blas_routine(addresses, symbol)
  }
  return address_id[key]
}

# Reads ADDRESS SYMBOL (BINARY) into `place`.
function read_place(text) {
  sub(/^[\t ]+/, "", text)
  if (!match(text, / \((\/|\[|unknown).*\)$/)) return 0
  place["module"] = module_of(substr(text, RSTART + 2, RLENGTH - 3))
  place["address"] = hex(substr(text, 1, index(text, " ") - 1))
  place["symbol"] = substr(text, index(text, " ") + 1, RSTART - index(text, " ") - 1)
  return 1
}

# In a call chain, perf gives offsets in files. A frame pointer leads to the instruction after the call.
function address_in_chain(text, is_return) {
  if (!read_place(text) || chain != "" && module_path[place["module"]] ~ /^(\[?unknown|\[stack|\[heap)/) return ""
  return " " address_of(place["module"], place["address"] - is_return, place["symbol"])
}

# Without a chain, the address is the process's own, which may have its mappings from its parent.
function lone_address(pid, text,    module, n, within, generations) {
  if (!read_place(text)) return ""
  module = place["module"]
  for (; pid != "" && generations++ < 100; pid = parent[pid]) {
    for (n = mappings[pid, module]; n > 0; n--) {
      within = place["address"] - start[pid, module, n]
      if (within >= 0 && within < size[pid, module, n])
        return " " address_of(module, within + offset[pid, module, n], place["symbol"])
    }
  }
  return " " address_of(module, -1, place["symbol"])
}

# perf attaches to the bash that is about to become the program, and often samples it once. A bash that is sampled
# more than a few times is not that one.
function end_sample() {
  is_in_chain = 0
  if ((thread in wrapper_samples) && wrapper_samples[thread]-- > 0) return
  if (stacks == "dwarf") chain = note_blas_sample(chain)
  if (!(chain in chain_id)) chain_text[chain_id[chain] = ++chains] = chain
  add_sample(event, period, chain_id[chain])
}

# Reads [START(SIZE) @ OFFSET IDENTITY]: PERMISSIONS PATH. A file's identity is <BUILD_ID>, or DEVICE INODE GENERATION.
function add_mapping(pid,    path, module, count, part, identity, n) {
  path = $0
  sub(/^[^]]*\]: [^ ]+ /, "", path)
  module = module_of(path)
  count = split(substr($0, index($0, "[") + 1, index($0, "]:") - index($0, "[") - 1), part, /[()@ ]+/)
  if (is_starting[pid] && path ~ /^\/[^\/]/) {
    is_program[module] = 1
    is_starting[pid] = 0
  }
  identity = count == 4 ? part[4] : part[5]
  if (identity ~ /[1-9a-f]/) identities[module] = identities[module] == "" || identities[module] == identity ? identity : "several"
  n = ++mappings[pid, module]
  start[pid, module, n] = hex(part[1])
  size[pid, module, n] = hex(part[2])
  offset[pid, module, n] = hex(part[3])
}

BEGIN {
  scratch = ENVIRON["scratch"]
  chains_file = scratch "/chains"
  facts_file = scratch "/facts"
  printf "" >chains_file
  stacks = "none"
}

is_in_chain {
  if (/^\t/) {
    if (chain != "" && stacks == "fp") {
      if (!($0 in returns)) returns[$0] = address_in_chain($0, 1)
      chain = chain returns[$0]
    } else {
      if (!($0 in calls)) calls[$0] = address_in_chain($0, 0)
      chain = chain calls[$0]
    }
    next
  }
  end_sample()
}

# A sample: PID/TID TIME: PERIOD EVENT: [PLACE]. Most lines are one, so it is tried first.
$3 ~ /^[0-9]/ && $4 ~ /:$/ && $2 + 0 && split($1, task, "/") == 2 {
  advance(task[2], $2 * 1e6)
  event = $4
  period = $3
  chain = ""
  if (NF == 4) {
    is_in_chain = 1
    next
  }
  key = task[1] substr($0, index($0, event) + length(event))
  if (!(key in lone)) lone[key] = lone_address(task[1], substr(key, length(task[1]) + 1))
  chain = lone[key]
  end_sample()
  next
}

$0 == "recording" { end_recording(); next }

/sample_type: / {
  add_event($1, /[ ,]freq: 1/ && match($0, /sample_freq }: [0-9]+/) ? substr($0, RSTART + 15, RLENGTH - 15) : 0)
  if (/CALLCHAIN/ && stacks == "none") stacks = /STACK_USER/ ? "dwarf" : "fp"
  next
}

split($1, task, "/") != 2 { next }

$3 ~ /^PERF_RECORD_MMAP/ {
  if (/\]: (..)?x/) add_mapping(substr($4, 1, index($4, "/") - 1))
  next
}

$3 == "PERF_RECORD_LOST" { lose_records(); next }

# What was there before the recording has no time.
$2 + 0 == 0 {
  if ($3 == "PERF_RECORD_COMM:" && $4 ~ /^bash:/) wrapper_samples[substr($4, index($4, "/") + 1)] = 3
  next
}
{ advance(task[2], $2 * 1e6) }

$3 == "PERF_RECORD_SWITCH" { switch_thread($4 == "IN" ? "running" : $5 == "preempt" ? "ready" : "asleep"); next }
$3 ~ /^PERF_RECORD_EXIT/ { end_thread(thread); next }

$3 ~ /^PERF_RECORD_FORK/ {
  split($3, part, /[():]+/)
  if (part[2] != part[4]) parent[part[2]] = part[4]
  fork_thread(part[3])
  next
}

$3 ~ /^PERF_RECORD_/ {
  if ($4 != "exec:") next
  is_starting[task[1]] = 1
  delete wrapper_samples[thread]
  sub(/:.*/, "", $5)
  if ($5 ~ launchers) print "launcher\t" $5 >facts_file
  next
}

END {
  if (is_in_chain) end_sample()
  end_recording()
  for (n = 1; n <= chains; n++) print "chain\t" with_blas_callers(chain_text[n]) >chains_file
  print_threads(facts_file)
  print_blas_limit(facts_file)
  print "stacks\t" stacks >facts_file
  printf "" >(scratch "/modules")
  for (module = 1; module <= modules; module++) {
    if (!addresses_in[module]) continue
    print module, identities[module] == "" ? "-" : identities[module], is_program[module] + 0, module_path[module] >(scratch "/modules")
    file = scratch "/offsets." module
    for (n = 1; n <= addresses_in[module]; n++) print offsets_in[module, n] >file
    close(file)
  }
}
