# shellcheck shell=sh
# Grid Engine ends a job with KILL. Under -notify it first sends USR2 to all of the job's processes, and USR1 before
# it suspends them. Most programs die of either, so the job ignores both, and one process listens for it.

# rp_on_notice COMMAND: runs it when the job is about to be killed.
rp_on_notice() {
  (
    trap '' USR1
    # shellcheck disable=SC2064
    trap "$1; exit" USR2
    while kill -0 $$; do
      sleep 1 &
      wait $!
    done
  ) </dev/null >/dev/null 2>&1 &
  trap '' USR1 USR2
}
