#!/bin/sh
# SPDX-License-Identifier: MIT
# in-guest.sh OUTPUT FARM FILTER [CMD...]: the guest's half of `heddle kunit`.
# It leaves the results, and the coverage counts of the driver that was built in FARM, in OUTPUT.
set -eu
output=$1 farm=$2 filter=$3
shift 3
debug=/sys/kernel/debug

save_counts() {
    [ ! -d $debug/gcov ] || cp -r "$debug/gcov/$farm" "$output/$1"
}

# Loading the module runs the suites that the filter lets through.
/sbin/rmmod heddle
[ ! -d $debug/gcov ] || echo >$debug/gcov/reset
printf %s "$filter" >/sys/module/kunit/parameters/filter_glob
dmesg --clear
/sbin/modprobe heddle
printf none >/sys/module/kunit/parameters/filter_glob
dmesg --notime >"$output/results"

status=0
if [ $# != 0 ]; then
    save_counts counts-of-suites
    "$@" || status=$?
fi
save_counts counts
exit $status
