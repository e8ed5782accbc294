#!/bin/bash
# SPDX-License-Identifier: MIT
# The tools for work on the driver, as docs/driver-development.md shows them.
# shellcheck disable=SC2016 # quoted scripts are for the shell that heddle starts
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"

example=$HEDDLE_STAGE/lib/heddle/examples/vector_add
stored=$HEDDLE_SOURCE/tests/stable/samples/version-1.dump

matches "the tutorial's changes still apply" \
    "$(outcome patch --dry-run --fuzz=0 -p1 -d "$HEDDLE_SOURCE" -i docs/tutorial.md)" "0 checking file *"

matches "inject names an unknown fault" "$(outcome "$heddle" inject gremlins)" "125 *unknown fault 'gremlins'*"
matches "and needs a guest" "$(outcome "$heddle" inject dma-error)" "125 *needs a guest*"
matches "and a card that exists" "$(outcome "$heddle" run --root "$heddle" inject dma-error 1)" \
    "125 heddle: there is no card 1; the guest has 1"

head -c 200 "$stored" >short
is "a dump that is cut short is refused" "$(outcome "$heddle" dump short)" "1 heddle: short is damaged or cut short"
matches "and so is another file" "$(outcome "$heddle" dump "$example")" "1 heddle: * is not a dump of a Heddle card"

matches "a hang reaches the OpenCL program" "$(outcome "$heddle" run --root sh -c '
    echo 500 >/sys/module/heddle/parameters/progress_timeout_ms
    "$0" inject engine-hang && ! "$1" && "$1"' "$heddle" "$example")" "0 *failed: aborted by the driver*"

"$heddle" run --root --qmp "$work/qmp" sh -c 'echo >ready; until "$0" dump; do sleep 0.1; done' "$heddle" \
    >dump 2>/dev/null &
await test -s ready
python3 - "$work/qmp" <<'END'
import json, socket, sys
with socket.socket(socket.AF_UNIX) as qmp:
    qmp.connect(sys.argv[1])
    replies = qmp.makefile()
    replies.readline()
    fault = {"path": "card0", "property": "inject", "value": "firmware-crash"}
    for command in {"execute": "qmp_capabilities"}, {"execute": "qom-set", "arguments": fault}:
        qmp.send(json.dumps(command).encode())
        replies.readline()
END
wait $!
matches "a fault can come through --qmp" "$? $(<dump)" "0 *crashed at*"
is "whose socket goes with the guest" "$(find "$work" -name qmp)" ""
matches "and replaces no file" "$(outcome "$heddle" run --qmp dump true)" "125 heddle: --qmp: dump exists already"

is "--iommu puts the card behind one" \
    "$("$heddle" run --iommu cat /sys/class/accel/accel0/device/iommu_group/type)" DMA

"$heddle" run --gdb "$example" >/dev/null 2>invitation &
await grep -q 'gdb -x' invitation
script=$(sed -n 's/.*gdb -x //p' invitation)
session=$(gdb --batch -nx -x "$script" -ex 'break heddle_probe' -ex 'break heddle_exec_ioctl' -ex continue \
    -ex 'print/x pdev->device' -ex 'backtrace 2' -ex continue -ex delete -ex detach 2>&1)
wait $!
matches "--gdb stops in the driver's probe and ioctls, with its variables and lines" "$? $session" \
    "0 *heddle_pci.c:*= 0x10f7*local_pci_probe*Breakpoint 2, heddle_exec_ioctl*heddle_exec.c:*"
is "and leaves no file" "$([[ -e ${script%/*} ]] && echo left)" ""

tree=$("$HEDDLE_SOURCE/tools/setup/kernel.sh" debug)/build
matches "--kernel takes a built tree" "$(outcome "$heddle" run --memory 1G --kernel "$tree" sh -c 'uname -r; ls /dev/accel')" \
    $'0 *-debug\naccel0'
matches "but no other folder" "$(outcome "$heddle" run --kernel "$work/here" true)" "125 *not the source tree*"
matches "a bug that the kernel survives fails the run" \
    "$(outcome "${guest[@]}" --root sh -c 'echo "<4>WARNING: a test" >/dev/kmsg')" \
    "125 heddle: the guest's kernel reported a bug (WARNING: a test); the log is in *"

matches "kunit takes a filter" "$(outcome "$heddle" kunit 'heddle_ring.*wrap*')" "0 *Ran [1-3] tests: passed: [1-3]*"
matches "which must match" "$(outcome "$heddle" kunit nothing)" "1 *no test matches 'nothing'"
