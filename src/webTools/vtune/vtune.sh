# shellcheck shell=bash
# Starts VTune's web server.
: "${data_directory:?}" "${reset_passphrase?}" "${is_viewer?}" "${backend?}"

READY_LINE='(Serving GUI at|GUI is accessible via) .*https?://'

if [ -z "$backend" ]; then
  publish "$RP_RUN/missing" vtune-backend
  exit 127
fi

# The server keeps its passphrase and certificate in the home, which some sites do not let nodes write to.
if [ -n "${is_trial?}" ]; then
  export HOME=$RP_RUN/home
  data_directory=$HOME/projects
elif [ ! -w "$HOME" ]; then
  export HOME=${RP_ALLOCATION%/allocations/*}/home
fi
(umask 077 && mkdir -p "$HOME")

# An unknown flag may be fatal, so those that are only a comfort are passed when --help lists them.
help=$(timeout 30 "$backend" --help 2>&1)
flags=()
[ -n "$is_viewer" ] || flags+=(--enable-server-profiling)
[ -z "$reset_passphrase" ] || flags+=(--reset-passphrase)
[[ $help != *--suppress-automatic-help-tours* ]] || flags+=(--suppress-automatic-help-tours)
if [[ $help == *--data-directory* ]]; then
  mkdir -p "$data_directory"
  flags+=("--data-directory=$data_directory")
fi

publish "$RP_RUN/flags" "${flags[*]%%=*}"$'\n'"$(grep -oE -e '--[a-z][a-z0-9-]+' <<<"$help" | sort -u | tr '\n' ' ')"
"$backend" "${flags[@]}" &
server=$!
while_alive $server announcements "$READY_LINE"

line=$(announcements "$READY_LINE" | head -n 1)
port=$(sed -E 's|.*://[^/?]*:([0-9]+).*|\1|' <<<"$line")
certificate=$(certificate_at "127.0.0.1:$port" || cat "$HOME/.intel/vtune/settings/certificates/middleware.crt")
publish "$RP_RUN/ready" "$line"$'\n'"$certificate" || exit
wait $server
