#!/bin/sh
# SPDX-License-Identifier: MIT
# without-leaks.sh CMD [ARGS...]: in the debug guest, fails if CMD does, or if the kernel has leaked.
set -eu
kmemleak=/sys/kernel/debug/kmemleak

"$@"
# It reports only objects that are five seconds old, and unchanged from one scan to the next.
echo scan >$kmemleak
sleep 5
echo scan >$kmemleak
! grep . $kmemleak >&2
