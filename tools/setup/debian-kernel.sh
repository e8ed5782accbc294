# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154  # common.sh sets the variables
# Debian's binary kernels, unpacked in the cache: "stock" is the 6.12 of this machine's release,
# and "newest" is the one in Debian 13's backports.

# The DRM API moves within 6.12.y, so take the release that the driver is tested on while it lasts.
preferred_release=6.12.122
newest_suite=trixie
newest_archive=$newest_suite-backports

stock_release() {
    local releases
    update_archive host
    releases=$(in_archive host apt-cache pkgnames linux-headers-6.12. |
        sed -n 's/^linux-headers-\(6\.12\.[0-9]*+deb[0-9.+]*\)-amd64$/\1/p' | sort -V)
    [[ $releases ]] || die "the Debian mirror has no 6.12 kernel for this release"
    grep -m 1 -F "$preferred_release+" <<<"$releases" || tail -n 1 <<<"$releases"
}

newest_release() {
    update_archive $newest_archive ||
        die "the newest kernel is fetched on first use, but Debian's mirror cannot be reached"
    in_archive $newest_archive apt-cache depends linux-headers-amd64 |
        sed -n 's/.*Depends: linux-headers-\([0-9].*\)-amd64$/\1/p' | grep . ||
        die "the Debian mirror has no kernel in $newest_archive"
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

# arrange_kernel RELEASE DIR IMAGE: makes a kernel's folder of the packages unpacked in DIR.
arrange_kernel() {
    local release=$1 dir=$2 headers=usr/src/linux-headers-$1
    extract_vmlinux "$3" >"$dir/vmlinux"
    sed -i -e "s|^include .*|include ${dir%.partial}/$headers-common/Makefile|" \
        -e "s|^KBUILD_OUTPUT=.*|KBUILD_OUTPUT=${dir%.partial}/$headers-amd64|" "$dir/$headers-amd64/Makefile"
    # Without this file Kbuild makes no BTF for modules, and so needs no pahole.
    rm -f "$dir/$headers-amd64/vmlinux"
    ln -s "$headers-amd64" "$dir/build"
    ln -sr "$(find "$dir" -type d -path "*/lib/modules/$release-amd64")" "$dir/modules"
}

unpack_stock() {
    local release=$1 dir=$2
    unpack_packages host "$dir" "linux-kbuild-$release" "linux-headers-$release"-{common,amd64} \
        "linux-image-$release-amd64-unsigned"
    arrange_kernel "$release" "$dir" "$dir/boot/vmlinuz-$release-amd64"
}

get_stock() {
    local release
    release=$(cached_version linux-stock-) || release=$(stock_release)
    make_once "$cache/linux-stock-$release" unpack_stock "$release"
    echo "$cache/linux-stock-$release"
}

# use_own_libraries DIR FOLDER...: replaces each program in the FOLDERs with a script that runs it
# on the libraries unpacked in DIR.
use_own_libraries() {
    local dir=$1 libraries=${1%.partial}/usr/lib/x86_64-linux-gnu program
    shift
    find "$@" -type f -executable | while read -r program; do
        readelf --program-headers "$program" 2>/dev/null | grep INTERP >/dev/null || continue
        mv "$program" "$program.elf"
        # shellcheck disable=SC2016  # the script expands these
        printf '#!/bin/sh\nexec %s --library-path %s --argv0 "$0" %s "$@"\n' \
            "$libraries/ld-linux-x86-64.so.2" "$libraries" "${dir%.partial}${program#"$dir"}.elf" >"$program"
        chmod +x "$program"
    done
}

# A kernel's headers record what its compiler can do, so modules need that compiler. Like Kbuild's
# own programs, it needs a newer C library than Debian 12 has.
add_toolchain() {
    local dir=$1 variables=$1/build/.kernelvariables version
    version=$(sed -n 's/^CC = .*gcc-\([0-9]*\)$/\1/p' "$variables")
    unpack_packages $newest_suite "$dir" libc6 libelf1t64 libgmp10 libisl23 libmpc3 libmpfr6 libzstd1 zlib1g \
        {cpp,gcc}-"$version"-x86-64-linux-gnu
    use_own_libraries "$dir" "$dir"/usr/{bin,libexec,lib/linux-kbuild-*}
    echo "CC = ${dir%.partial}/usr/bin/x86_64-linux-gnu-gcc-$version" >>"$variables"
    # No BTF is made, so a different pahole is not worth a warning.
    # shellcheck disable=SC2016  # make expands this
    echo 'override CONFIG_PAHOLE_VERSION = $(PAHOLE_VERSION)' >>"$variables"
}

unpack_newest() {
    local release=$1 dir=$2
    unpack_packages $newest_archive "$dir" "linux-kbuild-$release" "linux-headers-$release"-{common,amd64} \
        linux-{base,binary-unsigned,modules}-"$release-amd64"
    arrange_kernel "$release" "$dir" "$dir/usr/lib/modules/$release-amd64/vmlinuz.unsigned"
    add_toolchain "$dir"
}

get_newest() {
    local release
    release=$(cached_version linux-newest-) || release=$(newest_release)
    make_once "$cache/linux-newest-$release" unpack_newest "$release"
    echo "$cache/linux-newest-$release"
}
