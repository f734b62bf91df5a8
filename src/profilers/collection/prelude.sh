# shellcheck shell=bash
# The start of each of our programs in a run. They inherit the user's variables, which may hide the system's tools.
: "${tool:?}"

user_path=$PATH
PATH=$PATH:/usr/bin:/bin

# refuse CODE [DETAIL]: ends the step with a problem that the client knows.
refuse() {
  publish "$RP_RUN/problem" "$1 ${2-}"
  exit 1
}

# refuse_directory FAULT: this node cannot use one of the cluster's directories. The client offers one that it can.
refuse_directory() {
  probe_scratch "${RP_RUN##*/}" works
  refuse directory-unusable "$1"
}

# Prints the tool's path. A tool's own part may know of more places.
locate_tool() {
  PATH=$user_path type -P "$tool"
}
