# Not every awk has strtonum.
function hex(text,    at, value) {
  sub(/^0x/, "", text)
  for (at = 1; at <= length(text); at++) value = value * 16 + index("0123456789abcdef", substr(text, at, 1)) - 1
  return value + 0
}
