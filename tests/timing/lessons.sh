#!/bin/bash
# SPDX-License-Identifier: MIT
# The examples' classic lessons come out of the model, and come out the same every time.
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"

examples=$HEDDLE_STAGE/lib/heddle/examples

# lessons OPTION...
lessons() {
    # shellcheck disable=SC2016 # for the shell that heddle starts
    "$heddle" run --clock model "$@" sh -c '"$0/kernel_lessons" && "$0/transfer_lessons"' "$examples"
}

# ratio_is PRESET SLOW FAST LEAST MOST
ratio_is() {
    local ratio
    ratio=$(awk -F ': +' -v slow="$2" -v fast="$3" \
        '$1 == slow { a = $2 + 0 } $1 == fast { b = $2 + 0 } END { print b ? a / b : 0 }' "$1")
    awk -v ratio="$ratio" -v least="$4" -v most="$5" 'BEGIN { exit ratio < least || ratio > most }'
    result $? "$1: '$2' takes $4 to $5 times as long as '$3'" "$ratio" "$4 to $5"
}

for preset in tesla fermi h200; do
    times=$(lessons --hosted --preset $preset)
    is "$preset: the results are right" $? 0
    echo "$times" >$preset
    ratio_is $preset "local size 1" "local size 16" 8 17
    ratio_is $preset "local stride 2" "local stride 1" 1.25 2.1
    ratio_is $preset "local stride 3" "local stride 1" 0.95 1.05
    ratio_is $preset "local broadcast" "local stride 1" 0.95 1.05
    ratio_is $preset "one warp resident" "eight warps resident" 3 8.1
    ratio_is $preset "divergent branch" "select" 1.2 2.2
    ratio_is $preset "pageable copy" "pinned copy" 2 7
    ratio_is $preset "1024 small copies" "pinned copy" 5 60
    ratio_is $preset "copy, then compute" "copy while computing" 1.02 2
done
ratio_is h200 "copy while computing" "compute alone" 1 1.05
ratio_is h200 "vector sum, offloaded" "vector sum, on the host" 2 10
ratio_is h200 "matrix product, on the host" "matrix product, offloaded" 1.3 10

is "one thread and the interpreter give the same times" \
    "$(lessons --hosted --preset tesla --threads 1 --engine interp)" "$(<tesla)"
is "and so does the guest" "$(lessons --preset tesla)" "$(<tesla)"
