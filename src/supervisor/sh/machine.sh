# shellcheck shell=sh

# Two machines may have one name, and two containers one boot.
machine_name() {
  echo "machine $(uname -n) $(cat /proc/sys/kernel/random/boot_id 2>/dev/null)"
}
