# shellcheck shell=bash
: "${launchers:?}"

MOST_SCRIPT_LEVELS=4

code_of() {
  grep -ahv '^\s*#' -- "$@" </dev/null
}

# Prints the scripts that the text on standard input names. A path with a variable in it cannot be followed, so a
# name is also looked for in each directory that the text names.
scripts_named() {
  local word words directory directories=(.)
  mapfile -t words < <(sed -E 's/\$\{?HOME\}?/~/g; s/\$\{?\w+\}?/./g' | tr -s ' \t;&|()<>="`'\' '\n' | sort -u)
  words=("${words[@]/#\~/$HOME}")
  for word in "${words[@]}"; do [ ! -d "$word" ] || directories+=("$word"); done
  for word in "${words[@]}"; do
    for directory in "${directories[@]}"; do printf '%s\0' "$directory/$word" "$directory/${word##*/}"; done
    printf '%s\0' "$word"
  done | while read -r -d '' word; do [ ! -f "$word" ] || [ "$(head -c 2 -- "$word" | tr -d '\0')" != '#!' ] || echo "$word"; done
  for word in "${words[@]}"; do [[ ! -f $word || $word != *.*sh ]] || echo "$word"; done
}

# holds_mark FILE…: whether the mark is in one of them, or in a script that they run.
holds_mark() {
  local level scripts=("$@")
  for ((level = 0; level < MOST_SCRIPT_LEVELS && ${#scripts[@]} > 0; level++)); do
    if code_of "${scripts[@]}" | grep -qE '(^|[^$])\{profiler\}|REMOTE_PROFILER'; then return 0; fi
    mapfile -t scripts < <(code_of "${scripts[@]}" | scripts_named | sort -u)
  done
  return 1
}

# launcher_in FILE: the first launcher that it runs, if it is a script.
launcher_in() {
  grep -sI '' -- "$1" | grep -oE "^[^#]*(^|[^[:alnum:]_.-])($launchers)(\s|$)" | grep -oE "($launchers)\s*$" | head -n 1
}
