# Reads ncu's details page, which has a row for each metric and rule of each launch.

field[1] == "ID" { learn_columns() }
!columns || field[1] !~ /^[0-9]+$/ { next }

{
  id = field[1]
  kernel[id] = value("Kernel Name")
  shape[id] = value("Grid Size") "\t" value("Block Size")
  metric[id, value("Metric Name")] = value("Metric Value")
}

# A local speed-up is of one unit, and says little about the kernel's time.
value("Estimated Speedup Type") == "global" {
  print "advice\t" value("Estimated Speedup") "\t" value("Rule Name") "\t" kernel[id] "\t" value("Rule Description")
}

END {
  OFS = "\t"
  for (id in kernel) {
    print "kernel", rank, metric[id, "gpu__time_duration.sum"], 1, kernel[id], shape[id],
      metric[id, "sm__throughput.avg.pct_of_peak_sustained_elapsed"],
      metric[id, "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed"],
      metric[id, "sm__warps_active.avg.pct_of_peak_sustained_active"],
      metric[id, "launch__registers_per_thread"]
  }
}
