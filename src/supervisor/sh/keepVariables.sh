# shellcheck shell=sh
# Goes before our own assignments, which would overwrite an exported variable of the user's with the same name.

rp_restore=:
for rp_name in $(env | grep -aoE '^[a-z][a-z0-9_]*=' | tr -d =); do
  eval "rp_kept_$rp_name=\$$rp_name"
  rp_restore="$rp_restore; $rp_name=\$rp_kept_$rp_name"
done

# For a subshell that is about to start the user's side.
restore_variables() {
  eval "$rp_restore"
}
