# shellcheck shell=sh
# Writes the record of the result $dir. Prints the nearest directory above it that was there before.
: "${dir:?}" "${record:?}"

existing=$dir
until [ -d "$existing/" ]; do existing=${existing%/*}; done
echo "$existing"
mkdir -p "$dir" && publish "$dir/result.json" "$record"
