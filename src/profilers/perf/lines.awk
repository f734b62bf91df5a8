# Reads a binary's program headers, and prints ADDRESS SYMBOL FILE NUMBER for each of the $offsets that has a line. An
# address in inlined code gets a row for each function, the innermost first.

$1 == "LOAD" {
  file_offset[++segments] = hex($2)
  address[segments] = hex($3)
  size[segments] = hex($5)
}

# Samples are offsets in the file, and addr2line wants addresses. They differ unless it is a PIE.
function write_questions(file,    row, field, n, at, question) {
  printf "" >file
  while ((getline row <ENVIRON["offsets"]) > 0) {
    split(row, field, " ")
    for (n = 1; n <= segments; n++) {
      if (field[2] < file_offset[n] || field[2] >= file_offset[n] + size[n]) continue
      at = field[2] - file_offset[n] + address[n]
      # mawk's %x stops at 32 bits.
      question = sprintf("0x%x%07x", int(at / 2 ^ 28), at % 2 ^ 28)
      # The first time that addr2line meets an inlined static function of C++, it gives the name of the symbol around it.
      print question "\n" question >file
      id[++asked] = field[1]
      asked_at[asked] = at
      break
    }
  }
  close(file)
}

# In DWARF 5, a run of instructions that names no file is in its unit's file 1. Some versions of addr2line say file 0.
function read_default_files(    command, row, field) {
  command = "timeout 60 readelf -W --debug-dump=rawline \"$binary\" 2>/dev/null | awk \"$default_file_awk\""
  while ((command | getline row) > 0) {
    split(row, field, "\t")
    run_start[field[3], ++runs[field[3]]] = hex(field[1])
    run_end[field[3], runs[field[3]]] = hex(field[2])
    run_file[field[3], runs[field[3]]] = field[4]
  }
}

function corrected(file, at,    name, n) {
  name = file
  sub(/.*\//, "", name)
  for (n = runs[name]; n > 0; n--) if (at >= run_start[name, n] && at < run_end[name, n]) return run_file[name, n]
  return file
}

END {
  write_questions(ENVIRON["scratch"] "/questions")
  if (ENVIRON["symboliser"] == "addr2line") read_default_files()
  command = "\"$symboliser\" -a -f -i -e \"$binary\" <\"$scratch/questions\""
  while ((command | getline symbol) > 0) {
    if (symbol ~ /^0x/) {
      answered += (is_repeat = replies++ % 2)
      depth = 0
      continue
    }
    command | getline file
    if (!is_repeat) continue
    sub(/ \(discriminator.*/, "", file)
    match(file, /:[^:]*$/)
    number = substr(file, RSTART + 1) + 0
    file = file ~ /^\?\?/ ? "" : substr(file, 1, RSTART - 1)
    # With no line, addr2line may name the object file that its symbol table has.
    if (!number && file !~ /\//) file = ""
    print id[answered] "\t" symbol "\t" (depth++ ? file : corrected(file, asked_at[answered])) "\t" number
  }
}
