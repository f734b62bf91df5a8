# Reads `readelf --debug-dump=rawline`. For each run of instructions that is in its unit's file 1 without saying so, it
# prints START END NAME_OF_FILE_0 PATH_OF_FILE_1.

function end_run() {
  if (start != "" && start != address) print start "\t" address "\t" name[0] "\t" path[1]
  start = ""
}

function entry_name(    text) {
  text = $0
  if (!sub(/.*offset: [0-9a-fx]+\): /, "", text)) sub(/.*\t/, "", text)
  return text
}

$1 ~ /^\[/ {
  if (!is_doubtful) next
  if (/End of Sequence/) {
    end_run()
    has_named = 0
  } else if (has_named && start == "") {
    next
  } else if (/Set File Name/) {
    has_named = 1
  } else {
    if (match($0, / to (0x[0-9a-f]+|0 and)/) && /Address|PC/) address = substr($0, RSTART + 4, RLENGTH - 4)
    if (!/Special opcode|Copy/) next
    if (has_named) end_run()
    else if (start == "") start = address
  }
  next
}

/DWARF Version:/ { is_new = $3 >= 5; is_doubtful = 0 }
/The Directory Table/ { table = "directories" }
/The File Name Table/ { table = "files" }
!is_new || $1 !~ /^[0-9]+$/ { next }

table == "directories" {
  directory[$1] = $1 == 0 || entry_name() ~ /^\// ? entry_name() : directory[0] "/" entry_name()
}

table == "files" && $1 <= 1 {
  path[$1] = name[$1] = entry_name()
  if (path[$1] !~ /^\//) path[$1] = directory[$2 ~ /^\(/ ? $3 : $2] "/" path[$1]
  sub(/.*\//, "", name[$1])
  is_doubtful = $1 == 1 && path[1] != path[0]
}
