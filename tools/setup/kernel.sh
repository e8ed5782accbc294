#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Gets a guest kernel into the cache, and prints the folder that holds it.
#
#   kernel.sh stock|newest     one of Debian's binary kernels, unpacked
#   kernel.sh FLAVOUR          a kernel built from source with FLAVOUR.config, such as debug
#   kernel.sh newest-FLAVOUR   the same, from the source of the newest
#   kernel.sh PATH             a tree that has been built, as it is; any other as with debug.config
#   kernel.sh source           that source: Debian's linux-source-6.12, or $KERNEL_TREE, which is only read
#
# A kernel's folder has vmlinux (PVH), build/ (to compile modules against) and modules/.
# shellcheck source=tools/setup/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=tools/setup/debian.sh
source "$top/tools/setup/debian.sh"
# shellcheck source=tools/setup/debian-kernel.sh
source "$top/tools/setup/debian-kernel.sh"

# package_version ARCHIVE PACKAGE
package_version() {
    update_archive "$1"
    in_archive "$1" apt-cache show --no-all-versions "$2" | sed -n 's/^Version: //p'
}

# unpack_source ARCHIVE VERSION DIR
unpack_source() {
    local package
    package=linux-source-$(grep -oE '^[0-9]+\.[0-9]+' <<<"$2")
    unpack_packages "$1" "$3/package" "$package"
    say "Unpacking the kernel's source"
    tar -x -f "$3/package/usr/src/$package.tar.xz" -I 'xz -T0' -C "$3" --strip-components=1
    rm -r "$3/package"
}

get_source() {
    local version
    if [[ ${KERNEL_TREE:-} ]]; then
        [[ -f $KERNEL_TREE/Kbuild && -f $KERNEL_TREE/drivers/accel/Kconfig ]] ||
            die "$KERNEL_TREE is not the source tree of a recent Linux"
        realpath "$KERNEL_TREE"
        return
    fi
    version=$(cached_version linux-source-) || version=$(package_version host linux-source-6.12)
    make_once "$cache/linux-source-$version" unpack_source host "$version"
    echo "$cache/linux-source-$version"
}

get_newest_source() {
    local version
    version=$(cached_version linux-newest-source-) ||
        version=$(newest_release >/dev/null && package_version "$newest_archive" linux-source)
    make_once "$cache/linux-newest-source-$version" unpack_source "$newest_archive" "$version"
    echo "$cache/linux-newest-source-$version"
}

# The PVH entry in enlighten.c runs before KASAN is set up, so it must not call memcmp(), as it
# would with GCC 14.
kbuild() {
    make -C "$source" O="$dir/build" KBUILD_KCONFIG="$dir/Kconfig" -j "$jobs" \
        CFLAGS_enlighten.o=-minline-all-stringops \
        CFLAGS_pciehp_{pci,hpc}.o="-include $dir/pciehp-lockdep.h" "$@"
}

configure() {
    local dropped
    cat "$source/Kconfig" "$top/tools/setup/debug.Kconfig" >"$dir/Kconfig"
    install -C -m 644 "$top/tools/setup/pciehp-lockdep.h" "$dir"
    # Of the lines about one option, the last holds.
    awk 'match($0, /^(# )?CONFIG_[A-Za-z0-9_]+/) { name = substr($0, 1, RLENGTH); sub(/^# /, "", name); last[name] = $0 }
        END { for (name in last) print last[name] }' "${fragments[@]}" >"$dir/wanted.config"
    logged "Configuring the $flavour kernel" "$dir/configure.log" \
        kbuild KCONFIG_ALLCONFIG="$dir/wanted.config" allnoconfig
    dropped=$(grep ^CONFIG_ "$dir/wanted.config" | grep -vxFf "$dir/build/.config" || true)
    [[ -z $dropped ]] || die "the kernel's configuration did not take: ${dropped//$'\n'/ }"
}

strip_vmlinux() {
    if [[ $1/build/vmlinux -nt $1/vmlinux ]]; then
        objcopy --strip-all "$1/build/vmlinux" "$1/vmlinux.partial"
        mv "$1/vmlinux.partial" "$1/vmlinux"
    fi
}

build_flavour() {
    local flavour=$1 fragments=("$top/tools/setup/${1#newest-}.config") source dir key
    [[ -f ${fragments[0]} ]] || die "no kernel flavour '$flavour': there is no ${fragments[0]}"
    if [[ $flavour == newest-* ]]; then
        source=$(get_newest_source)
    else
        source=$(get_source)
    fi
    grep -qx 'VERSION = 6' "$source/Makefile" || fragments+=("$top/tools/setup/newest.config")
    dir=$cache/linux-$flavour-$(digest <<<"$source")
    key=$(declare -f kbuild | cat - "${fragments[@]}" "$top"/tools/setup/{debug.Kconfig,pciehp-lockdep.h} | digest)
    # Only Kbuild can tell whether the user's tree has changed.
    if ! is_current "$dir/.stamp" "$key" || [[ ${KERNEL_TREE:-} ]]; then
        "$top/tools/setup/packages.sh" check debug
        lock "linux-$flavour"
        mkdir -p "$dir"/{build,modules}
        rm -f "$dir/.stamp"
        configure
        logged "Building the $flavour kernel" "$dir/build.log" kbuild vmlinux modules
        cp "$dir"/build/modules.{order,builtin,builtin.modinfo} "$dir/modules"
        strip_vmlinux "$dir"
        echo "$key" >"$dir/.stamp"
    fi
    echo "$dir"
}

# The guest has no other way to boot, to reach the host's files, or to load the driver.
check_tree() {
    local option
    for option in PVH BLK_DEV_INITRD DEVTMPFS FHANDLE VIRTIO_FS VIRTIO_CONSOLE MODULES \
        DRM_ACCEL DRM_GPUVM DRM_SCHED DRM_GEM_SHMEM_HELPER DRM_TTM_HELPER HMM_MIRROR; do
        grep -q "^CONFIG_$option=" "$1/.config" ||
            die "$1 is built without CONFIG_$option; tools/setup/debug.config has what the guest needs"
    done
}

adopt_tree() {
    local tree dir
    [[ -d $1 ]] || die "there is no Linux tree at $1"
    tree=$(realpath "$1")
    if [[ ! -f $tree/vmlinux ]]; then
        KERNEL_TREE=$tree build_flavour debug
        return
    fi
    check_tree "$tree"
    dir=$cache/linux-tree-$(digest <<<"$tree")
    lock "${dir##*/}"
    if [[ $tree/vmlinux -nt $dir/vmlinux ]]; then
        rm -rf "$dir"
        mkdir -p "$dir"
        ln -s "$tree" "$dir/build"
        logged "Collecting the modules of $tree" "$dir/install.log" \
            make -C "$tree" INSTALL_MOD_PATH="$dir" modules_install
        ln -sr "$dir"/lib/modules/* "$dir/modules"
        strip_vmlinux "$dir"
    fi
    echo "$dir"
}

case ${1:?usage: kernel.sh stock|newest|source|FLAVOUR|PATH} in
stock) get_stock ;;
newest) get_newest ;;
source) get_source ;;
*/*) adopt_tree "$1" ;;
*) build_flavour "$1" ;;
esac
