#!/bin/bash
# SPDX-License-Identifier: MIT
# `heddle up` and `heddle down`.
# shellcheck disable=SC2016 # quoted scripts are for the shell that heddle starts
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"

copy_stage "$work/stage"
heddle=$work/stage/bin/heddle
outside=$(mktemp -d "$HEDDLE_STAGE/outside.XXXXXX")
trap '"$heddle" down 2>/dev/null; rm -rf "$work" "$outside"; echo "1..$tests"' EXIT

boot_id() {
    "$heddle" run "$@" cat /proc/sys/kernel/random/boot_id
}

# Starts a command that never ends, and sets pid.
start() {
    "$heddle" run sh -c 'echo >"$0"; exec sleep 1000' "$1" 2>"$1.errors" &
    pid=$!
    await test -s "$1"
}

has_socket() {
    [[ $(find "/proc/$1/fd" -lname 'socket:*') ]]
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

mkdir "$outside"/{"else where",busy,past}
(cd "$outside/past" && "$heddle" run touch file)
(cd "$outside/busy" && exec "$heddle" run sh -c 'mkfifo pipe && read -r word <pipe && echo "$word" >file') &
await test -p "$outside/busy/pipe"
(cd "$outside/else where" && "$heddle" run --root sh -c 'echo kept >file
    mount -o remount,rw /; touch ../new ../past/new ../busy/new; echo piped >../busy/pipe; exit 7' 2>/dev/null)
is "any directory is writable" "$? $(<"$outside/else where/file")" "7 kept"
wait $!
is "commands share pipes" "$(<"$outside/busy/file")" piped
if is_scratch "$outside"; then
    skip "but not their folders, even as root" "the build tree is in a folder that is always writable"
else
    is "but not their folders, even as root" "$(find "$outside" -name new)" ""
fi

head -c 2000000 /dev/urandom >input
# shellcheck disable=SC2094 # it is only read
"$heddle" run cat <input | "$heddle" run cat | cmp -s - input
is "two commands run at once, and carry any bytes" $? 0

start first
first_pid=$pid
for i in {2..16}; do
    start "command$i"
done
"$heddle" run touch seventeenth &
waiting=$!
"$heddle" run true &
await has_socket $!
kill -TERM $!
wait $! 2>/dev/null
is "a seventeenth command waits, and can be ended" "$? $(ls seventeenth 2>/dev/null)" "143 "
kill -KILL $first_pid
wait $first_pid 2>/dev/null
wait $waiting
is "it runs once a killed caller gives up its place" "$? $(ls seventeenth)" "0 seventeenth"

is "down returns quietly" "$(outcome "$heddle" down)" "0 "
wait $pid
matches "and tells the commands" "$? $(<command16.errors)" "125 heddle: *ended*heddle down*"
wait
is "no QEMU or file server is left" "$(grep -ls "$work/stage/[l]ib" /proc/[0-9]*/cmdline)" ""

"$heddle" up --devices 0
cp --remove-destination "$HEDDLE_STAGE/lib/heddle/heddle-init" "$work/stage/lib/heddle"
matches "a guest of an older build is refused" "$(outcome "$heddle" run true)" "125 *another build*"
"$heddle" down

"$heddle" up --devices 0
start doomed
qemu=$(grep -ls "$work/stage/[l]ib/heddle/qemu" /proc/[0-9]*/cmdline)
kill -KILL "${qemu//[^0-9]/}"
wait $pid
matches "a dead QEMU is reported" "$? $(<doomed.errors)" "125 heddle: QEMU died*the log is in *"
is "and the next run boots for itself" "$(outcome "$heddle" run --devices 0 --cpus 1 nproc)" "0 1"
