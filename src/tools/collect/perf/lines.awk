# Reads a binary's program headers, and prints SECONDS NUMBER FILE for the lines that its samples fall on.

$1 == "LOAD" {
  file_offset[++segments] = hex($2)
  address[segments] = hex($3)
  size[segments] = hex($5)
}

END {
  scratch = ENVIRON["scratch"]
  while ((getline row <(scratch "/rows")) > 0) {
    split(row, field, "\t")
    if (field[1] == "address" && field[4] == ENVIRON["binary"]) at_offset[field[3]] += field[2]
  }
  # Samples are offsets in the file, and addr2line wants addresses. They differ unless it is a PIE.
  printf "" >(scratch "/addresses")
  for (offset in at_offset) {
    for (n = 1; n <= segments; n++) {
      if (offset + 0 < file_offset[n] || offset + 0 >= file_offset[n] + size[n]) continue
      printf "%x\n", offset - file_offset[n] + address[n] >(scratch "/addresses")
      weight[++asked] = at_offset[offset]
      break
    }
  }
  close(scratch "/addresses")

  # Of an inlined call's frames, the innermost that is not in a system header is the user's line.
  while (("addr2line -a -i -e \"$binary\" <\"$scratch/addresses\"" | getline row) > 0) {
    if (row ~ /^0x/) { answered++; continue }
    sub(/ \(discriminator.*/, "", row)
    if (!(answered in place) || place[answered] ~ /^\/usr\/(include|lib)/) place[answered] = row
  }
  for (n in place) seconds[place[n]] += weight[n]
  for (row in seconds) {
    if (row !~ /^\?\?/ && match(row, /:[1-9][0-9]*$/)) printf "%.9f\t%s\t%s\n", seconds[row], substr(row, RSTART + 1), substr(row, 1, RSTART - 1)
  }
}
