# shellcheck shell=sh
# Prints "busy" if a collection is running in $dir, "terminal" if one has been opened in it, and "shared" if a
# client other than $client has renewed the lease lately.
: "${dir:?}" "${client:?}"

refresh "$dir" "$dir/clients"
[ ! -e "$dir/busy" ] || echo busy
for work in "$dir"/runs/*/work; do
  [ ! -e "$work" ] || [ -e "${work%/*}/exit" ] || [ -e "${work%/*}/interrupt" ] || echo busy
done
for run in "$dir"/runs/environment-*; do
  [ ! -d "$run" ] || echo terminal
done
[ -z "$(find "$dir/clients" -type f -mmin -2 ! -name "$client*")" ] || echo shared
