# Every field of ncu's CSV is quoted, but quotes in source text are not escaped.
{
  sub(/^"/, "")
  sub(/",?\r?$/, "")
  gsub(/\t/, " ")
  fields = split($0, field, /","/)
}

function learn_columns(    n) {
  split("", column)
  columns = fields
  for (n = fields; n > 0; n--) column[field[n]] = n
}

function value(name) {
  return name in column ? field[column[name]] : ""
}
