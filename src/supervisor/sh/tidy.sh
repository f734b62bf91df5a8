# shellcheck shell=sh
# Removes the allocations in "$@" from $dir.
: "${dir:?}"

for name in "$@"; do
  # The record goes last, so that what a dropped connection leaves is still known to be ours.
  rm -rf "${dir:?}/${name:?}/runs" && rm -rf "${dir:?}/$name"
done
