#!/bin/bash
# SPDX-License-Identifier: MIT
# debug.sh LAUNCHER: `heddle debug`, with the real GDB.
# shellcheck disable=SC2016 # GDB's variables start with a dollar too
launch=$(realpath "$1")
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"
cp "$HEDDLE_SOURCE/tests/tools/stepped.cl" .

is_waiting() {
    grep -qs 'run: gdb-multiarch' stderr || has_ended "$1"
}

# debug ARGUMENT... <COMMANDS: leaves what GDB said in the file gdb, and heddle's status in $status.
debug() {
    rm -f stderr
    cat >commands
    "$heddle" debug "$@" >stdout 2>stderr </dev/null &
    local run=$!
    await is_waiting $run
    timeout 600 gdb-multiarch -nx -batch -x "$(sed -n "s/.*gdb-multiarch -x '\(.*\)'$/\1/p" stderr)" \
        -x commands >gdb 2>&1 </dev/null
    wait $run 2>/dev/null
    status=$?
}

# said NAME PATTERN
said() {
    matches "$1" "$(<gdb)" "?*$2*"
}

tour() {
    debug "${@:2}" "$launch" stepped.cl 128 64 spaces <<'END'
printf "began %d\n", $global_x
break spaces
continue
printf "entered %d\n", $global_x
delete
break 19 if id == 69
continue
printf "ids %d %d %d %d mask %#x\n", $global_x, $local_x, $group_x, $lane, $warp_mask
printf "memory %d %d %d %d %d %d\n", own[1], in[id], table[3], scratch[5], tile[6], primes[2]
print vector
info threads 6 7
step
backtrace
finish
next
printf "doubled %d\n", own[0]
thread 10
printf "neighbour %d %d\n", id, own[0]
delete
break 20 if $global_x == 127
continue
printf "last %d\n", id
delete
set var out[0] = 1234
continue
END
    said "$1: it stops in a kernel by name" "began 0*spaces (out=0x*at ./stepped.cl:13*entered 32"
    said "$1: and at a line, for one work-item" "ids 69 5 1 5 mask 0x22222222"
    said "$1: every kind of memory can be read" "memory -69 69 3 72 75 5"
    said "$1: and vectors" "= {69, 1, 2, 3}"
    said "$1: lanes are threads" "work-item (69, 0, 0)*lane 5)*stepped.cl:19* (70, 0, 0)*lane 6, inactive*stepped.cl:20"
    said "$1: a step enters a function" "#0  twice (value=69) at ./stepped.cl:7*#1 *in spaces (*stepped.cl:19?#2 * in entry_of_spaces *([!#])Value"
    said "$1: which returns" "Value returned is ?? = 138*doubled 138"
    said "$1: with the other active lanes" "neighbour 73 146"
    said "$1: a condition may name an id" "last 127*exited normally"
    is "$1: what GDB wrote is the result" "$status $(<stdout)" "0 spaces: 1234"
}

tour hosted --hosted
tour guest

debug --hosted --socket mine "$launch" stepped.cl 128 64 spaces crash <<<$'continue\nprint id\ncontinue'
said "a fault stops at its line and work-item" \
    "not writable (address 0x118)* (70, 0, 0)*SIGSEGV*crash (*stepped.cl:28*= 70*exited normally"
matches "and then fails the launch" "$(<stderr)" "*kernel crash failed*stepped.cl:28*"
is "the socket is gone" "$(ls mine 2>/dev/null)" ""

sed 's/2 \* value/3 * value/' stepped.cl >other.cl
debug --hosted sh -c '"$0" stepped.cl 64 64 spaces; "$0" other.cl 64 64 spaces spaces; exit 3' "$launch" <<'END'
break twice if value == 5
continue
continue
continue
continue
END
said "a breakpoint follows into later programs and launches" \
    "stepped.cl:7*2 ? value*other.cl:7*3 ? value*other.cl:7*exited with code 03"
is "whose status stands" "$status" 3

debug --hosted "$launch" stepped.cl 32 32 spin <<'END'
shell (sleep 1; kill -INT $PPID) &
continue
set var out[0] = 9
END
said "an endless kernel can be interrupted" "SIGINT*spin (*stepped.cl:3[34]"
is "and runs on when GDB leaves" "$status $(<stdout)" "0 spin: 9"

debug --hosted "$launch" stepped.cl 32 32 spin <<<kill
is "GDB can kill the program" "$status" 137

debug --root sh -c 'echo 1000 >/sys/module/heddle/parameters/progress_timeout_ms && "$0" stepped.cl 64 64 spaces' "$launch" \
    <<<$'shell sleep 5\nbreak 20\ncontinue\ndetach'
said "a bare line number is one of the kernel's file" "Breakpoint 2, spaces*stepped.cl:20"
is "the watchdog rests meanwhile" "$status $(<stdout)" "0 spaces: 4"

cp "$HEDDLE_SOURCE/tests/tools/resident.cl" .
debug --hosted "$launch" resident.cl 128 64 swap <<<$'break 23 if $global_x == 5\ncontinue\nprint fresh[127]\ndetach'
said "work-groups may wait for one another" "= 254"
is "and then end" "$status $(<stdout)" "0 swap: 255"

is "a command without kernels just runs" "$(outcome "$heddle" debug --hosted true)" "0 heddle: the command launched no kernel"
matches "a socket replaces no file" "$(outcome "$heddle" debug --socket stepped.cl true)" "125 *exists already"
is "nothing is left behind" "$(ls "$TMPDIR")" ""
