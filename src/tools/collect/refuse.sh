# shellcheck shell=bash

# refuse CODE [DETAIL]: ends the run with a problem that the client knows.
refuse() {
  publish "$RP_RUN/problem" "$1 ${2-}"
  exit 1
}

# refuse_directory FAULT: this node cannot use one of the cluster's directories. The client offers one that it can.
refuse_directory() {
  probe_scratch "${RP_RUN##*/}" works
  refuse directory-unusable "$1"
}
