#!/bin/bash
# SPDX-License-Identifier: MIT
# soak.sh PROGRAM SECONDS SEED: runs soak.c in the debug guest, watches QEMU's memory, prints TAP.
set -uo pipefail
# The C library keeps some of what the card's threads have freed.
allowed_growth_mib=96

exec {progress}< <(exec "$HEDDLE_STAGE/bin/heddle" run --kernel debug --root --memory 1G --vram 16M -- \
    "$(dirname "$0")/../driver/without-leaks.sh" "$@" </dev/null)
heddle=$!

# The guest's memory and VRAM count from the start, so only QEMU's own heap can change this.
qemu_data_mib() {
    local qemu
    read -r qemu _ <"/proc/$heddle/task/$heddle/children"
    awk '/^VmData/ { print int($2 / 1024) }' "/proc/$qemu/status"
}

first='' last=''
while read -r -u "$progress" line; do
    last=$(qemu_data_mib)
    first=${first:-$last}
    echo "# $line, and QEMU has $last MiB"
done

status=0
wait "$heddle" || { status=1 && printf 'not '; }
echo "ok 1 - no wrong result, crash, hang, kernel bug or leak"
if [[ -z $last ]] || ((last - first > allowed_growth_mib)); then
    status=1 && printf 'not '
fi
echo "ok 2 - QEMU's memory use is flat"
echo 1..2
exit $status
