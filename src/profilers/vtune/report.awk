# Reads a VTune report. Its columns vary with the analysis, and it may use commas whatever it was asked for.

function split_row(text,    count, value) {
  split("", field)
  for (text = text delimiter; text != ""; text = substr(text, RLENGTH + 1)) {
    if (match(text, "^\"([^\"]|\"\")*\"" delimiter)) {
      value = substr(text, 2, RLENGTH - 3)
      gsub(/""/, "\"", value)
    } else {
      match(text, "^[^" delimiter "]*" delimiter)
      value = substr(text, 1, RLENGTH - 1)
    }
    field[++count] = value
  }
  return count
}

{ sub(/\r$/, "") }

# Lines such as "war:Column filter is ON." may come first.
!delimiter {
  if (!/CPU Time/) next
  delimiter = /\t/ ? "\t" : ","
  for (n = split_row($0); n > 0; n--) column[field[n]] = n
  file = ("Source File Path" in column) ? column["Source File Path"] : column["Source File"]
  next
}

split_row($0) > 1 {
  seconds = field[column["CPU Time"]] + 0
  if (!("Source Line" in column)) {
    printf "sample\t%d\t%.9f\t%s\t%s\n", rank, seconds, field[column["Module"]], field[column["Function"]]
  } else if (field[column["Source Line"]] + 0 > 0) {
    printf "line\t%.9f\t%s\t%d\n", seconds, field[file], field[column["Source Line"]]
  }
}
