# shellcheck shell=bash
# relay HOST PORT ANNOUNCEMENT: joins standard input and output to a TCP port. Not every site has nc.
exec 3<>"/dev/tcp/$1/$2" || exit
echo "$3"

# Whichever direction ends first ends the other.
exec 4<&0
{
  cat <&4 >&3
  kill $$
} >/dev/null 2>&1 &
exec cat <&3
