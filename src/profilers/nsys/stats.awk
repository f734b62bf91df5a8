# Reads one of `nsys stats`' tables, with tabs between its fields, as rows of this `kind`.

/Total Time \(ns\)/ {
  for (n = 1; n <= NF; n++) column[$n] = n
  count = ("Instances" in column) ? column["Instances"] : column["Num Calls"]
  next
}

count && NF > count {
  name = $NF
  # A range in NVTX's default domain has only a colon for that domain's name.
  if (kind == "range") sub(/^:/, "", name)
  print kind (kind == "kernel" ? "\t" rank : "") "\t" $column["Total Time (ns)"] "\t" $count "\t" name
}
