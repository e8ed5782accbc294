#!/bin/bash
# SPDX-License-Identifier: MIT
# Small programs that ask for work without end are refused, or built the cheap way.
# shellcheck source=tests/compiler/common.sh
source "$(dirname "$0")/common.sh"

# levels COUNT LINE: a line for each level, with @ for its number and ? for the one below.
levels() {
    local line
    for ((i = 1; i <= $1; i++)); do
        line=${2//@/$i}
        echo "${line//\?/$((i - 1))}"
    done
}

repeat() {
    yes -- "$2" | head -n "$1" | tr -d '\n'
}

built() {
    outcome "$heddle" cc "$1" -o out.bin
}

{ echo '#define M0 1,'; levels 50 '#define M@ M? M? M? M?'; echo 'constant int a[] = {M50};'; } >macros.cl
matches "macros that multiply" "$(built macros.cl)" "1 *limit of * tokens"
{
    echo '#define TWICE(x) x##x'
    echo '#define EXPAND(x) TWICE(x)'
    echo "int $(repeat 50 'EXPAND(')a$(repeat 50 ')');"
} >paste.cl
matches "a name that doubles" "$(built paste.cl)" "1 *limit of 512 MiB"
printf '#if __INCLUDE_LEVEL__ < 50\n#include __FILE__\n#include __FILE__\n#endif\n' >self.cl
matches "includes that multiply" "$(built self.cl)" "1 *limit of 50000 times"
mkfifo pipe.h
echo '#include "pipe.h"' >pipe.cl
matches "an include that never ends" "$(built pipe.cl)" "1 *limited to regular files*"
echo 'constant int table[] = {[0 ... 2000000000] = 1};' >table.cl
matches "a huge initialiser" "$(built table.cl)" "1 *more memory*limit of * MiB"
storing "$(repeat 2000000 '~')*out" >deep.cl
matches "a deep expression" "$(built deep.cl)" "1 *limit of 256 MiB of stack"

{
    echo '#define M0 out[*out] /= out[1],'
    levels 17 '#define M@ M? M?'
    storing '(M17 0)'
} >slow.cl
matches "more work than there is time for" "$(HEDDLE_BUILD_SECONDS=0.2 built slow.cl)" \
    "1 *limit of 0.2 s of processor time*"
matches "a limit that is no number" "$(HEDDLE_BUILD_SECONDS=soon built slow.cl)" "1 *not 'soon'*"

{
    echo 'OpCapability Addresses OpCapability Kernel OpCapability Linkage'
    echo 'OpMemoryModel Physical64 OpenCL %t0 = OpTypeInt 32 0'
    levels 50 '%t@ = OpTypeStruct %t? %t?'
} | spirv-as --target-env spv1.0 -o nested.spv
matches "SPIR-V types that multiply" "$(built nested.spv)" "1 *nested members than the limit*"

{
    echo 'void f0(volatile global int *p) { ++*p; }'
    levels 50 '__attribute__((always_inline)) void f@(volatile global int *p) { f?(p), f?(p); }'
    echo 'kernel void run(global int *p) { f50(p); }'
} >inline.cl
is "forced inlining stops short" "$(built inline.cl)" "0 "
{
    echo 'kernel void run(volatile global int *p) {'
    levels 5 '_Pragma("unroll 100") for (int i@ = 0; i@ < 100; i@++)'
    echo '_Pragma("unroll 100000000") for (int i = 0; i < 100000000; i++) ++*p; }'
} >unroll.cl
is "and so does unrolling" "$(built unroll.cl)" "0 "
