#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# install.sh install|uninstall: copies what `make` built to $DESTDIR$PREFIX, or removes it again.
# shellcheck source=tools/setup/common.sh
source "$(dirname "$0")/../setup/common.sh"

prefix=${PREFIX:-/usr/local}
# make leaves a ~ as it is.
[[ $prefix != '~'/* ]] || prefix=$HOME/${prefix#*/}
[[ $prefix == /* && $prefix != *$'\n'* ]] || die "PREFIX must be an absolute path, not '$prefix'"
prefix=$(realpath --canonicalize-missing --no-symlinks "$prefix")
prefix=${prefix%/}
destination=${DESTDIR:+$(realpath --canonicalize-missing "$DESTDIR")}
# The ICD loader looks in /etc alone.
settings=$prefix/etc
[[ $prefix != /usr && $prefix != /usr/local ]] || settings=/etc
list=$prefix/lib/heddle/installed.txt

check_writable() {
    local folder=$destination$1/
    while [[ ! -e $folder ]]; do folder=$(dirname "$folder"); done
    [[ -d $folder && -w $folder ]] ||
        die "cannot write in $folder: use sudo, or another place, as in PREFIX=~/.local"
}

# Under sudo the build stays the user's, with the user's cache.
build() {
    local as_user=()
    ((EUID != 0)) || [[ -z ${SUDO_USER:-} || -O $top ]] || as_user=(runuser --user "$SUDO_USER" --)
    "$top/tools/setup/packages.sh" install build
    "${as_user[@]}" make -C "$top" --no-print-directory
}

# The list has each folder after its contents. Folders that others use stay.
remove_installed() {
    local path
    while IFS= read -r path; do
        if [[ ! -d $destination$path ]]; then
            rm -f "$destination$path"
        elif [[ ${path#"$prefix"} == *heddle* && $path == "$prefix"/* ]]; then
            rmdir --ignore-fail-on-non-empty "$destination$path"
        fi
    done <"$destination$list"
}

# A file at a time, so that the folders which exist keep their owners, modes and links.
copy_files() {
    local path
    while IFS= read -r path; do
        [[ ! -d $1$path ]] || continue
        mkdir -p "$destination${path%/*}"
        cp -P --remove-destination "$1$path" "$destination$path"
    done < <(echo "$list" && cat "$1$list")
}

install_all() {
    # shellcheck source=tools/package/contents.sh
    source "$top/tools/package/contents.sh"
    local package
    image=$(mktemp -d)
    trap 'rm -rf "$image"' EXIT
    for package in "${packages[@]}"; do
        lay_out "$package" "$image/$package" "$prefix" "$settings"
        cp -rlP --no-target-directory "$image/$package" "$image/all"
    done
    touch "$image/all$list"
    find "$image/all" -mindepth 1 -depth -printf '/%P\n' >"$image/all$list"
    [[ ! -f $destination$list ]] || remove_installed
    copy_files "$image/all"
    say "Installed in $destination$prefix; try '$prefix/bin/heddle doctor'"
}

check_writable "$prefix"
check_writable "$settings"
case ${1:-} in
install)
    build
    install_all
    ;;
uninstall)
    [[ -f $destination$list ]] || die "'make install' has put nothing in $destination$prefix"
    remove_installed
    ;;
*) die "usage: install.sh install|uninstall" ;;
esac
