#!/bin/bash
# SPDX-License-Identifier: MIT
# ffmpeg runs five filters, a process each, on short videos: small kernels on images of bytes.
set -eu
# shellcheck source=tests/bench/jobs/pictures.sh
source "$(dirname "$0")/pictures.sh"

# Each stage takes NAME FRAMES SIZE OPTIONS.
run() {
    ffmpeg -nostdin -v error -y -init_hw_device opencl=card:0.0 -filter_hw_device card \
        -f lavfi -i "testsrc2=s=$3" -frames:v "$2" \
        -vf "format=yuv420p,hwupload,$1_opencl=$4,hwdownload,format=yuv420p" -f rawvideo "$1.yuv"
}

# The filters for the CPU compute something slightly different, so a peer, which runs first,
# gives the expected output.
check() {
    [[ -e ../reference/$1.yuv ]] || cp "$1.yuv" ../reference/
    alike "$1.yuv" "../reference/$1.yuv" -f rawvideo -s "$3"
    rm "$1.yuv"
}

[[ $1 != prepare ]] || exit 0
"$1" unsharp 10 1280x720 lx=5:ly=5:la=1.5
"$1" sobel 10 1280x720 scale=1
"$1" avgblur 10 1280x720 sizeX=4
"$1" transpose 10 720x720 dir=cclock_flip
"$1" nlmeans 2 320x240 s=4:p=5:r=9
