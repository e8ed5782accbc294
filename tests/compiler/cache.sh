#!/bin/bash
# SPDX-License-Identifier: MIT
# The program cache.
# shellcheck source=tests/compiler/common.sh
source "$(dirname "$0")/common.sh"

programs=$HEDDLE_CACHE_DIR/programs
cat >"$work/counting-compiler" <<END
#!/bin/sh
echo >>"$work/starts"
exec "$HEDDLE_STAGE/lib/heddle/heddle-compiler" "\$@"
END
chmod +x "$work/counting-compiler"
export HEDDLE_COMPILER=$work/counting-compiler

# Prints the value, and how often the compiler was started for it.
build() {
    : >"$work/starts"
    echo "$(stored_value "$@") $(wc -l <"$work/starts")"
}

mkdir early late
echo '#define N 1' >late/n.h
printf '#include <n.h>\n%s\n' "$(storing 'N + MORE')" >k.cl
usual=(-I early -I late k.cl)

is "the first build" "$(build -DMORE=10 "${usual[@]}")" "11 1"
is "a hit starts no compiler" "$(build -DMORE=10 "${usual[@]}")" "11 0"
is "other options miss" "$(build -DMORE=20 "${usual[@]}")" "21 1"
touch -r late/n.h stamp
echo '#define N 2' >late/n.h
touch -r stamp late/n.h
is "a changed header misses, whatever its time" "$(build -DMORE=10 "${usual[@]}")" "12 1"
echo '#define N 3' >early/n.h
is "so does one that now comes first" "$(build -DMORE=10 "${usual[@]}")" "13 1"
echo '# another build' >>"$HEDDLE_COMPILER"
is "so does another compiler" "$(build -DMORE=10 "${usual[@]}")" "13 1"

for entry in "$programs"/[0-9a-f]*; do
    printf XXXX | dd of="$entry" bs=1 seek=300 conv=notrunc status=none
done
is "a damaged entry is rebuilt" "$(build -DMORE=10 "${usual[@]}")" "13 1"
is "and replaced" "$(build -DMORE=10 "${usual[@]}")" "13 0"
truncate -s 5 "$programs"/[0-9a-f]*
is "so is a short one" "$(build -DMORE=10 "${usual[@]}")" "13 1"

export HEDDLE_CACHE_SIZE=64K
echo mine >"$programs/notes.txt"
for writer in 1 2 3 4; do
    for more in {1..15}; do
        stored_value "-DMORE=$more" "${usual[@]}"
    done >"writer$writer" &
done
wait
is "parallel writers all get their programs" "$(sort -u <(for f in writer?; do xargs <"$f"; done))" \
    "$(echo {4..18})"
for more in {16..40}; do
    stored_value "-DMORE=$more" "${usual[@]}" >/dev/null
done
is "the cache keeps to its size" "$(($(find "$programs" -name '[0-9a-f]*' | wc -l) <= 16))" 1
is "by dropping the oldest" "$(build -DMORE=40 "${usual[@]}") $(build -DMORE=1 "${usual[@]}")" \
    "43 0 4 1"
is "and only its own files" "$(<"$programs/notes.txt")" mine

: >not-a-folder
is "a cache that cannot be written is no error" \
    "$(HEDDLE_CACHE_DIR=not-a-folder build -DMORE=1 "${usual[@]}")" "4 1"
