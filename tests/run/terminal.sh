#!/bin/bash
# SPDX-License-Identifier: MIT
# A shell on a terminal, which script(1) provides.
# shellcheck disable=SC2016 # quoted scripts are for the shell that heddle starts
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"

# Types a line, and waits until the file that it makes has something in it.
type_until() {
    printf '%s\n' "$2" >&3
    await test -s "$1"
}

mkfifo "$work/keys"
cat >session <<END
tty >name
stty rows 31 cols 97 erase ^H
stty -g >modes-before
${guest[*]@Q}
echo \$? >status
stty -g >modes-after
END
SHELL=/bin/sh script -qc 'sh ./session' /dev/null <"$work/keys" >screen &
exec 3>"$work/keys"

await test -s screen
type_until terminal 'test -t 0 && test -t 1 && test -t 2 && tty >terminal'
matches "with no command, a shell runs on a terminal" "$(<terminal)" "/dev/pts/*"
type_until modes 'stty -g >modes'
is "it has the caller's modes" "$(<modes)" "$(<modes-before)"
type_until size 'stty size >size'
is "and its size" "$(<size)" "31 97"

stty -F "$(<name)" rows 40
type_until resized 'until stty size | grep ^40 >resized; do :; done'
is "which follows the window" "$(<resized)" "40 97"

type_until sleeping 'sh -c "echo >sleeping; exec sleep 1000"'
printf '\003' >&3
type_until interrupted 'echo $? >interrupted'
is "Ctrl-C interrupts the job, and not the shell" "$(<interrupted)" 130

type_until modes-after 'echo $((6 * 7))nd; exit 3'
wait
matches "output reaches the screen" "$(<screen)" $'*42nd\r'
is "the shell's status is returned" "$(<status)" 3
is "the terminal is restored" "$(<modes-after)" "$(<modes-before)"
