# shellcheck shell=sh
# Runs the interactive submission in "$@" on this terminal, and prints its status if it ends.
: "${dir:?}" "${directory?}" "${on_hang_up?}"

# shellcheck disable=SC1091
. "$dir/preamble" && rm "$dir/preamble"
[ -z "$directory" ] || cd "$directory" || exit
trap 'eval "$on_hang_up"; exit' HUP
# In the background, since a shell acts on a signal only between commands.
"$@" "$dir/supervisor.sh" </dev/tty &
wait $!
echo "status $?"
