# shellcheck shell=bash
# What a rank's keeper does twice a second while perf records.

RP_RECORDING_BYTES=$((16 << 20))
RP_MOST_RECORDINGS=8
RP_MOST_IMAGE_FILE=-256M

RP_TICK=0 RP_NEXT_LOOK=0 RP_PROCESSES='' RP_PEAK=0 RP_RECORDINGS=1 RP_RECORDING_TICK=0 RP_LAST_FILL=0

# The kernel keeps each process's peak, but not past its end.
note_memory() {
  local pid name kilobytes sum=0
  for pid in $RP_PROCESSES; do
    while read -r name kilobytes _; do
      [ "$name" != VmHWM: ] || { ((sum += kilobytes)) && break; }
    done <"/proc/$pid/status"
  done
  ((sum > RP_PEAK)) || return 0
  RP_PEAK=$sum
  printf 'memory\t%s\n' $sum >"$RP_OUTPUT/memory"
}

# A container's files can be read only while it runs. The first rank to see one copies it for all.
keep_image_files() {
  local pid path copy
  for pid in $RP_PROCESSES; do
    [ ! "/proc/$pid/root" -ef / ] || continue
    sed -n 's,^[^ ]* ..x. [^/]*\(/.*\),\1,p' "/proc/$pid/maps" | while read -r path; do
      copy=$RP_RESULT/image$path
      if [ -e "$copy" ] || [ "/proc/$pid/root$path" -ef "$path" ]; then continue; fi
      [ -n "$(find "/proc/$pid/root$path" -type f -size $RP_MOST_IMAGE_FILE)" ] || continue
      mkdir -p "${copy%/*}"
      mkdir "$copy.part" || continue
      cp "/proc/$pid/root$path" "$copy.part/file" && mv "$copy.part/file" "$copy"
      rm -r "$copy.part"
    done
  done
}

runs_container() {
  local pid name
  for pid in $RP_PROCESSES; do
    read -r name <"/proc/$pid/comm" || continue
    [[ ! $name =~ ^(apptainer|singularity|starter) && /proc/$pid/root -ef / ]] || return 0
  done
  return 1
}

# Ends a recording that has its size, and goes on in another at a quarter of the rate.
slow_down() {
  local fill=$((RP_TICK - RP_RECORDING_TICK)) words
  touch "$RP_OUTPUT/slowed"
  kill -s TERM "$RP_TOOL_PID"
  while [ -e "/proc/$RP_TOOL_PID/exe" ]; do sleep 0.05; done
  if ((RP_RECORDINGS == RP_MOST_RECORDINGS)); then
    printf 'limit\tsize\n' >>"$RP_OUTPUT/facts"
    RP_RATE=''
    return
  fi
  # Where the last step has not helped, it is the context switches that take the room.
  if ((fill < 2 * RP_LAST_FILL)) && has_feature switches; then drop_feature switches; fi
  words=$(perf_words "$RP_PAGES") words=${words#*-F }
  RP_RATE=$((${words%% *} / 4 | 1)) RP_LAST_FILL=$fill RP_RECORDING_TICK=$RP_TICK
  printf 'limit\trate\t%s\n' $RP_RATE >>"$RP_OUTPUT/facts"
  words="$(perf_words "$RP_PAGES") -p $({ echo "$RP_CHILD" && rank_processes; } | sort -u | paste -sd,)"
  # It ends with the program.
  eval "exec_recorder $words -o \"\$RP_OUTPUT/perf.data.$RP_RECORDINGS\" -- tail -s 0.1 --pid=$RP_CHILD -f /dev/null" &
  RP_TOOL_PID=$! RP_RECORDINGS=$((RP_RECORDINGS + 1))
}

is_recording_full() {
  local data=$RP_OUTPUT/perf.data
  ((RP_RECORDINGS == 1)) || data+=.$((RP_RECORDINGS - 1))
  [ -n "$RP_RATE" ] && [ -n "$RP_ATTACHES" ] && [ "$(stat -c %s "$data")" -ge $RP_RECORDING_BYTES ]
}

watch_tool() {
  # Looking through /proc is costly on a full node, so it is done ever less often.
  if ((RP_TICK++ >= RP_NEXT_LOOK)); then
    RP_PROCESSES=$({ echo "$RP_CHILD" && rank_processes; } | sort -u)
    RP_NEXT_LOOK=$((RP_TICK + (RP_TICK < 240 ? RP_TICK / 4 : 60)))
    # A container can take many seconds to start its program.
    if ((RP_TICK < 120)) && runs_container; then RP_NEXT_LOOK=$RP_TICK; fi
    keep_image_files
  fi
  note_memory
  if [ -e "/proc/$RP_TOOL_PID/exe" ]; then
    ! is_recording_full || slow_down
  else
    # A perf that cannot write gives up, and the rest of the run would be spent for nothing.
    head -c 65536 /dev/urandom >"$RP_OUTPUT/probe" || echo full >"$RP_RUN/interrupt"
    rm -f "$RP_OUTPUT/probe"
  fi
}
