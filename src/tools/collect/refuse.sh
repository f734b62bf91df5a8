# shellcheck shell=bash

# refuse CODE [DETAIL]: ends the run with a problem that the client knows.
refuse() {
  publish "$RP_RUN/problem" "$1 ${2-}"
  exit 1
}
