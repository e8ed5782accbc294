#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# packages.sh check|install GOAL: names, or installs, what packages.txt lists and the system lacks.
# shellcheck source=tools/setup/common.sh
source "$(dirname "$0")/common.sh"

action=${1:?usage: packages.sh check|install GOAL}
goal=${2:?usage: packages.sh check|install GOAL}

missing_packages() {
    dpkg-query --show --showformat='${Package} ${db:Status-Status}\n' |
        awk -v goal="$goal" -v release="$release" '
            NR == FNR { if ($2 == "installed") installed[$1]; next }
            { sub("@" release "$", "", $1) }
            $1 ~ /^[a-z][^@]*$/ && ($2 == "build" || $2 == goal) && !($1 in installed) { print $1 }
        ' - "$top/tools/setup/packages.txt"
}

apt_get_as_root() {
    local command=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=600 "$@")
    if ((EUID == 0)); then
        "${command[@]}"
    elif command -v sudo >/dev/null; then
        sudo "${command[@]}"
    else
        die "there is no sudo; as root, run: $advice"
    fi
}

release=$(os_fact VERSION_ID)
[[ $(os_fact ID)/$release/$(uname -m) == debian/1[23]/x86_64 ]] ||
    die "set-up needs Debian 12 or 13 on x86-64, not $(os_fact PRETTY_NAME) on $(uname -m)"
mapfile -t missing < <(missing_packages)
((${#missing[@]})) || exit 0
advice="apt-get install --no-install-recommends ${missing[*]}"

[[ $action == install ]] ||
    die "packages are missing. 'make demo' or 'make test' installs them, or as root: $advice"
say "Installing Debian packages: ${missing[*]}"
# One unreachable third-party source must not stop us; the install fails if it mattered.
apt_get_as_root update || say "Some package indexes could not be updated; carrying on"
apt_get_as_root install -y --no-install-recommends "${missing[@]}"
