#!/bin/bash
# SPDX-License-Identifier: MIT
# Pipes that close, stall or fail, and signals.
# shellcheck disable=SC2016 # quoted scripts are for the shell that heddle starts
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"

printf 'one\ntwo\n' >lines
{
    "${guest[@]}" sh -c 'read -r line; echo "$line"; for i in 1 2 3; do echo a$i; echo b$i >&2; done
        exec yes' 2>&1 | head -n 7 >output
    is "a closed pipe ends the writer with SIGPIPE" "${PIPESTATUS[0]}" 141
    is "input that was not read is left for the next program" "$(cat)" two
} <lines
is "stdout and stderr in one file keep their order" "$(xargs <output)" "one a1 b1 a2 b2 a3 b3"

is "a full disk is reported" "$(outcome sh -c '"$@" >/dev/full <&-' sh "${guest[@]}" echo x)" \
    "125 heddle: cannot write to stdout: No space left on device"

# Nobody reads this pipe, so every signal below must overtake the output.
mkfifo "$work/stalled"
exec 3<>"$work/stalled"
# The tests may themselves be under nohup, which heddle would respect.
env --default-signal=HUP "${guest[@]}" sh -c '
    for signal in INT HUP USR1; do trap "echo >$signal" $signal; done
    (trap "" INT HUP USR1; echo >ready; exec yes) &
    while :; do wait; done' >&3 &
pid=$!
await test -e ready
qemu=$(qemu_of $pid)
for signal in INT HUP USR1; do
    kill -$signal $pid
    await test -e $signal
    is "SIG$signal reaches the command" $? 0
done
kill -TERM $pid
wait $pid 2>/dev/null
is "the signal that kills the command kills heddle" $? 143
is "QEMU has ended" "$(has_ended "$qemu" && echo ended)" ended

rm ready HUP
nohup "${guest[@]}" sh -c 'trap "echo >HUP" HUP; trap "exit 7" TERM
    (trap "" HUP; echo >ready; exec sleep 600) &
    while :; do wait; done' </dev/null >/dev/null 2>&1 &
pid=$!
await test -e ready
kill -HUP $pid
kill -TERM $pid
wait $pid
is "under nohup, SIGHUP ends nothing and is not passed on" "$? $(test -e HUP && echo passed)" "7 "
