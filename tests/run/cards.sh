#!/bin/bash
# SPDX-License-Identifier: MIT
# The cards and their driver, as a command finds them.
# shellcheck disable=SC2016 # quoted scripts are for the shell that heddle starts
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"

PATH=$PATH:/sbin HEDDLE_HOSTED=1 "$heddle" run --devices 2 --compute-units 3 --vram 64M -- sh -c '
    stat -c "%n %a" /dev/accel/* >nodes
    echo "${HEDDLE_HOSTED-unset}" >hosted
    stat -c %s /sys/class/accel/accel1/device/resource2 >vram
    "$0" >devices
    lsmod >modules
    modinfo -F name heddle >name
    [ "$(id -u)" != 0 ] || { modprobe -r heddle && modprobe heddle && ls /dev/accel >reloaded; }
' "$HEDDLE_STAGE/lib/heddle/examples/device_query"
is "the command succeeds" $? 0

is "each card has a node that anyone can open" "$(xargs <nodes)" \
    "/dev/accel/accel0 666 /dev/accel/accel1 666"
is "the runtime is not told to host the cards" "$(<hosted)" unset
is "--vram" "$(<vram)" 67108864
is "OpenCL sees the options" "$(grep -c -m 1 "^3 compute units" devices)" 1
matches "lsmod" "$(<modules)" $'*\nheddle *'
is "modinfo" "$(<name)" heddle
if ((EUID == 0)); then
    is "modprobe" "$(xargs <reloaded)" "accel0 accel1"
else
    skip "modprobe" "needs root"
fi
