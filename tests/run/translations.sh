#!/bin/bash
# SPDX-License-Identifier: MIT
# translations.sh LAUNCHER: the cache of translations, and the compiler that a guest borrows.
launch=$(realpath "$1")
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"

translations=$HEDDLE_CACHE_DIR/translations
for number in {1..24}; do
    echo "kernel void k$number(global int *out) { out[get_global_id(0)] = $number; }"
done >k.cl

# Prints the kernels' values, and how many translations came from the disk.
run() {
    "$heddle" run --stats "$@" 2>&1 | sed -n 's/^k[0-9]*: //p; s/.*from the cache: //p' | xargs
}

translate() {
    run --hosted --engine jit "$launch" k.cl 64 32 "$@"
}

entries() {
    find "$translations" -name '[0-9a-f]*'
}

is "a first run translates" "$(translate k1 k2)" "1 2 0"
is "a second starts on translated code" "$(run --hosted "$launch" k.cl 64 32 k1 k2 k3)" "1 2 3 2"
is "another work-group size misses" "$(run --hosted "$launch" k.cl 64 64 k1)" "1 0"
is "so do other vectors" \
    "$(run --hosted env HEDDLE_CARD_OPTIONS=vectors=avx2 "$launch" k.cl 64 32 k1)" "1 0"
cp "$HEDDLE_STAGE/lib/heddle/heddle-translator" rebuilt
is "and another build of the translator" \
    "$(HEDDLE_TRANSLATOR=$PWD/rebuilt run --hosted "$launch" k.cl 64 32 k1)" "1 0"
sed 's/= 1;/= 100;/' k.cl >changed.cl
is "a changed kernel misses, and its neighbour does not" \
    "$(run --hosted "$launch" changed.cl 64 32 k1 k2)" "100 2 1"

for entry in $(entries); do
    chmod u+w "$entry"
    printf XXXX | dd of="$entry" bs=1 seek=200 conv=notrunc status=none
    chmod u-w "$entry"
done
is "a damaged entry is translated again" "$(translate k1 k2)" "1 2 0"
is "and replaced" "$(translate k1 k2)" "1 2 2"

mapfile -t pair < <(entries)
mv "${pair[0]}" swapped && mv "${pair[1]}" "${pair[0]}" && mv swapped "${pair[1]}"
is "an entry under another's name is not run" "$(translate k1 k2)" "1 2 0"
entries | xargs chmod -t
is "nor is one that a guest could have written" "$(translate k1 k2)" "1 2 0"

# One boot for all that needs a guest. Root there tries each way to plant code.
entry=$(entries | head -1)
ln "$entry" linked
echo '#include "/dev/shm/n.h"
kernel void k0(global int *out) { out[0] = N; }' >included.cl
cat >inside.sh <<END
"$launch" k.cl 64 32 k1 k2 k3
for attempt in 'echo x >>$entry' 'rm -f $entry' 'touch $translations/new' \\
    'mv $translations $translations.old' 'echo x >>linked' 'chmod u+w linked' 'truncate -s 1 linked' \\
    'touch $HEDDLE_STAGE/lib/heddle/new'; do
    ! sh -c "\$attempt" 2>/dev/null || echo "\$attempt" >>allowed
done
touch forged && chmod 1400 forged
echo '#define N 77' >/dev/shm/n.h
"$launch" included.cl 64 32 k0
"$launch" new.cl 64 32 k4 >/dev/null & builder=\$!
while kill -0 \$builder 2>/dev/null; do
    cat /proc/[0-9]*/comm 2>/dev/null | grep heddle-compiler
done >compilers
END
: >allowed
sed 's/= 4;/= 44;/' k.cl >new.cl
is "a guest uses what a hosted run translated, and includes files of its own" \
    "$(run --engine jit --root --share "$HEDDLE_CACHE_DIR" --share "$translations" \
        --share "$HEDDLE_STAGE" sh inside.sh)" "1 2 3 77 2"
is "it cannot change the cache or the translator, whatever is shared" "$(<allowed)" ""
is "nor seal a file" "$(stat -c %a forged)" 400
is "a hosted run uses what the guest's card translated" "$(translate k3)" "3 1"
if /usr/bin/python3 -c 'import ctypes; exit(ctypes.CDLL(None).syscall(444, 0, 0, 1) < 1)'; then
    is "the host compiles for the guest" "$(sort -u compilers)" ""
else
    skip "the host compiles for the guest" "this host has no Landlock (system call 444)"
fi

rm -r "$translations"
export HEDDLE_CACHE_SIZE=48K
for writer in 1 2 3; do
    translate k{1..24} | cut -d' ' -f-24 >"writer$writer" &
done
wait
is "parallel writers all get right values" "$(sort -u writer?)" "$(echo {1..24})"
translate k{1..24} >/dev/null
is "the cache keeps to its size" "$(($(entries | wc -l) <= 12))" 1
is "by dropping the oldest" "$(translate k24) $(translate k1)" "24 1 1 0"
is "a size of 0 turns it off" "$(HEDDLE_CACHE_SIZE=0 translate k1)" "1 0"
: >not-a-folder
is "a cache that cannot be written is no error" "$(HEDDLE_CACHE_DIR=not-a-folder translate k1)" "1 0"
