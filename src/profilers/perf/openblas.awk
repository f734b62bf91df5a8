# On many processors, OpenBLAS multiplies matrices in assembly that has no unwind table, so perf finds no caller for it.
# The same calls also run routines that do unwind. A kernel's sample gets the callers that all of the thread's samples
# in those have in common. The nearest such sample would mislead: dtrsm has many times more of them than dgemm.

function note_blas_routine(address, symbol) {
  if (symbol ~ /^[sdcz](gemm|hemm|symm|trmm|trsm)_(kernel|beta|[a-z]+copy)/) precision_at[address] = substr(symbol, 1, 1)
}

function common_callers(these, those) {
  while (these != "" && substr(those, length(those) - length(these) + 1) != these) sub(/^ [0-9]+/, "", these)
  return these
}

# Until all samples are read, a chain without callers ends in @KEY.
function note_blas_sample(chain,    leaf, key, callers) {
  leaf = chain + 0
  if (!(leaf in precision_at)) return chain
  key = thread precision_at[leaf]
  callers = substr(chain, length(leaf) + 2)
  if (callers == "") {
    orphans[key]++
    return chain "@" key
  }
  if (key in blas_callers) callers = common_callers(blas_callers[key], callers)
  blas_callers[key] = callers
  return chain
}

function with_blas_callers(chain,    at, key) {
  if (!(at = index(chain, "@"))) return chain
  key = substr(chain, at + 1)
  return substr(chain, 1, at - 1) (key in blas_callers ? blas_callers[key] : "")
}

function print_blas_limit(file,    key, borrowed) {
  for (key in blas_callers) borrowed += orphans[key]
  if (borrowed > samples / 50) print "limit\topenblas" >file
}
