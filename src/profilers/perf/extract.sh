# shellcheck shell=bash
# Turns one rank's recordings into its tables. A rank does that itself, on its own node, as its program ends.
: "${result:?}" "${script_awk:?}" "${lines_awk:?}" "${default_file_awk:?}" "${launchers:?}"

# is_rebuilt BINARY IDENTITY DATA, with the binary's headers in $scratch/headers.
is_rebuilt() {
  local recorded=${2//[<>]/}
  [ "$2" != several ] || return 0
  if [[ $2 != '<'* ]]; then
    [ -e "$scratch/ids" ] || perf buildid-list -i "$3" >"$scratch/ids" 2>/dev/null
    recorded=$(binary=$1 awk '/^[0-9a-f]+ / && substr($0, match($0, /\//)) == ENVIRON["binary"] { print $1 }' "$scratch/ids")
  fi
  if [ -n "$recorded" ]; then
    # An old perf pads a short id.
    [[ $recorded != "$(sed -n 's/.*Build ID: //p' "$scratch/headers" | grep . || echo none)"* ]]
  elif [[ $1 != "$result"/image/* ]]; then
    # A linker makes a new file, and the running program keeps the old one's inode taken.
    [ "$1" -nt "$3" ] || { [ "$1" -nt "${3%/*}/rank" ] && [ "$2" != - ] && [ "$(stat -Lc %i "$1")" != "$2" ]; }
  else
    return 1
  fi
}

# has_lines BINARY IS_PROGRAM. The debug files that a system has for its libraries would only cost time.
has_lines() {
  local link id
  ! grep -qE ' \.z?debug_line ' "$scratch/headers" || return 0
  id=$(sed -n 's/.*Build ID: //p' "$scratch/headers")
  if [ "$2" = 1 ] && [ -f "/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug" ]; then return 0; fi
  grep -qF .gnu_debuglink "$scratch/headers" || return
  link=$(readelf -p .gnu_debuglink "$1" | sed -n 's/^ *\[ *0\]  //p')
  [ -f "${1%/*}/$link" ] || [ -f "${1%/*}/.debug/$link" ]
}

# look_up_lines BINARY OFFSETS. An addr2line that is older than the compiler may not read its DWARF.
look_up_lines() {
  local symboliser
  for symboliser in addr2line llvm-addr2line; do
    type -P $symboliser >/dev/null || continue
    binary=$1 offsets=$2 symboliser=$symboliser default_file_awk=$default_file_awk \
      awk "$lines_awk" "$scratch/headers" >"$scratch/answers" 2>"$scratch/complaints"
    grep -qi 'dwarf error' "$scratch/complaints" || break
  done
  [ -s "$scratch/answers" ] && sed 's/^/line\t/' "$scratch/answers" && rm "$scratch/answers"
}

# Prints a row for each module that has samples, and rows for its lines.
describe_modules() {
  local id identity is_program is_in_image path binary state
  while read -r id identity is_program path; do
    binary=$(binary_at "$path") state=plain
    if [[ $path != /[^/]* || $path == /tmp/perf-*.map ]]; then
      :
    elif [ ! -f "$binary" ]; then
      state=missing
    elif ! readelf -lSnW "$binary" >"$scratch/headers" 2>/dev/null; then
      state=unread
    elif is_rebuilt "$binary" "$identity" "$1"; then
      state=rebuilt
    elif has_lines "$binary" "$is_program"; then
      look_up_lines "$binary" "$scratch/offsets.$id" && state=lines || state=unread
    fi
    [ "$binary" = "$path" ] && is_in_image=0 || is_in_image=1
    printf 'module\t%s\t%s\t%s\t%s\t%s\n' "$id" "$path" $state "$is_program" $is_in_image
  done <"$scratch/modules"
}

# extract DATA TABLES: on a failure, it prints why.
extract() {
  local scratch
  make_scratch || return
  export LC_ALL=C TMPDIR=$scratch scratch
  dump_recordings "$1" 2>"$scratch/errors" | awk -v launchers="^($launchers)$" "$script_awk" >"$scratch/costs"
  [ "${PIPESTATUS[*]}" = '0 0' ] || { cat "$scratch/errors" >&2 && return 1; }
  describe_modules "$1" >"$scratch/places"
  [ ! -e "${1%/*}/cut" ] || printf 'cut\t%s\n' "$(rank_of "$1")" >>"$scratch/facts"
  cat "${1%/*}"/{facts,memory,ended} >>"$scratch/facts" 2>/dev/null
  write_tables "$(rank_of "$1")" "$scratch"/{facts,places,chains,costs} >"$2.$$.tmp" && mv "$2.$$.tmp" "$2"
}
