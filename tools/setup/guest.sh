#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# guest.sh FLAVOUR|PATH [KBUILD_ARGUMENT...]
# Builds the driver against a guest kernel, stages both in build/lib/heddle/guest/NAME, and prints
# that NAME.
# shellcheck source=tools/setup/common.sh
source "$(dirname "$0")/common.sh"

flavour=${1:?usage: guest.sh FLAVOUR|PATH [KBUILD_ARGUMENT...]}
shift
kernel=$("$top/tools/setup/kernel.sh" "$flavour")
[[ $flavour != */* ]] || flavour=tree-$(realpath "$flavour" | digest)
farm=$kmod_builds/$flavour
staged=$stage/lib/heddle/guest/$flavour
module_list=$top/tools/setup/guest-modules.txt

driver_sources() {
    find Kbuild kmod uapi -type f | sort
}

# Linux 6.12 writes a module's objects beside its sources, so it is given links to them.
build_driver() {
    is_current "$farm/.kernel" "$kernel" || rm -rf "$farm"
    mkdir -p "$farm"
    echo "$kernel" >"$farm/.kernel"
    find "$farm" -type l -delete
    cp -rs -t "$farm" "$top"/{Kbuild,kmod,uapi}
    say "Building the driver for the $flavour kernel"
    make -s -C "$kernel/build" M="$farm" -j "$jobs" KCFLAGS=-g "$@" modules >&2
}

# stage_module NAME: without compression, type data or signature, which an emulated CPU is slow at.
stage_module() {
    local pattern="/${1//[-_]/[-_]}\.ko\$" path
    ! grep -q "$pattern" "$kernel/modules/modules.builtin" || return 0
    [[ -z $(find "$modules" -regex ".*$pattern") ]] || return 0
    path=$(grep "$pattern" "$kernel/modules/modules.order") ||
        die "the $flavour kernel has no module '$1'"
    mkdir -p "$modules/${path%/*}"
    xz --decompress --force --stdout "$kernel/modules/$path"* >"$modules/$path"
    objcopy --remove-section .BTF "$modules/$path"
    stage_dependencies "$modules/$path"
}

stage_dependencies() {
    local name
    for name in $(modinfo -F depends "$1" | tr , ' '); do
        stage_module "$name"
    done
}

stage_root() {
    local root=$staged/root.partial release modules name
    release=$(sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' "$kernel/build/include/generated/utsrelease.h")
    modules=$root/lib/modules/$release
    rm -rf "$root"
    mkdir -p "$modules/extra"
    cp "$kernel"/modules/modules.{order,builtin,builtin.modinfo} "$modules"
    while read -r name; do
        objcopy --strip-debug "${name%.o}.ko" "$modules/extra/$(basename "$name" .o).ko"
    done <"$farm/modules.order"
    find "$modules/extra" -name '*.ko' | while read -r name; do
        stage_dependencies "$name"
    done
    grep -v '^#' "$module_list" | while read -r name; do
        stage_module "$name"
    done
    depmod --basedir "$root" "$release"
    rm -rf "$staged/root"
    mv "$root" "$staged/root"
}

# For GDB. Debian's kernel comes without symbols.
stage_symbols() {
    local vmlinux=$kernel/build/vmlinux
    [[ -f $vmlinux ]] || vmlinux=$kernel/vmlinux
    mkdir -p "$staged/symbols"
    ln -sf "$vmlinux" "$farm/heddle.ko" "$staged/symbols"
}

key=$(cd "$top" && driver_sources |
    xargs -d '\n' stat -c '%n %y' "$kernel/vmlinux" "$module_list" tools/setup/guest.sh | digest)
lock "guest-$flavour-$(digest <<<"$top")"
if (($#)) || ! is_current "$staged/.stamp" "$key" || [[ ! -f $farm/heddle.ko ]]; then
    build_driver "$@"
    stage_root
    stage_symbols
    install -C -m 644 "$kernel/vmlinux" "$staged"
    echo "$key" >"$staged/.stamp"
fi
echo "$flavour"
