# SPDX-License-Identifier: MIT
# shellcheck shell=bash

# alike A B [FFMPEG_OPTION...]: two pictures or videos are within 45 dB of each other.
alike() {
    local decibels
    decibels=$(ffmpeg -nostdin "${@:3}" -i "$1" "${@:3}" -i "$2" -lavfi psnr -f null - 2>&1 |
        grep -o 'average:[0-9inf]*' | cut -d: -f2)
    [[ $decibels == inf || $decibels -ge 45 ]]
}
