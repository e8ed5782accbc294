#!/bin/bash
# SPDX-License-Identifier: MIT
# darktable develops a picture of 3 megapixels: dozens of programs, and large images of floats.
set -eu
here=$(dirname "$0")
# shellcheck source=tests/bench/jobs/pictures.sh
source "$here/pictures.sh"

# develop OUTPUT [OPTION...]
develop() {
    darktable-cli ../reference/in.pfm "$here/darktable.xmp" "$1" --width 1600 --hq true --core \
        --configdir config --cachedir cache --library :memory: "${@:2}" >log 2>&1
}

develop_on_device() {
    rm -f out.png
    develop out.png -d opencl -d perf --conf opencl=TRUE --conf opencl_disable_drivers_blacklist=true
}

case $1 in
prepare)
    ffmpeg -nostdin -v error -f lavfi -i mandelbrot=s=2048x1536 -frames:v 1 -pix_fmt gbrpf32le \
        ../reference/in.pfm
    develop ../reference/out.png --disable-opencl
    ;;
run)
    develop_on_device
    # It leaves out a CPU device until its settings name it.
    if grep -q 'discarding new device' log; then
        sed -i '/^cldevice_v4_[a-z0-9]*=/s/=.*/=0 250 0 16 16 128 0 0 1.0 0.0/' config/darktablerc
        develop_on_device
    fi
    ;;
check) grep -q 'on GPU' log && alike out.png ../reference/out.png ;;
esac
