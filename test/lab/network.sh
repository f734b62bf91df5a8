# shellcheck shell=bash
# The lab's networks: bridges in a namespace of their own, with no link to the real machine.

add_namespace() {
  ip netns add "$1"
  ip -n "$1" link set lo up
}

add_network() {
  [ -e /run/netns/switch ] || add_namespace switch
  ip -n switch link add "$1" up type bridge
}

links=0

# attach HOST NETWORK ADDRESS
attach() {
  local port=port$((links += 1))
  ip -n switch link add "$port" type veth peer name "$2" netns "$1"
  ip -n switch link set "$port" master "$2" up
  ip -n "$1" address add "$3/24" dev "$2"
  ip -n "$1" link set "$2" up
}

# For a laptop that is not on the lab's network: each gateway's sshd appears as a Unix socket.
reach_gateways_through_sockets() {
  local gateway
  for gateway in gateway.example jump.example; do
    ip netns exec laptop socat "UNIX-LISTEN:$LAB/$gateway.sock,fork,mode=600,user=$1" "TCP:$gateway:22,nodelay" &
    printf 'Host %s\nProxyCommand socat - UNIX-CONNECT:%s\n' "$gateway" "$LAB/$gateway.sock" >>/etc/ssh/ssh_config.lab
  done
}
