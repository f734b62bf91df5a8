# shellcheck shell=sh
# One line for each result in "$@": TOOL, TIME, HAS_SUMMARY, STATUS, RECORD, SUMMARY_DIRECTORY and PATH.
# find_markers prints TOOL TIME SIZE FILE for the files by which results are known.
: "${summaries:?}"

refresh "$@"
find_markers "$@" 2>/dev/null | sort -u | while read -r tool time size file; do
  record='' status='' has_summary=''
  case $file in */result.json | *.vtune) result=${file%/*} ;; *) result=$file ;; esac
  if [ "$tool" = - ]; then
    record=$(grep -m 1 '"allocation":' "$file") || continue
    read -r status 2>/dev/null <"$result/status"
    summary=$result
  else
    # What was collected by hand is not written to. When it is replaced, its summary no longer counts.
    summary=$summaries/$(echo "$time $size $file" | sha256sum | cut -c-16)
  fi
  refresh "$summary"
  [ ! -s "$summary/summary.tsv" ] || has_summary=yes
  printf '%s\t%s\t%s\t%s\t%s\t%s\t%s\n' "$tool" "$time" "$has_summary" "$status" "$record" "$summary" "$result"
done
