# Follows each thread through its samples and context switches. An ordinary user gets no samples from the kernel, so
# its time is what a thread ran for and the clock did not report. That, and time off the CPU, go to the next sample.

function add_event(name, frequency) {
  if (name ~ /-clock/) {
    # A second clock would count the same time again.
    if (clock == "" || tick) clock = name
    tick = 0
  } else if (name ~ /cycles/ && name !~ /stall/ && clock == "" && frequency > 0) {
    # Cycles that were sampled at a rate tell the time too.
    clock = name
    tick = 1e6 / frequency
  }
}

function cost(from, to, tid, chain, metric, value) {
  if (value > 0) printf "%.0f\t%.0f\t%s\t%d\t%s\t%.3f\n", from - origin, to - origin, tid, chain, metric, value
}

# Moves `thread` and `now` on to the next record.
function advance(tid, time) {
  if (!origin) origin = now = time
  if (time > now) now = time
  thread = tid
  if (!(tid in state)) begin_thread(tid, "running")
  else count_time(tid)
}

function begin_thread(tid, first_state) {
  state[tid] = first_state
  counted_at[tid] = charged_at[tid] = now
  losses_seen[tid] = losses
  if (!(tid in cpu)) cpu[order[++threads] = tid] = 0
  awake++
}

function count_time(tid,    time) {
  time = now - counted_at[tid]
  counted_at[tid] = now
  if (!has_switches) return
  if (state[tid] == "asleep") asleep[tid] += time
  else if (losses_seen[tid] != losses) cost(now - time, now, tid, 0, "unseen", time)
  else if (state[tid] == "ready") ready[tid] += time
  else unsampled[tid] += time
  losses_seen[tid] = losses
}

function lose_records() {
  if (!losses++) print "limit\tbuffer" >facts_file
}

function fork_thread(tid) {
  if (!(tid in state)) begin_thread(tid, has_switches ? "ready" : "running")
}

# A rank is blocked while none of its threads runs or could run.
function switch_thread(new_state) {
  has_switches = saw_switches = clock != ""
  if (state[thread] == "asleep" && new_state != "asleep" && !awake++) {
    if (!blocked[thread]) blocked_from[thread] = blocked_since
    blocked[thread] += now - blocked_since
  }
  if (state[thread] != "asleep" && new_state == "asleep" && !--awake) blocked_since = now
  state[thread] = new_state
}

function charge(tid, chain, kernel) {
  cost(charged_at[tid], now, tid, chain, "kernel", kernel)
  cost(charged_at[tid], now, tid, chain, "preempted", ready[tid])
  if (has_switches) cost(blocked_from[tid], now, tid, chain, "blocked", blocked[tid])
  cpu[tid] += kernel
  unsampled[tid] -= kernel
  preempted[tid] += ready[tid]
  ready[tid] = blocked[tid] = 0
  charged_at[tid] = now
}

function add_sample(event, period, chain) {
  if (event == clock) {
    # Its switch may have been lost.
    if (state[thread] != "running") switch_thread("running")
    interval = tick ? tick : period / 1000
    cost(now, now, thread, chain, "user", interval)
    cpu[thread] += interval
    if (has_switches) {
      unsampled[thread] -= interval
      # In whole ticks, so that the clock's jitter is carried over and cancels out.
      charge(thread, chain, unsampled[thread] > 0 ? int(unsampled[thread] / interval + 0.5) * interval : 0)
    }
    charged_at[thread] = now
  }
  if (event !~ /-clock/) cost(now, now, thread, chain, "event " substr(event, 1, length(event) - 1), period)
  if (event != clock && clock != "") return
  samples++
  if (!is_sampled[thread]++) sampled_threads++
}

# What is left of a thread's time, less than one tick, may have been spent anywhere. So it counts as unseen.
function end_thread(tid) {
  charge(tid, 0, interval && unsampled[tid] > 0 ? int(unsampled[tid] / interval) * interval : 0)
  cost(now, now, tid, 0, "unseen", unsampled[tid])
  unsampled[tid] = 0
  if (state[tid] != "asleep" && !--awake) blocked_since = now
  delete state[tid]
}

function end_recording(    n) {
  if (has_switches && !awake) for (n in state) { cost(blocked_since, now, n, 0, "blocked", now - blocked_since); break }
  for (n = 1; n <= threads; n++) {
    if (!(order[n] in state)) continue
    if (state[order[n]] == "asleep") count_time(order[n])
    end_thread(order[n])
  }
  has_switches = 0
}

function print_threads(file,    n) {
  printf "recorded\t%.0f\t%d\t%d\n", now - origin, samples, sampled_threads >file
  for (n = 1; n <= threads; n++)
    printf "thread\t%s\t%.0f\t%.0f\t%.0f\n", order[n], cpu[order[n]], asleep[order[n]], preempted[order[n]] >file
  if (tick) print "limit\tclock" >file
  else if (samples && clock != "" && !saw_switches) print "limit\tswitches" >file
}
