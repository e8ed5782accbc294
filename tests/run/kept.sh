#!/bin/bash
# SPDX-License-Identifier: MIT
# `heddle up` and `heddle down`.
# shellcheck disable=SC2016 # quoted scripts are for the shell that heddle starts
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"

copy_stage "$work/stage"
heddle=$work/stage/bin/heddle
trap '"$heddle" down 2>/dev/null; rm -rf "$work"; echo "1..$tests"' EXIT

boot_id() {
    "$heddle" run "$@" cat /proc/sys/kernel/random/boot_id
}

# Starts a command that never ends, and sets pid.
start() {
    "$heddle" run sh -c 'echo >"$0"; exec sleep 1000' "$1" 2>"$1.errors" &
    pid=$!
    await test -s "$1"
}

is "down with no guest is no error" "$(outcome "$heddle" down)" "0 heddle: no guest is up"
matches "up takes no command" "$(outcome "$heddle" up true)" "125 heddle: *takes no command*"
matches "nor a command's options" "$(outcome "$heddle" up --share .)" "125 heddle: --share is *"
matches "a failed boot is reported" "$(outcome "$heddle" up --cpu-model abacus)" \
    "125 heddle: QEMU failed (*abacus*); the log is in *"

is "up returns quietly" "$(outcome "$heddle" up --cpus 3)" "0 "
is "a second up changes nothing" "$(outcome "$heddle" up)" "0 heddle: a guest is up already"
first=$(boot_id)
is "runs share the boot" "$(boot_id --cpus 3 --compute-units 4 --vram 1G)" "${first:-none}"
is "and its settings and card" "$("$heddle" run sh -c 'nproc; ls /dev/accel')" $'3\naccel0'
for option in "--cpus 2" "--devices 2" --verbose; do
    # shellcheck disable=SC2086 # an option and its value
    matches "$option is refused" "$(outcome "$heddle" run $option true)" \
        "125 heddle: ${option% *} needs another boot*"
done

"$heddle" inject firmware-crash
await "$heddle" dump >decoded 2>/dev/null
matches "inject and dump reach it from the host" "$(<decoded)" "*the firmware is not running*crashed at*"
matches "and so does smi" "$("$heddle" smi)" "accel0 at *: running*0 aborts, 1 reloads*"
rm decoded

echo old >"$work/changing"
"$heddle" run cat "$work/changing" "$work/later" >/dev/null 2>&1
echo new | tee "$work/changing" >"$work/later"
is "changes on the host are seen" "$("$heddle" run cat "$work/changing" "$work/later")" $'new\nnew'

mkdir "$work/else where"
(cd "$work/else where" && "$heddle" run sh -c 'echo kept >file; echo lost >../changing; exit 7')
is "any directory is writable, and only that" "$? $(cat "$work/else where/file" "$work/changing")" \
    $'7 kept\nnew'
is "scratch files end with their command" "$("$heddle" run cat "$work/changing")" new
is "the writable root is out of reach" "$("$heddle" run grep -c ' /writable ' /proc/mounts)" 0

head -c 2000000 /dev/urandom >input
# shellcheck disable=SC2094 # it is only read
"$heddle" run cat <input | "$heddle" run cat | cmp -s - input
is "two commands run at once, and carry any bytes" $? 0

start first
first_pid=$pid
for i in {2..16}; do
    start "command$i"
done
matches "a seventeenth command is refused" "$(outcome "$heddle" run true)" "125 heddle: *16 commands*"
kill -KILL $first_pid
wait $first_pid 2>/dev/null
await "$heddle" run true 2>/dev/null
is "a killed caller gives up its place" $? 0

is "down returns quietly" "$(outcome "$heddle" down)" "0 "
wait $pid
matches "and tells the commands" "$? $(<command16.errors)" "125 heddle: *ended*heddle down*"
wait
is "no QEMU is left" "$(grep -ls "$work/stage/[l]ib" /proc/[0-9]*/cmdline)" ""

"$heddle" up --devices 0
cp --remove-destination "$HEDDLE_STAGE/lib/heddle/heddle-init" "$work/stage/lib/heddle"
matches "a guest of an older build is refused" "$(outcome "$heddle" run true)" "125 *another build*"
"$heddle" down

"$heddle" up --devices 0
start doomed
qemu=$(grep -ls "$work/stage/[l]ib" /proc/[0-9]*/cmdline)
kill -KILL "${qemu//[^0-9]/}"
wait $pid
matches "a dead QEMU is reported" "$? $(<doomed.errors)" "125 heddle: QEMU died*the log is in *"
is "and the next run boots for itself" "$(outcome "$heddle" run --devices 0 --cpus 1 nproc)" "0 1"
