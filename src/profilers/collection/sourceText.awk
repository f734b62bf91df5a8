# Keeps a line's text, and which of how many equal lines it is, by which it is found again after an edit.
function keep_text(file, number, text) {
  is_read[file] = 1
  if ((file, number) in source) return
  gsub(/[ \t\r]+/, " ", text)
  gsub(/^ | $/, "", text)
  source[file, number] = text = substr(text, 1, 200)
  ordinal[file, number] = occurrences[file, text]++
}

# Numbers the lines of `file` as the compiler of `path` does. A carriage return by itself ends a line in Python and in
# C's preprocessor, but not in Rust, in Go, or in Fortran that is not preprocessed.
function read_source(file, path,    line_end, count, text, lines, line, n) {
  line_end = path ~ /\.(f|for|ftn|f[0-9][0-9]|rs|go)$/ ? "\n" : "\r"
  while ((getline text <file) > 0) {
    # An editor hides the byte order mark.
    if (!count) sub(/^\357\273\277/, "", text)
    sub(/\r$/, "", text)
    lines = split(text, line, line_end)
    if (!lines) keep_text(file, ++count, "")
    for (n = 1; n <= lines; n++) keep_text(file, ++count, line[n])
  }
  close(file)
}

function text_fields(file, number) {
  return (ordinal[file, number] + 0) OFS (occurrences[file, source[file, number]] + 0) OFS \
    source[file, number - 1] OFS source[file, number] OFS source[file, number + 1]
}

