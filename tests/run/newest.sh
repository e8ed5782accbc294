#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Debian's newest kernel, in one boot. `make test-newest` runs the driver's tests there.
# shellcheck disable=SC2016 # quoted scripts are for the shell that heddle starts
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"

cat >hello.c <<'END'
#include <linux/module.h>
static int __init hello_init(void) { WARN_ON(1); return 0; }
module_init(hello_init);
MODULE_DESCRIPTION("A warning");
MODULE_LICENSE("Dual MIT/GPL");
END
echo 'obj-m := hello.o' >Makefile
is "a module builds for it without a warning" "$(outcome "$heddle" kbuild --kernel newest -s)" "0 "

report=$(outcome "$heddle" run --kernel newest --root sh -c 'uname -r && "$0" >/dev/null && echo ran && insmod hello.ko' \
    "$HEDDLE_STAGE/lib/heddle/examples/vector_add")
release=$(grep -m 1 -oE '[0-9]+\.[0-9]+\.[0-9]+\+deb.*' <<<"$report")
is "it is newer than the stock kernel" "$(printf '%s\n' 6.13 "$release" | sort -V | head -n 1)" 6.13
matches "the driver runs a kernel there" "$report" $'*\nran\n*'
matches "the module's warning is the first, and has its line" "$report" "125 *reported a bug (WARNING: *) at hello.c:2; *"

# shellcheck source=/dev/null # DKMS reads it as shell too
pattern=$(source "$HEDDLE_SOURCE/tools/package/dkms.conf" && echo "$BUILD_EXCLUSIVE_KERNEL")
is "DKMS builds for it and for 6.12, but for no older kernel" \
    "$(printf '%s\n' "$release" 6.12.1-amd64 6.1.0-9-amd64 | grep -cE "$pattern")" 2

# An apt that finds a mirror, but cannot reach it.
mkdir bin
install /dev/stdin bin/apt-get <<'END'
#!/bin/sh
[ "$1" = indextargets ] && echo "stable main http://mirror.invalid/debian/"
END
matches "without a network, its first use says so" \
    "$(PATH=$PWD/bin:$PATH HEDDLE_BUILD_CACHE=$PWD/empty outcome "$heddle" run --kernel newest true)" \
    "125 *the newest kernel is fetched on first use, but Debian's mirror cannot be reached"
