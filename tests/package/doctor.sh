#!/bin/bash
# SPDX-License-Identifier: MIT
# `heddle doctor`, on copies of Heddle that are broken in one way each.
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"

copy="$work/a copy"
mend="to mend: make install PREFIX=$work/a?\ copy *"

# with_part PART COMMAND...: what the doctor says when PART holds COMMAND's output.
with_part() {
    rm -rf "$copy"
    copy_stage "$copy"
    rm "$copy/$1"
    "${@:2}" >"$copy/$1"
    chmod +x "$copy/$1"
    outcome "$copy/bin/heddle" doctor
}

needing_a_library() {
    echo 'int main(void) { return 0; }' >main.c
    gcc -shared -Wl,-soname,libslirp.so.99 -o libslirp.so main.c
    gcc main.c -Wl,--no-as-needed libslirp.so
    cat a.out
}

matches "an empty part" "$(with_part lib/heddle/builtins.bc true)" "1 *PROBLEM  $copy/lib/heddle/builtins.bc is *$mend"
matches "a missing library" "$(with_part lib/heddle/qemu/qemu-system-x86_64 needing_a_library)" \
    "1 *PROBLEM  the library libslirp.so.99 is missing*apt-get install libslirp99*"
matches "a damaged compiler" "$(with_part lib/heddle/heddle-compiler cat /bin/false)" \
    "1 *PROBLEM  compiling OpenCL C failed*$mend"
matches "damaged firmware" "$(with_part lib/firmware/heddle/heddle.bin seq 100)" \
    "1 *ok       compiling SPIR-V*PROBLEM  a kernel, hosted failed*firmware*$mend"
matches "a damaged kernel" "$(with_part lib/heddle/guest/stock/vmlinux seq 100)" \
    "1 *ok       a kernel, hosted*PROBLEM  a kernel in the guest failed*$mend"

matches "another platform's setting" "$(OCL_ICD_VENDORS=/etc outcome "$heddle" doctor)" "1 *to mend: unset OCL_ICD_VENDORS*"
matches "a cache that cannot be made" "$(HEDDLE_CACHE_DIR=/etc/passwd/cache outcome "$heddle" doctor)" \
    "1 *PROBLEM  programs cannot be cached: /etc/passwd*export HEDDLE_CACHE_DIR=*"
matches "no temporary folder" "$(TMPDIR=$work/none outcome "$heddle" doctor)" "1 *to mend: export TMPDIR=*"
is "an argument is refused" "$(outcome "$heddle" doctor --mend)" "2 heddle: 'heddle doctor' takes no arguments"
is "and nothing is left behind" "$(find "$TMPDIR" -mindepth 1 ! -name 'heddle-*.log')" ""
