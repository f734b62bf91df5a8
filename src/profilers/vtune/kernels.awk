# Prints PROCESS PID, and then the fields of summarise.awk's kernel rows, for each computing task.

BEGIN { heading = "Computing Task.*Total Time" }

{
  name = either("Computing Task", "Computing Task (GPU)")
  seconds = either("Computing Task:Total Time", "Total Time") + 0
}

# A name in brackets, such as "[Outside any task]", is no task. Older GPUs have EUs where newer ones have XVEs.
name !~ /^(\[|$)/ && seconds > 0 {
  print cell("Process"), either("PID", "Process ID"), sprintf("%.0f", seconds * 1e9),
    either("Computing Task:Instance Count", "Instance Count"), name, cell("Work Size:Global"), cell("Work Size:Local"),
    either("XVE Array:Active(%)", "EU Array:Active(%)"), "", either("XVE Threads Occupancy(%)", "EU Threads Occupancy(%)")
}
