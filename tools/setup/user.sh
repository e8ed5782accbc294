#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# user.sh [TARGET...]: builds user space in build/meson and stages it in build/. A TARGET adds
# "tests", the programs of every suite, or another of the targets that tests/ defines.
#
# The suites are configured only once asked for, so that a plain build needs no test packages.
# shellcheck source=tools/setup/common.sh
source "$(dirname "$0")/common.sh"

dir=$stage/meson
tests=false
(($# == 0)) || tests=true

if [[ ! -f $dir/build.ninja ]]; then
    rm -rf "$dir"
    mkdir -p "$dir"
    logged "Configuring user space" "$stage/configure.log" \
        meson setup "$dir" "$top" --native-file "$top/tools/setup/toolchain.ini" -Dtests=$tests
elif $tests && grep -qx 'tests = [Ff]alse' "$dir/meson-private/cmd_line.txt"; then
    meson configure "$dir" -Dtests=true
fi
ninja -C "$dir" -j "$jobs" all "${@/#tests/meson-test-prereq}"
meson install -C "$dir" --destdir "$stage" --no-rebuild --only-changed --quiet
