#!/bin/bash
# SPDX-License-Identifier: MIT
# The Debian packages, unpacked in a folder of the test's.
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"

version=$("$heddle" --version | cut -d ' ' -f 2)

# unpack FOLDER PACKAGE...
unpack() {
    local package
    for package in "${@:2}"; do
        dpkg-deb --extract "debs/${package}_$version"_*.deb "$1"
    done
}

contents() {
    local deb
    for deb in debs/*.deb; do
        dpkg-deb --contents "$deb"
    done
}

matches "the packages are made" "$(outcome "$HEDDLE_SOURCE/tools/package/deb.sh" debs)" "0 *"
contents >listing
is "no two hold the same file" "$(awk '!/^d/ { print $6 }' listing | sort | uniq -d)" ""
is "all is root's, and readable but not writable for others" "$(grep -vE '^(l|.rw.r-.r-. root/root)' listing)" ""
matches "apt can meet their dependencies" "$(outcome apt-get install --simulate --no-install-recommends \
    ./debs/heddle{,-opencl-icd,-firmware,-dev}_*.deb)" "0 *Inst heddle *"
matches "which name the libraries" "$(dpkg-deb --field debs/heddle_*.deb Depends)" "*libglib2.0-0*libllvm22*"

# A guest image needs no more than these.
unpack guest heddle-dkms heddle-firmware heddle-opencl-icd
is "the ICD is registered" "$(<guest/etc/OpenCL/vendors/heddle.icd)" /usr/lib/heddle/libheddle-opencl.so
matches "and runs kernels without the package heddle" "$(outcome "$heddle" run \
    env OCL_ICD_VENDORS="$PWD/guest/usr/lib/heddle/libheddle-opencl.so" "$HEDDLE_STAGE/lib/heddle/examples/vector_add")" "0 *"

kernel=$("$HEDDLE_SOURCE/tools/setup/kernel.sh" stock)/build
matches "the DKMS source builds on its own" \
    "$(outcome make -s -C "$kernel" M="$PWD/guest/usr/src/heddle-$version" modules)" "0 *"
module=guest/usr/src/heddle-$version/heddle.ko
is "and asks for the firmware that is shipped" \
    "$(outcome cmp "guest/usr/lib/firmware/$(/sbin/modinfo -F firmware "$module")" "$HEDDLE_STAGE"/lib/firmware/heddle/*)" "0 "

unpack host heddle
matches "heddle qemu finds its BIOS, and has the card, a disk and a network" "$(outcome host/usr/bin/heddle qemu -M q35 -S \
    -nodefaults -display none -monitor stdio -device pcie-root-port,id=port0 -device heddle,bus=port0 \
    -drive if=virtio,driver=null-co -nic user,model=virtio <<<$'info qtree\nquit')" \
    "0 *dev: virtio-blk-pci*dev: heddle*dev: virtio-net-pci*"
