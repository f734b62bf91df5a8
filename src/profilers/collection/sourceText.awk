# Keeps a line's text, and which of how many equal lines it is, by which it is found again after an edit.
function keep_text(file, number, text) {
  is_read[file] = 1
  if ((file, number) in source) return
  gsub(/[ \t\r]+/, " ", text)
  gsub(/^ | $/, "", text)
  source[file, number] = text = substr(text, 1, 200)
  ordinal[file, number] = occurrences[file, text]++
}

function read_source(file,    count, text) {
  while ((getline text <file) > 0) keep_text(file, ++count, text)
  close(file)
}

function text_fields(file, number) {
  return (ordinal[file, number] + 0) OFS (occurrences[file, source[file, number]] + 0) OFS \
    source[file, number - 1] OFS source[file, number] OFS source[file, number + 1]
}

