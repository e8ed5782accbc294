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
    make -s -C "$kernel/build" M="$farm" -j "$jobs" CONFIG_DEBUG_INFO_BTF_MODULES= KCFLAGS=-g "$@" modules >&2
}

# quicken_module NAME: adds a copy that modprobe prefers, without compression, type data or
# signature, which an emulated CPU is slow at.
quicken_module() {
    local pattern="/${1//[-_]/[-_]}\.ko\$" path name
    ! grep -q "$pattern" "$kernel/modules/modules.builtin" || return 0
    path=$(grep "$pattern" "$kernel/modules/modules.order") ||
        die "the $flavour kernel has no module '$1'"
    [[ ! -f $modules/updates/${path##*/} ]] || return 0
    xz --decompress --force --stdout "$kernel/modules/$path"* >"$modules/updates/${path##*/}"
    objcopy --remove-section .BTF "$modules/updates/${path##*/}"
    for name in $(dependencies_of "$modules/updates/${path##*/}"); do
        quicken_module "$name"
    done
}

dependencies_of() {
    modinfo -F depends "$1" | tr , '\n' | sort
}

link_or_copy() {
    cp -rl "$@" 2>/dev/null || cp -r --remove-destination "$@"
}

# index_modules DIR: makes it a root with all the kernel's modules, and the driver.
index_modules() {
    local modules=$1/lib/modules/$release name
    say "Indexing the modules of the $flavour kernel"
    mkdir -p "$modules"/{extra,updates}
    cp "$kernel"/modules/modules.{order,builtin,builtin.modinfo} "$modules"
    [[ ! -d $kernel/modules/kernel ]] || link_or_copy "$kernel/modules/kernel" "$modules"
    for name in $(dependencies_of "$farm/heddle.ko") $(grep -v '^#' "$module_list"); do
        quicken_module "$name"
    done
    cp "$farm/heddle.ko" "$modules/extra"
    depmod --basedir "$1" "$release"
    rm "$modules/extra/heddle.ko"
}

# Indexing takes a while, so it is done again only when the driver's part in the index changes.
stage_root() {
    local release index driver
    release=$(sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' "$kernel/build/include/generated/utsrelease.h")
    index=$cache/modules-$({
        stat -c '%n %y' "$kernel/vmlinux"
        dependencies_of "$farm/heddle.ko"
        modinfo -F alias "$farm/heddle.ko"
        modinfo -F softdep "$farm/heddle.ko"
        declare -f quicken_module index_modules | cat - "$module_list"
    } | digest)
    if ! is_current "$staged/.index" "$index" || [[ ! -d $staged/root ]]; then
        make_once "$index" index_modules
        mkdir -p "$staged"
        rm -rf "$staged"/{.index,root}
        link_or_copy -T "$index" "$staged/root"
        echo "$index" >"$staged/.index"
    fi
    driver=$staged/root/lib/modules/$release/extra/heddle.ko
    objcopy --strip-debug "$farm/heddle.ko" "$driver.partial"
    mv "$driver.partial" "$driver"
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
    echo "$kernel" >"$staged/.kernel"
    echo "$key" >"$staged/.stamp"
fi
echo "$flavour"
