# shellcheck shell=bash
# What the scripts of all web GUIs share.

# announcements PATTERN: the lines of output that match. Only whole lines count, since a URL that
# has arrived in part looks just like a whole one.
announcements() {
  head -n "$(wc -l <"$RP_RUN/output")" "$RP_RUN/output" | grep -aE "$1"
}

# certificate_at ADDRESS:PORT
certificate_at() {
  timeout 10 openssl s_client -connect "$1" </dev/null 2>/dev/null |
    sed -n '/-BEGIN CERTIFICATE-/,/-END CERTIFICATE-/p' | grep .
}

# while_alive PID COMMAND...: repeats the command until it succeeds. If the process ends first, the
# run ends with its status.
while_alive() {
  local server=$1
  shift
  until "$@" >/dev/null; do
    if ! kill -0 "$server" 2>/dev/null; then
      wait "$server"
      exit
    fi
    sleep 0.05
  done
}
