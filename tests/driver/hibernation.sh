#!/bin/sh
# SPDX-License-Identifier: MIT
# hibernation.sh DRIVER_TEST: runs the one test that takes the guest's files away. It cannot fork,
# and Check's temporary files must be in the guest's memory.
set -eu

# shellcheck disable=SC2016 # the guest's shell expands it
CK_RUN_CASE=hibernation CK_FORK=no TEMP=. exec "$HEDDLE_STAGE/bin/heddle" run --kernel debug --root \
    --devices 2 --vram 64M --memory 1G -- sh -c 'cd /dev/shm && exec "$0"' "$(realpath "$1")"
