#!/bin/bash
# SPDX-License-Identifier: MIT
# Guests and QEMUs that die.
# shellcheck disable=SC2016 # quoted scripts are for the shell that heddle starts
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"

# Starts a command that never ends, and sets pid and qemu.
start() {
    "${guest[@]}" "$@" sh -c 'echo >ready; exec sleep 1000' 2>errors &
    pid=$!
    await grep -q . "/proc/$pid/task/$pid/children"
    qemu=$(qemu_of $pid)
}

log_named_in() {
    cat "${1##*the log is in }"
}

start
kill -KILL $pid
wait $pid 2>/dev/null
await has_ended "$qemu"
is "QEMU does not outlive a heddle that was killed" $? 0

start
kill -TERM $pid
wait $pid 2>/dev/null
is "a signal during the boot ends the run" "$? $(has_ended "$qemu" && echo ended)" "143 ended"
is "and leaves no file" "$(ls -A "$TMPDIR")" ""

start
await test -s ready
kill -STOP "$qemu"
kill -TERM $pid
wait $pid 2>/dev/null
is "SIGTERM ends a run whose guest is stuck" "$? $(has_ended "$qemu" && echo ended)" "143 ended"
rm ready

start
await test -s ready
read -r _ server <"/proc/$pid/task/$pid/children"
kill -KILL "$server"
wait $pid
matches "a dead file server is reported" "$? $(<errors)" "125 heddle: *the file server has *; the log is in *"
rm ready

start --verbose --trace 'virtio_set_status'
await test -s ready
kill -KILL "$qemu"
wait $pid
matches "a dead QEMU is reported" "$? $(tail -n 1 errors)" \
    "125 heddle: QEMU died (Killed); the log is in $TMPDIR/heddle-*.log"
matches "--verbose shows the boot" "$(<errors)" "*Linux version*"
matches "--trace shows QEMU's events" "$(<errors)" "*virtio_set_status *"

matches "QEMU's own complaint is passed on" "$(outcome "${guest[@]}" --cpu-model abacus true)" \
    "125 heddle: QEMU failed (*abacus*); the log is in *"

if ((EUID == 0)); then
    # The guard keeps this from a host, should heddle ever run the command there.
    report=$(outcome "${guest[@]}" sh -c 'grep -q oops=panic /proc/cmdline &&
        grep -q "^host / virtiofs" /proc/mounts && echo c >/proc/sysrq-trigger')
    matches "a panic is reported" "$report" "125 heddle: the guest's kernel panicked (sysrq*); the log*"
    matches "and its log has the trace" "$(log_named_in "$report")" "*Call Trace*"
else
    skip "a panic is reported" "needs root"
fi

copy_stage "$work/stage"
rm "$work/stage/lib/firmware/heddle/heddle.bin"
report=$(outcome "$work/stage/bin/heddle" run touch ran)
matches "a card that does not come up stops the run" "$report $(ls)" \
    "125 heddle: the heddle driver brought up 0 of 1 cards; *--rescue*; the log is in *.log errors?ready"
matches "and its log says why" "$(log_named_in "$report")" "*heddle.bin*"
matches "--rescue shows that, and gives a shell instead" \
    "$(SHELL=/bin/sh outcome "$work/stage/bin/heddle" run --rescue touch ran <<<'ls . /sys/module/heddle')" \
    "125 *heddle.bin*0 of 1 cards; here is a root shell*errors?ready??/sys/module/heddle:*"
