# shellcheck shell=sh
: "${dir:?}" "${job_line?}"

# detach COMMAND...: starts it on the supervisor's script, to outlive this session. Returns once it has a
# job or the supervisor has reported, and prints the line that names the job, if there is one.
detach() {
  (trap - HUP PIPE && set -- "$@" "$dir/supervisor.sh" && restore_variables && exec setsid "$@") </dev/null >>"$dir/launch" 2>&1 &
  until { [ -n "$job_line" ] && grep -s -m 1 "$job_line" "$dir/launch"; } || [ -e "$dir/node" ]; do
    if ! kill -0 $! 2>/dev/null; then
      cat "$dir/launch" >&2
      return 1
    fi
    sleep 0.1
    refresh "$dir"
  done
}
