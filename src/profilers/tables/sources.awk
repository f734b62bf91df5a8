# Prints the rows of a profile's files, the text of its lines, and how its files were compiled.

function name_of(name) {
  sub(/.*\//, "", name)
  return name
}

part == "files" {
  path[++files] = $1
  text_file[files] = $4
  is_profiled[name_of($1)] = 1
  print "file", $1, $2, $3
}

part == "lines" && (file = text_file[$1]) != "" {
  if (!(file in is_read)) read_source(file, path[$1])
  print "source", $1, $2, text_fields(file, $2)
}

part == "units" && name_of($3) in is_profiled
