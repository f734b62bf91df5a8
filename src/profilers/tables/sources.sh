# shellcheck shell=bash
# Finds a profile's source files, and keeps the text that they had when the program started.
: "${directory?}" "${sources_awk:?}"

SOURCE_PATTERN='.*\.\([ch]\(c\|h\|pp\|xx\|\+\+\)?\|cuh?\|[it]pp\|tcc\|in[cl]\|hip\|f\(or\|tn\|pp\|[0-9][0-9]\)?\|rs\|go\|pyx?\)'
MOST_KEPT_SOURCES=2000

# The user may go on editing while it runs. In a large tree, the files that were saved last are the ones to keep.
keep_sources() {
  timeout 1 find "$(cd "$directory" && pwd -P)" -mindepth 1 -maxdepth 8 \( -name '.*' -o -name 'rank-[0-9]*' -o -path '*/lib/python[23]*' \) -prune -o \
    -type f -iregex "$SOURCE_PATTERN" -size -1024k -printf '%T@ %p\n' | sort -rn | head -n $MOST_KEPT_SOURCES |
    cut -d' ' -f2- | tr '\n' '\0' | (umask 077 && timeout 2 tar -cPf "$RP_RUN/sources.tar" --null -T -)
} 2>/dev/null

# find_source PATH BINARY sets $found. With -ffile-prefix-map, only the end of a path is true.
find_source() {
  local rest=$1 base
  found=$1
  [[ $1 != /* || ! -f $1 ]] || return 0
  # A container's Python has many a utils.py, and none of them is the project's.
  [[ $1 != */lib/python[23]*/* ]] || rest=''
  while [ -n "$rest" ]; do
    for base in "$directory" "${2%/*}" "${2%/*}/.."; do
      found=$base/$rest
      [ -z "$base" ] || [ ! -f "$found" ] || return 0
    done
    [[ $rest == */* ]] && rest=${rest#*/} || rest=''
  done
  found=''
}

# Prints RECORDED_PATH REAL_PATH AGE TEXT_FILE for each file. $1 is a file from the start of the run.
locate_sources() {
  local path binary found age text count=0
  while IFS=$'\t' read -r path binary; do
    find_source "$path" "$binary"
    printf '%s\n' "${found:-/}"
  done <"${scratch:?}/files" | xargs -r -d '\n' realpath -m -- | paste - "$scratch/files" |
    while IFS=$'\t' read -r found path binary; do
      age=current text=$found
      if [ "$found" = / ]; then
        found='' text='' age=absent
      # A date in the future is no sign of an edit, so the file's last change counts too.
      elif [ "$found" -nt "$1" ] && [ -n "$(find "$found" -newercc "$1")" ]; then
        text=$scratch/source.$((++count))
        tar -xPOf "$RP_RUN/sources.tar" --no-wildcards -- "$found" >"$text" 2>/dev/null || text='' age=saved
      elif [ "$found" -nt "$binary" ] && [ -e "$binary" ]; then
        age=newer
      fi
      [[ $path == /* && $path -ef $found ]] || path=${found:-$path}
      printf '%s\t%s\t%s\t%s\n' "$path" "$found" $age "$text"
    done
}

# Prints MODULE NAME PRODUCER for each compilation unit of the modules that have lines.
unit_rows() {
  local path
  awk -F'\t' '$1 == "module" && $3 == "lines" { print $2 }' "$scratch/merged" | while read -r path; do
    timeout 5 readelf -W --debug-dump=info --dwarf-depth=1 "$path" 2>/dev/null |
      sed -nE '/DW_AT_(producer|name)/{s/^ *<[0-9a-f]+> *DW_AT_([a-z]+) *: (\([^)]*\):? )*/\1\t/;p}' |
      path=$path awk -F'\t' -v OFS='\t' '$1 == "producer" { producer = $2; next } producer { print "unit", ENVIRON["path"], $2, producer; producer = "" }'
  done
}

# source_rows RECORDING
source_rows() {
  local since=${1%/*}/rank
  [ -e "$since" ] || since=$1
  printf 'directory\t%s\t%s\n' "$(realpath -m -- "${directory:-/}")" "$(realpath -m -- "${HOME:-/}")"
  locate_sources "$since" >"$scratch/located"
  unit_rows | awk -F'\t' -v OFS='\t' "$sources_awk" part=files "$scratch/located" part=lines "$scratch/lines" part=units -
}
