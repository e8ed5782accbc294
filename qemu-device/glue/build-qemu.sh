#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Builds QEMU 10.0 with the Heddle device and stages it in build/lib/heddle/qemu.
#
# The source is Debian 13's, or the tree in $QEMU_TREE, which is only read. The cache keeps one
# incremental build for each source and configuration, and one binary for each state of the glue.
# With --where, this only prints the folder that has that build's source/ and build/.
# shellcheck source=tools/setup/common.sh
source "$(dirname "$0")/../../tools/setup/common.sh"
# shellcheck source=tools/setup/debian.sh
source "$top/tools/setup/debian.sh"

glue=$top/qemu-device/glue
staged=$stage/lib/heddle/qemu
options=(
    --target-list=x86_64-softmmu --with-devices-x86_64=heddle
    --without-default-features --without-default-devices
    --enable-tcg --enable-kvm --enable-virtfs --enable-attr --enable-malloc-trim --enable-slirp
    --enable-trace-backends=log
    --disable-download --disable-install-blobs --disable-fdt --disable-debug-info --disable-werror
)
bios_files=(seabios/bios-256k.bin qemu/{kvmvapic.bin,linuxboot_dma.bin,pvh.bin,qboot.rom})

debian_version() {
    update_archive trixie
    in_archive trixie apt-cache showsrc --only-source qemu |
        sed -n 's/^Version: \([0-9]*:\)\?//p' | sort -V | tail -n 1
}

# QEMU needs a newer Meson than Debian 12 has, and its source package holds no BIOS.
unpack_tools() {
    unpack_packages trixie "$1" meson seabios qemu-system-data
}

unpack_debian_source() {
    download trixie source --download-only --only-source qemu
    logged "Unpacking QEMU $version" "$1/unpack.log" \
        dpkg-source --no-copy -x "$downloads/qemu_$version.dsc" "$1/source"
}

# A tree of links follows the user's later edits, and takes ours without passing them on.
link_user_source() {
    mkdir "$1/source"
    find "$QEMU_TREE" -mindepth 1 -maxdepth 1 ! -name .git ! -name build \
        -exec cp -rs -t "$1/source" {} +
}

# sed -i replaces a link by a file, so the user's tree stays as it was.
prepare_source() {
    if [[ ${QEMU_TREE:-} ]]; then link_user_source "$1"; else unpack_debian_source "$1"; fi
    sed -i "\$a subdir('heddle')" "$1/source/hw/meson.build"
    sed -i "\$a source heddle/Kconfig" "$1/source/hw/Kconfig"
    sed -i "s|^\( *\)'hw/misc',|&\n\1'hw/heddle',|" "$1/source/meson.build"
    "$glue/mend-tcg.sh" "$1/source"
    cp "$glue/devices.mak" "$1/source/configs/devices/x86_64-softmmu/heddle.mak"
}

# The headers that the glue takes from the rest of Heddle, directly or through one another.
shared_headers() {
    (cd "$top" && gcc -MM -MG -I. qemu-device/glue/*.c) | tr ' ' '\n' |
        awk '/^(uapi|uapi\/support|qemu-device)\/[^\/]*\.h$/' | sort -u
}

# Unchanged files keep their times, so only what changed is compiled.
copy_glue() {
    local header
    install -C -m 644 -D -t "$work/source/hw/heddle" "${glue_files[@]}"
    gcc -E -P -x c -I "$top" "$glue/trace-events.in" | tr ';' '\n' |
        sed -n 's/^ *heddle_/heddle_/p' >"$work/trace-events"
    install -C -m 644 "$work/trace-events" "$work/source/hw/heddle/trace-events"
    for header in "${headers[@]}"; do
        install -C -m 644 -D "$top/$header" "$work/source/include/$header"
    done
}

compile() (
    lock "${work##*/}"
    export PYTHONPATH=$tools/usr/lib/python3/dist-packages PYTHONDONTWRITEBYTECODE=1
    copy_glue
    mkdir -p "$work/build"
    cd "$work/build"
    if [[ ! -f configured ]]; then
        logged "Configuring QEMU" "$work/configure.log" \
            ../source/configure --python=/usr/bin/python3 "${options[@]}"
        touch configured
    fi
    logged "Building QEMU" "$work/build.log" ninja -j "$jobs" qemu-system-x86_64
    install qemu-system-x86_64 "$1"
)

configuration() {
    echo "${QEMU_TREE:-}" "${options[@]}" | cat - "$glue"/{devices.mak,mend-tcg.sh} | digest
}

if [[ ${QEMU_TREE:-} ]]; then
    [[ -f $QEMU_TREE/VERSION && -f $QEMU_TREE/qemu-options.hx ]] ||
        die "QEMU_TREE=$QEMU_TREE is not a QEMU source tree"
    QEMU_TREE=$(realpath "$QEMU_TREE")
    version=$(<"$QEMU_TREE/VERSION")
else
    version=$(cached_version qemu- "-$(configuration)") || version=$(debian_version)
fi
[[ $version == 10.0.* ]] || die "the glue is written for QEMU 10.0, not '$version'"

glue_files=("$glue"/{*.[ch],Kconfig,meson.build,trace-events.in})
mapfile -t headers < <(shared_headers)
tools=$cache/qemu-tools
work=$cache/qemu-$version-$(configuration)
product=$work/glue-$(cd "$top" && cat "${glue_files[@]}" "${headers[@]}" | digest)

if [[ ${1:-} == --where ]]; then
    echo "$work"
    exit 0
fi
# Only Ninja can tell whether the user's tree has changed.
if [[ -z ${QEMU_TREE:-} ]] && is_current "$staged/.stamp" "$product"; then
    exit 0
fi
make_once "$tools" unpack_tools
make_once "$work" prepare_source
mkdir -p "$staged"
rm -f "$staged/.stamp"
if [[ ${QEMU_TREE:-} ]]; then
    compile "$staged"
else
    make_once "$product" compile
    install "$product/qemu-system-x86_64" "$staged"
fi
install -m 644 -t "$staged" "${bios_files[@]/#/$tools/usr/share/}"
echo "$product" >"$staged/.stamp"
