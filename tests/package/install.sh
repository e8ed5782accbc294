#!/bin/bash
# SPDX-License-Identifier: MIT
# `make install`, and the installed Heddle on its own.
# shellcheck disable=SC2016 # quoted scripts are for other shells
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"

prefix="/opt/my heddle"
installed=$work/root$prefix
cache=${HEDDLE_BUILD_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/heddle/build}

make_in_source() {
    make --no-print-directory -C "$HEDDLE_SOURCE" "$@"
}

# Runs a command as an ordinary user, for whom the checkout and the build cache are empty.
as_stranger() {
    local enter=(--map-current-user --keep-caps) become=(--ambient-caps=-all)
    ((EUID != 0)) || enter=() become=(--reuid=65534 --regid=65534 --clear-groups)
    unshare --mount "${enter[@]}" sh -c 'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@"' \
        sh "$cache" "$HEDDLE_SOURCE" setpriv "${become[@]}" env -i PATH="$installed/bin:/usr/bin:/bin" HOME="$PWD" "$@"
}

# completions WORD...: what Tab offers for the last word.
completions() (
    # shellcheck source=tools/package/completion.bash
    source "$installed/share/bash-completion/completions/heddle"
    COMP_WORDS=(heddle "$@") COMP_CWORD=$#
    _heddle "$installed/bin/heddle" "${*: -1}"
    echo "${COMPREPLY[*]}"
)

matches "a relative PREFIX is refused" "$(outcome make_in_source install PREFIX=here)" "2 *absolute path, not 'here'*"
mkdir -p "$installed/bin"
echo mine >"$installed/bin/other"
matches "make install takes PREFIX and DESTDIR" \
    "$(outcome make_in_source install PREFIX="$prefix" DESTDIR="$work/root")" "0 *Installed in $installed;*"
is "the ICD file names the place without DESTDIR" "$(<"$installed/etc/OpenCL/vendors/heddle.icd")" \
    "$prefix/lib/heddle/libheddle-opencl.so"
is "no link leads out" "$(find "$installed" -type l \( -lname '/*' -o -xtype l \))" ""
matches "heddle --version" "$("$installed/bin/heddle" --version)" 'heddle [0-9]*.[0-9]*.[0-9]*'

chmod a+rx "$work" && chmod a+rwx .
if reason=$(as_stranger true 2>&1); then
    is "a stranger sees no checkout" "$(as_stranger ls -A "$HEDDLE_SOURCE" 2>/dev/null)" ""
    matches "and runs kernels, hosted and in the guest" "$(outcome as_stranger heddle doctor)" \
        "0 *ok       a kernel in the guest*Heddle works."
    matches "with presets and tools" \
        "$(outcome as_stranger heddle prof --hosted --preset fermi "$installed/lib/heddle/examples/vector_add")" \
        "0 *Largest cost*"
    printf '%s\n' '#include <linux/module.h>' '#include <heddle/heddle_regs.h>' 'MODULE_LICENSE("GPL");' >hello.c
    echo 'obj-m := hello.o' >Kbuild
    matches "builds a module, and loads it and any of the kernel's" "$(outcome as_stranger sh -c 'heddle kbuild &&
        heddle run --no-driver --root sh -c "insmod hello.ko && modprobe dummy && lsmod"')" "0 *dummy*hello*"
    matches "kunit says what it needs" "$(outcome as_stranger heddle kunit)" "125 *of a checkout"
else
    skip "the installed Heddle runs without the checkout" "no mount namespace: $reason"
fi

export PKG_CONFIG_PATH=$installed/share/pkgconfig
for header in "$installed"/include/heddle/*.h; do
    echo "#include <heddle/${header##*/}>" >"${header##*/}.c"
done
is "each header compiles alone, with pkg-config's flags" \
    "$(pkg-config --cflags heddle | outcome xargs gcc -Wall -Werror -fsyntax-only ./*.h.c)" "0 "
is "a program can link the runtime directly" "$(outcome gcc -DCL_TARGET_OPENCL_VERSION=300 -o linked \
    "$installed"/share/doc/heddle/examples/{vector_add,example}.c -L"$installed/lib/heddle" \
    -Wl,-rpath,"$installed/lib/heddle" -lOpenCL -lm)" "0 "
cp "$installed/share/doc/heddle/examples/vector_add.cl" .
matches "and runs" "$(HEDDLE_HOSTED=1 outcome ./linked)" "0 *"

is "the man page is well formed" "$(outcome mandoc -T lint -W warning "$installed/share/man/man1/heddle.1.gz")" "0 "
matches "and has each command's options" "$(mandoc -T ascii "$installed/share/man/man1/heddle.1.gz" |
    sed 's/.\x08//g')" "*heddle run *--compute-units N*heddle xfer *--link LINK*heddle doctor*"

is "Tab completes commands" "$(completions d)" "down debug dump doctor"
is "options" "$(completions run --vram 1G --ho)" "--hosted"
is "their values" "$(completions run --engine '')" "interp jit auto"
is "with hyphens too" "$(completions kbuild --kernel new)" "newest newest-debug"
is "faults" "$(completions inject firmware)" "firmware-crash firmware-hang"
is "and programs" "$(completions check -- clinf | tr ' ' '\n' | sort -u)" clinfo
is "but leaves a program's own options alone" "$(completions run clinfo --ho)" ""

is "make uninstall" "$(outcome make_in_source uninstall PREFIX="$prefix" DESTDIR="$work/root")" "0 "
is "leaves only what was there" "$(find "$installed" ! -type d)" "$installed/bin/other"
