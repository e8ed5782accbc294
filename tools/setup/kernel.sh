#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Gets a guest kernel into the cache, and prints the folder that holds it.
#
#   kernel.sh stock     Debian's binary kernel, unpacked
#   kernel.sh FLAVOUR   a kernel built from source with FLAVOUR.config, such as debug
#   kernel.sh PATH      a tree that has been built, as it is; any other as with debug.config
#   kernel.sh source    that source: Debian's linux-source-6.12, or $KERNEL_TREE, which is only read
#
# A kernel's folder has vmlinux (PVH), build/ (to compile modules against) and modules/.
# shellcheck source=tools/setup/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=tools/setup/debian.sh
source "$top/tools/setup/debian.sh"

# The DRM API moves within 6.12.y, so take the release that the driver is tested on while it lasts.
preferred_release=6.12.122

stock_release() {
    local releases
    update_archive host
    releases=$(in_archive host apt-cache pkgnames linux-headers-6.12. |
        sed -n 's/^linux-headers-\(6\.12\.[0-9]*+deb[0-9.+]*\)-amd64$/\1/p' | sort -V)
    [[ $releases ]] || die "the Debian mirror has no 6.12 kernel for this release"
    grep -m 1 -F "$preferred_release+" <<<"$releases" || tail -n 1 <<<"$releases"
}

source_version() {
    update_archive host
    in_archive host apt-cache show --no-all-versions linux-source-6.12 | sed -n 's/^Version: //p'
}

read_number() {
    od --address-radix=n --skip-bytes="$2" --read-bytes="$3" --format="u$3" "$1"
}

# A bzImage's header says where the compressed ELF is (Documentation/arch/x86/boot.rst). The
# payload's last four bytes hold its size, and are no part of the stream.
extract_vmlinux() {
    local start length decompress=xz
    start=$((($(read_number "$1" 0x1f1 1) + 1) * 512 + $(read_number "$1" 0x248 4)))
    length=$(($(read_number "$1" 0x24c 4) - 4))
    if (($(read_number "$1" "$start" 4) == 0xfd2fb528)); then
        decompress=zstd
    fi
    dd if="$1" iflag=skip_bytes,count_bytes skip="$start" count="$length" bs=1M status=none |
        "$decompress" --decompress
}

unpack_stock() {
    local release=$1 dir=$2 headers=usr/src/linux-headers-$1
    unpack_packages host "$dir" "linux-kbuild-$release" "linux-headers-$release"-{common,amd64} \
        "linux-image-$release-amd64-unsigned"
    extract_vmlinux "$dir/boot/vmlinuz-$release-amd64" >"$dir/vmlinux"
    echo "include ${dir%.partial}/$headers-common/Makefile" >"$dir/$headers-amd64/Makefile"
    # Without this file Kbuild makes no BTF for modules, and so needs no pahole.
    rm -f "$dir/$headers-amd64/vmlinux"
    ln -s "$headers-amd64" "$dir/build"
    ln -sr "$(find "$dir" -type d -path "*/lib/modules/$release-amd64")" "$dir/modules"
}

get_stock() {
    local release
    release=$(cached_version linux-stock-) || release=$(stock_release)
    make_once "$cache/linux-stock-$release" unpack_stock "$release"
    echo "$cache/linux-stock-$release"
}

unpack_source() {
    unpack_packages host "$1/package" linux-source-6.12
    say "Unpacking the kernel's source"
    tar -x -f "$1/package/usr/src/linux-source-6.12.tar.xz" -I 'xz -T0' -C "$1" --strip-components=1
    rm -r "$1/package"
}

get_source() {
    local version
    if [[ ${KERNEL_TREE:-} ]]; then
        [[ -f $KERNEL_TREE/Kbuild && -f $KERNEL_TREE/drivers/accel/Kconfig ]] ||
            die "$KERNEL_TREE is not the source tree of a recent Linux"
        realpath "$KERNEL_TREE"
        return
    fi
    version=$(cached_version linux-source-) || version=$(source_version)
    make_once "$cache/linux-source-$version" unpack_source
    echo "$cache/linux-source-$version"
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
    logged "Configuring the $flavour kernel" "$dir/configure.log" \
        kbuild KCONFIG_ALLCONFIG="$fragment" allnoconfig
    dropped=$(grep ^CONFIG_ "$fragment" | grep -vxFf "$dir/build/.config" || true)
    [[ -z $dropped ]] || die "the kernel's configuration did not take: ${dropped//$'\n'/ }"
}

strip_vmlinux() {
    if [[ $1/build/vmlinux -nt $1/vmlinux ]]; then
        objcopy --strip-all "$1/build/vmlinux" "$1/vmlinux.partial"
        mv "$1/vmlinux.partial" "$1/vmlinux"
    fi
}

build_flavour() {
    local flavour=$1 fragment=$top/tools/setup/$1.config source dir key
    [[ -f $fragment ]] || die "no kernel flavour '$flavour': there is no $fragment"
    source=$(get_source)
    dir=$cache/linux-$flavour-$(digest <<<"$source")
    key=$(declare -f kbuild | cat - "$fragment" "$top"/tools/setup/{debug.Kconfig,pciehp-lockdep.h} | digest)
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

case ${1:?usage: kernel.sh stock|source|FLAVOUR|PATH} in
stock) get_stock ;;
source) get_source ;;
*/*) adopt_tree "$1" ;;
*) build_flavour "$1" ;;
esac
