#!/bin/bash
# Adds a site with the real Grid Engine to a lab that is up, as the alias `gridengine`. Run it on the laptop, as root.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
LAB=/run/lab
PATH=$PATH:/usr/sbin:/sbin
umask 022
# shellcheck source=test/lab/machine.sh
. "$here/machine.sh"
# shellcheck source=test/lab/network.sh
. "$here/network.sh"
# shellcheck source=test/lab/sites.sh
. "$here/sites.sh"

links=$(ip -n switch -o link | wc -l)
site=$LAB/sites/gridengine
root=$site/opt/sge
packages=${GRID_ENGINE_PREFIX:?}/usr

# As sites have it: under $SGE_ROOT, and on the PATH only after the profile files.
install_grid_engine() {
  local architecture directory
  architecture=$("$packages/share/gridengine/util/arch")
  mkdir -p "$root"/{bin,lib,utilbin,default/common}
  cp -r "$packages/lib/gridengine" "$root/bin/$architecture"
  cp -r "$packages/share/gridengine"/{util,default-configuration} "$root/"
  for directory in lib utilbin; do ln -s "../bin/$architecture" "$root/$directory/"; done
  cp -n "$packages"/lib/*/libjemalloc.so.* /usr/lib/
  # Debian's build looks for its spooling library there.
  ln -s "/opt/sge/bin/$architecture" /usr/lib/gridengine
  cat >"$site/profile.d/sge.sh" <<PROFILE
export SGE_ROOT=/opt/sge SGE_CELL=default SGE_QMASTER_PORT=6444 SGE_EXECD_PORT=6445
PATH=/opt/sge/bin/$architecture:/opt/vtune/2025/bin64:\$PATH
PROFILE
}

start_site gridengine ge-login
add_account gridengine u400 60400 "$LAB/laptop/.ssh/id_ed25519.pub"
install_grid_engine
install_vtune "$site/opt/vtune/2025"

add_gateway gridengine ge-login 192.0.2.30 198.18.0.2
add_host gridengine ge01 198.18.0.11
add_host gridengine ge02 198.18.0.12
trust_host_key ge-login ge-login
printf '\nHost gridengine\nHostName ge-login\nUser u400\n' >>"$LAB/laptop/.ssh/config"

for host in ge-login ge01 ge02; do boot_host gridengine $host; done
for host in ge-login ge01 ge02; do
  timeout 30 sh -c "until [ -s $LAB/hosts/$host/pid ]; do sleep 0.05; done"
done
env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin nsenter -t "$(cat $LAB/hosts/ge-login/pid)" -m -n -u bash /opt/lab/gridEngineCell.sh
