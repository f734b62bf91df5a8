# shellcheck shell=bash
# Gets the text of a rank's recordings out of perf, also where it was killed or cannot read them unaided.
: "${result:?}" "${inflate_pl:?}" "${clear_maps_pl:?}"

# write_integers FILE OFFSET BYTES NUMBER…: overwrites the file there with little-endian integers of that size.
write_integers() {
  local number byte
  for number in "${@:4}"; do
    for ((byte = 0; byte < $3; byte++)); do printf %b "\\x$(printf %02x $((number >> 8 * byte & 255)))"; done
  done | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# repair DATA: a perf that was killed has not written the size of its samples, and promises sections that never came.
# Of those, only the one on compression is needed. It fails if there is nothing to repair.
repair() {
  local start size end compressed_bit=27 zstd=1
  [ "$(head -c 8 "$1" | tr -d '\0')" = PERFILE2 ] && [ "$(od -An -j8 -N8 -tu8 "$1")" -gt 16 ] || return
  read -r start size < <(od -An -j40 -N16 -tu8 "$1")
  [ "$size" = 0 ] || return
  end=$(stat -c %s "$1")
  write_integers "$1" 48 8 $((end - start))
  write_integers "$1" 72 8 $(($(od -An -j72 -N4 -tu4 "$1") & 1 << compressed_bit)) 0 0 0
  write_integers "$1" "$end" 8 $((end + 16)) 20
  write_integers "$1" $((end + 16)) 4 0 $zstd 1 1 $((1 << 24))
  touch "${1%/*}/cut"
}

# Prints DATA and, in a rank of ours, the recordings that followed it at lower rates.
recordings_from() {
  local n=0
  echo "$1"
  while [ -e "${1%/*}/rank" ] && [ -s "$1.$((++n))" ]; do echo "$1.$n"; done
}

# perf looks for all binaries under one root. This makes one of the host's, with an image's own in their place.
link_root() {
  local path
  script_of "$1" -G --show-mmap-events -F tid 2>/dev/null | sed -n 's,^[^]]*MMAP[^]]*\]: ..x. \(/[^/]\),\1,p' | sort -u |
    while read -r path; do
      mkdir -p "${scratch:?}/root${path%/*}" && ln -sf "$(binary_at "$path")" "$scratch/root$path"
    done
}

binary_at() {
  [ -f "$result/image$1" ] && echo "$result/image$1" || echo "$1"
}

# Prints the recording in perf's pipe format. A round holds at most one buffer for each CPU.
stream_of() {
  perf inject -i "$1" -o - </dev/null |
    if [ -n "$must_inflate" ]; then perl -e "$inflate_pl" $(($(env -u OMP_NUM_THREADS nproc) << 21)); else cat; fi
}

# script_of DATA OPTION… is `perf script`, with the corrections that choose_corrections has found it to need.
script_of() {
  if [ -n "$must_clear_maps" ]; then
    stream_of "$1" | perl -e "$clear_maps_pl" "$scratch/execs" | perf script -i - "${@:2}"
  elif [ -n "$must_inflate" ]; then
    stream_of "$1" | perf script -i - "${@:2}"
  else
    perf script -i "$1" "${@:2}" </dev/null
  fi
}

list_execs() {
  { script_of "$1" -G --ns --show-{task,round}-events -F pid,tid,time | grep -a PERF_RECORD >"$scratch/execs"; } 2>&1
}

# choose_corrections DATA EVENTS. Only copied stacks need any, and the perl cannot follow a recording with tracepoints.
choose_corrections() {
  must_inflate='' must_clear_maps=''
  if [[ $2 != *STACK_USER* || $2 == *': type: 2,'* ]] || ! type -P perl >/dev/null; then return; fi
  if [[ $(list_execs "$1") == *"Couldn't decompress"* ]] && type -P zstd >/dev/null; then
    must_inflate=yes
    list_execs "$1" >/dev/null
  fi
  if [[ $(ask_perf "$(type -P perf)" version --build-options) =~ ^perf\ version\ [6-9].*libunwind:\ \[\ on ]]; then must_clear_maps=yes; fi
}

# Prints what script.awk reads. It fails if the first recording cannot be read, unless that was cut off.
dump_recordings() {
  local data help events options=(--ns -F 'pid,tid,time,period,event,ip,sym,dso' --show-{mmap,task}-events)
  help=$(ask_perf "$(type -P perf)" script -h)
  [[ $help != *--show-switch-events* ]] || options+=(--show-switch-events)
  [[ $help != *--show-lost-events* ]] || options+=(--show-lost-events)
  # perf's own look-up of lines can take minutes, and its names do not tell overloads apart.
  [[ $help != *--inline* ]] || options+=(--no-inline)
  [[ $help != *'--demangle '* ]] || ! type -P c++filt >/dev/null || options+=(--no-demangle)
  [ ! -d "$result/image" ] || options+=(--symfs "$scratch/root")
  while read -r data; do
    # What was collected by hand is never written to.
    [ ! -e "${data%/*}/rank" ] || repair "$data"
    events=$(perf evlist -v -i "$data" 2>/dev/null)
    choose_corrections "$data" "$events"
    [ ! -d "$result/image" ] || link_root "$data"
    printf 'recording\n%s\n' "$events"
    script_of "$data" "${options[@]}" || [ "$data" != "$1" ] || [ -e "${data%/*}/cut" ] || return
  done < <(recordings_from "$1")
}
