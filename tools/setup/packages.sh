#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# packages.sh check|install GOAL: names, or installs, what packages.txt lists and the system lacks.
# shellcheck source=tools/setup/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=tools/setup/debian.sh
source "$top/tools/setup/debian.sh"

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

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        die "there is no sudo; as root, run: $advice"
    fi
}

# install_missing [APT_OPTION...]
install_missing() {
    local apt_get=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=600 "$@")
    # One unreachable third-party source must not stop us; the install fails if it mattered.
    as_root "${apt_get[@]}" update || say "Some package indexes could not be updated; carrying on"
    as_root "${apt_get[@]}" install -y --no-install-recommends "${missing[@]}"
}

# The sources and their indexes are in a scratch folder, so that the system's stay as they are.
install_missing_with_security_archive() {
    say "Debian 12 has LLVM 22 only in its security archive; using that for this installation alone"
    scratch=$(mktemp -d)
    trap 'as_root rm -rf "$scratch"' EXIT
    # apt downloads as a user of its own.
    chmod 755 "$scratch"
    mkdir -p "$scratch/lists/partial"
    {
        [[ ! -f /etc/apt/sources.list ]] || awk 1 /etc/apt/sources.list
        security_source
    } >"$scratch/sources.list"
    install_missing -o "Dir::Etc::SourceList=$scratch/sources.list" \
        -o "Dir::State::Lists=$scratch/lists" -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache=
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
if [[ $release == 12 && ! $(system_security_mirror) ]]; then
    install_missing_with_security_archive
else
    install_missing
fi
