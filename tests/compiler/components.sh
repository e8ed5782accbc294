#!/bin/bash
# SPDX-License-Identifier: MIT
# A store to part of a vector writes that part alone, so that it cannot undo a neighbour's.
# shellcheck source=tests/compiler/common.sh
source "$(dirname "$0")/common.sh"

# PARAMETER | STATEMENT | the offset of each store that the code may have
cases=(
    'global float4 *v | v->y = x | 4'
    'global int4 *v | v->w += x | 12'
    'global int4 *v | v->z++ | 8'
    'global int4 *v | v->xy += (int2)(1, 2) | 0 4'
    'global int4 *v | v->wx = v->xw | 0 12'
    'global short8 *v | v->hi = x | 8 10 12 14'
    'global uchar16 *v | v->odd.lo.even = x | 1 5'
    'global long4 *v | (*v)[2] = x | 16'
    'global float3 *v | v->y = x | 4'
    'global float3 *v | v->hi = x | 8'
    'global double3 *v | v->even *= x | 0 16'
    'global half4 *v | v->s2 = x | 4'
    'volatile global int2 *v | v->y = x | 4'
    'global struct pair *v | v->second.z = x | 24'
    'local int4 *v | v->yz = x | 4 8'
    'global int4 *v | set_generic(v, x) | 12'
    'global int4 *v | if (x) v->y = 2; else v->x = 1 | 0 4'
    'global int4 *v | if (x & 1) v->x = 5; if (x & 2) v->z = 6 | 0 8'
    'global float4 *v | v->x = native_sin((float)x); v->y = native_cos((float)x) | 0 4'
    'global int4 *restrict v | for (int i = 0; i < x; i++) v->y = v->y * x + i | 4'
    # These set the whole vector, though with a value that it once had.
    'global int2 *v | int2 old = *v; barrier(CLK_GLOBAL_MEM_FENCE); old.x = x; *v = old | 0 4'
    'global int2 *v | *v = (int2)(x, v->x) | 0 4'
)

{
    echo '#pragma OPENCL EXTENSION cl_khr_fp16 : enable'
    echo 'struct pair { int first; int4 second; };'
    echo 'static void set_generic(int4 *v, int x) { v->w = x; }'
    for i in "${!cases[@]}"; do
        IFS='|' read -r parameter statement _ <<<"${cases[i]}"
        echo "kernel void case$i($parameter, int x) { $statement; }"
    done
} >cases.cl

# Prints the cases whose stores are not as listed.
wrong_cases() {
    local code offsets
    code=$(listing "$@")
    for i in "${!cases[@]}"; do
        offsets=$(sed -n "/^case$i:/,/^\$/s/.* f\?s[bhwd] [a-z0-9]*, \([0-9]*\)([^s].*/\1/p" <<<"$code" |
            sort -nu | xargs)
        [[ ${cases[i]} == *"| $offsets" ]] || echo "${cases[i]}, not $offsets"
    done
}

is "from source" "$(wrong_cases -cl-std=CL2.0 cases.cl)" ""
spirv=(clang-22 --target=spirv64 -cl-std=CL2.0 -O2 -c cases.cl -o cases.spv)
"${spirv[@]}"
is "from optimised SPIR-V" "$(wrong_cases cases.spv)" ""
# With -O0 the stores would stay in functions of their own.
"${spirv[@]}" -Xclang -disable-llvm-passes
is "from unoptimised SPIR-V" "$(wrong_cases cases.spv)" ""

echo 'kernel void run(global int8 *v, int i) { (*v)[i] = 1; }' >indexed.cl
is "an index that is not constant" "$(listing indexed.cl | grep -c ' sw ')" 1
