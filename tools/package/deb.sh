#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# deb.sh [FOLDER]: makes Debian packages of what `make` built, by default in build/deb.
# shellcheck source=tools/setup/common.sh
source "$(dirname "$0")/../setup/common.sh"
# shellcheck source=tools/package/contents.sh
source "$top/tools/package/contents.sh"

output=$(realpath --canonicalize-missing "${1:-$stage/deb}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# dpkg's tools take their facts from a source package's debian/.
describe_source() {
    put debian "$packaging/debian/control"
    printf 'heddle (%s) unstable; urgency=medium\n\n  * Heddle %s.\n\n -- %s  %s\n' "$version" "$version" \
        "$(sed -n 's/^Maintainer: //p' debian/control)" "$(date -R)" >debian/changelog
}

find_libraries() {
    local programs
    mapfile -t programs < <(each_program "debian/$1" echo)
    touch "debian/$1.substvars"
    ((${#programs[@]} == 0)) ||
        dpkg-shlibdeps --warnings=0 -T"debian/$1.substvars" -l"debian/$1/usr/lib/heddle" "${programs[@]}"
}

make_package() {
    local root=debian/$1 script
    lay_out "$1" "$root" /usr /etc
    put "$root/usr/share/doc/$1" "$packaging/debian/copyright"
    cat "$top/LICENSES/MIT.txt" >>"$root/usr/share/doc/$1/copyright"
    gzip -9n <debian/changelog >"$root/usr/share/doc/$1/changelog.gz"
    mkdir "$root/DEBIAN"
    for script in postinst prerm; do
        [[ -f $packaging/debian/$1.$script ]] || continue
        fill "debian/$1.$script" "$root/DEBIAN/$script"
        chmod 755 "$root/DEBIAN/$script"
    done
    (
        cd "$root"
        [[ ! -d etc ]] || find etc -type f -printf '/%p\n' >DEBIAN/conffiles
        find usr -type f -exec md5sum {} + >DEBIAN/md5sums
    )
    find_libraries "$1"
    dpkg-gencontrol -p"$1" -P"$root" -T"debian/$1.substvars"
    dpkg-deb --root-owner-group -Zzstd -z3 --build "$root" "$output" >/dev/null
}

mkdir -p "$output"
describe_source
for package in "${packages[@]}"; do
    say "Packaging $package"
    make_package "$package"
done
say "The packages are in $output"
