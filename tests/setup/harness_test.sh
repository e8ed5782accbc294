#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# The harness must not lose a failure, of whatever kind.
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"
harness=$HEDDLE_SOURCE/tests/harness

# program NAME SCRIPT TOTALS: a test program for a real Meson, and what the harness should count.
declare -A totals
program() {
    echo "test('$1', find_program('sh'), args: ['-c', '$2'], protocol: 'tap', timeout: ${4:-300})" >>meson.build
    totals[$1]=$3
}

echo "project('fixture')" >meson.build
program passes 'echo 1..2; echo ok 1 - a; echo ok 2 - b' '2 passed, 0 failed / 0'
program fails 'echo ok 1; echo not ok 2; echo 1..2; exit 1' '1 passed, 1 failed / 1'
program skips 'echo 1..2; echo ok 1; echo "ok 2 # SKIP why"' '1 passed, 0 failed, 1 skipped / 0'
program skips-all 'echo "1..0 # SKIP why"' '0 passed, 0 failed, 1 skipped / 1'
program crashes 'echo 1..1; echo ok 1; kill -KILL $$' '1 passed, 1 failed / 1'
program exits-badly 'echo 1..1; echo ok 1; exit 3' '1 passed, 1 failed / 1'
program stops-early 'echo 1..2; echo ok 1' '1 passed, 1 failed / 1'
program has-no-plan 'echo ok 1' '1 passed, 1 failed / 1'
program says-nothing 'true' '0 passed, 1 failed / 1'
program hangs 'exec sleep 1000' '0 passed, 1 failed / 1' 1
meson setup build >/dev/null
meson test -C build >/dev/null 2>&1

for name in "${!totals[@]}"; do
    jq -c --arg name "$name" 'select(.name == $name)' build/meson-logs/testlog.json |
        jq -r -f "$harness/cases.jq" >results
    summary=$("$harness/summary.sh" results)
    is "a program that $name" "${summary##*$'\n'} / $?" "${totals[$name]}"
done

# crossing FILE INCLUDE HEADER: the layer check's status for FILE, which includes HEADER.
crossing() {
    install -D /dev/null "$3"
    install -D /dev/stdin "$1" <<<"#include $2"
    "$harness/layers.sh" "$1" >/dev/null
    echo $?
}

is "a layer may include uapi" "$(crossing firmware/a.c '"uapi/b.h"' uapi/b.h)" 0
is "a layer may include a public header" \
    "$(crossing libruntime/a.c '"compiler/compiler.h"' compiler/compiler.h)" 0
is "a private header is refused" "$(crossing libruntime/a.c '"compiler/b.h"' compiler/b.h)" 1
core=libruntime/core
is "the core's includes run down" "$(crossing $core/memory/a.c "\"$core/base/b.h\"" $core/base/b.h)" 0
is "and never up" "$(crossing $core/base/a.c "\"$core/memory/b.h\"" $core/memory/b.h)" 1
is "an API may not include the scheduler" \
    "$(crossing libruntime/opencl/a.c "\"$core/commands/b.h\"" $core/commands/b.h)" 1
is "the core may not include OpenCL" "$(crossing $core/base/a.c '<CL/cl.h>' unused.h)" 1
is "a relative path is no way round" "$(crossing kmod/core/a.c '"../b.h"' kmod/b.h)" 1
is "nor are angle brackets" "$(crossing examples/a.c '<uapi/b.h>' uapi/b.h)" 1
is "the JIT may include the interpreter" \
    "$(crossing qemu-device/jit/a.c '"qemu-device/simt/b.h"' qemu-device/simt/b.h)" 0
is "but not the other way round" \
    "$(crossing qemu-device/simt/a.c '"qemu-device/jit/b.h"' qemu-device/jit/b.h)" 1
is "the model may not include the glue" \
    "$(crossing qemu-device/a.c '"glue/b.h"' qemu-device/glue/b.h)" 1
