# shellcheck shell=bash
# Sets $backend to the path of VTune's web server, or to nothing.

find_backend() {
  type -P vtune-backend || type -P vtune-server
}

for setvars in "${ONEAPI_ROOT:-/opt/intel/oneapi}"/setvars.sh "$HOME"/intel/oneapi/setvars.sh; do
  if ! find_backend >/dev/null && [ -r "$setvars" ]; then
    # Without --force it does nothing where a start-up file has run it before.
    # shellcheck disable=SC1090
    . "$setvars" --force
  fi
done
# shellcheck disable=SC2034
backend=$(find_backend)
