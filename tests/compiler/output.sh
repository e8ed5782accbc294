#!/bin/bash
# SPDX-License-Identifier: MIT
# What the code must look like for a warp to run it well.
# shellcheck source=tests/compiler/common.sh
source "$(dirname "$0")/common.sh"

cat >select.cl <<'END'
kernel void run(global float *p, global double2 *q)
{
    size_t i = get_global_id(0);
    p[i] = p[i] < 1 ? 2 * p[i] : select(p[i], 3.0f, (int)i);
    q[i] = select(q[i], q[i] * 2, isless(q[i], 1));
}
END
code=$(listing select.cl)
matches "a choice between floats is made on their bits" "$code" "*czero*"
is "with no branch, and no call for a builtin" "$(grep -cE ' (b(eq|ne|lt|ge)u?|jalr?) ' <<<"$code")" 0

cat >group.cl <<'END'
kernel void first(global float *p, local int *scratch, uchar3 tint)
{
    local float tile[100];
    tile[get_local_id(1)] = native_exp2(*p);
    barrier(CLK_LOCAL_MEM_FENCE);
    *p = tile[0];
}
kernel void second(void) {}
END
code=$(listing group.cl)
matches "objdump names the custom instructions" "$code" \
    "*hd.id a?, local.y*hd.barrier*hd.exit*"
matches "and the special functions" "$code" "*hd.exp2*"
matches "local memory is counted kernel by kernel" "$code" \
    "*kernel first*local memory: 400 bytes*kernel second*local memory: 0 bytes*"
matches "arguments are laid out by OpenCL's rules" "$code" "*at 16, 4 bytes: uchar3 tint*"

"$heddle" cc group.cl -o group.bin
matches "stock tools read the line table" "$(llvm-objdump-22 -d -l group.bin)" "*group.cl:5*"
