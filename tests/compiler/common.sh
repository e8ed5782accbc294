# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# shellcheck source=tests/support/shell.sh
source "$(dirname "${BASH_SOURCE[0]}")/../support/shell.sh"

# listing ARGUMENT...: compiles, and prints the instructions or the complaint.
listing() {
    local binary=$work/binary.$BASHPID
    "$heddle" cc "$@" -o "$binary" 2>&1 && "$heddle" objdump "$binary"
}

# The constant that the code sets a register to.
stored_value() {
    listing "$@" | sed -n 's/.*addi a[0-9], zero, //p; /error/p'
}

storing() {
    echo "kernel void run(global int *out) { *out = $1; }"
}
