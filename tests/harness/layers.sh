#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# layers.sh FILE...: run from the top of a tree, reports each #include that leaves its layer.
set -euo pipefail

public_headers='compiler/compiler.h qemu-device/model.h qemu-device/isa/ qemu-device/preset/
    qemu-device/guest/protocol/'
# Each folder of the command may include those before it.
command_folders=(common options machine keep run commands)

folders_up_to() {
    local name
    for name in "${command_folders[@]}"; do
        echo "tools/heddle/$name/"
        [[ $1 != tools/heddle/$name/* ]] || break
    done
}

# What the files under a folder may include from this tree.
allowed() {
    case $1 in
    tests/*) echo "$2" ;;
    uapi/*) echo uapi/ ;;
    kmod/core/*) echo uapi/ kmod/core/ ;;
    kmod/*) echo uapi/ kmod/ ;;
    qemu-device/glue/*) echo uapi/ qemu-device/glue/ qemu-device/model.h ;;
    qemu-device/guest/*/*) echo uapi/ qemu-device/guest/protocol/ "${1%/*}/" ;;
    qemu-device/*) [[ $2 == qemu-device/glue/* ]] || echo uapi/ qemu-device/ ;;
    firmware/*) echo uapi/ firmware/ ;;
    compiler/*) echo uapi/ compiler/ ;;
    libruntime/*) echo uapi/ libruntime/ compiler/compiler.h ;;
    tools/hosted/*) echo uapi/ tools/hosted/ kmod/core/ qemu-device/model.h libruntime/driver.h ;;
    tools/heddle/*/*) echo uapi/ tools/present/ "$public_headers" "$(folders_up_to "$1")" ;;
    tools/*) echo uapi/ tools/ "$public_headers" ;;
    examples/*) echo examples/ ;;
    esac
}

may_include() {
    local prefix
    for prefix in $(allowed "$1" "$2"); do
        [[ $2 != "$prefix"* ]] || return 0
    done
    return 1
}

status=0
while IFS=: read -r file line name; do
    [[ ! -f ${file%/*}/$name ]] || name=${file%/*}/$name
    [[ -f $name ]] || continue
    [[ $name != *..* ]] || name=$(realpath --relative-to=. "$name")
    if ! may_include "$file" "$name"; then
        echo "$file:$line: this layer may not include $name"
        status=1
    fi
done < <(grep -HnE '^\s*#\s*include\s*["<]' "$@" | sed -E 's/\s*#\s*include\s*["<]([^">]*).*/\1/')
exit "$status"
