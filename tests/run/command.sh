#!/bin/bash
# SPDX-License-Identifier: MIT
# The command line, and hosted runs: all that needs no boot.
# shellcheck disable=SC2016 # quoted scripts are for the shell that heddle starts
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"

matches "--version" "$(outcome "$heddle" --version)" "0 heddle [0-9]*.[0-9]*"
matches "--help lists the commands" "$(outcome "$heddle" --help)" "0 *run*cc*objdump*"
matches "run --help lists the options" "$(outcome "$heddle" run --help)" "0 *--vram SIZE*--share DIR*"
is "an unknown command" "$(outcome "$heddle" walk)" \
    "2 heddle: unknown command 'walk'; see 'heddle --help'"
is "an unknown option, on one line" "$(outcome "$heddle" run $'--a\nb' true)" \
    "125 heddle: unknown option '--a?b'; see 'heddle run --help'"
is "a missing share" "$(outcome "$heddle" run --share gone true)" \
    "125 heddle: cannot share gone: No such file or directory"

touch plain
is "a missing program" "$(outcome "$heddle" run no-such-program)" \
    "127 heddle: no-such-program: command not found"
is "a missing file" "$(outcome "$heddle" run ./gone)" "127 heddle: ./gone: No such file or directory"
is "a file that is not executable" "$(outcome "$heddle" run ./plain)" \
    "126 heddle: ./plain: Permission denied"
is "the same, found through PATH" "$(PATH=/gone::$PATH outcome "$heddle" run plain)" \
    "126 heddle: plain: Permission denied"
is "a folder as the program" "$(outcome "$heddle" run /usr)" "126 heddle: /usr: Is a directory"

show='echo $HEDDLE_HOSTED $HEDDLE_DEVICES $HEDDLE_COMPUTE_UNITS $HEDDLE_VRAM $HEDDLE_THREADS; exit 7'
is "hosted: options become variables" \
    "$(outcome "$heddle" run --hosted --devices 2 --compute-units 3 --vram 64M --threads 5 sh -c "$show")" \
    "7 1 2 3 67108864 5"
is "hosted: inherited values do not count" \
    "$(HEDDLE_VRAM=1 HEDDLE_DEVICES=3 outcome "$heddle" run --hosted sh -c "$show")" "7 1 1"
# Khronos's loader takes only a folder, and older ones append a name to it as it is.
vendors='cat "$OCL_ICD_VENDORS"*.icd'
is "Heddle is the only platform" "$(OCL_ICD_VENDORS='' "$heddle" run --hosted sh -c "$vendors")" \
    "$(realpath "$HEDDLE_STAGE")/lib/heddle/libheddle-opencl.so"
is "even with no cache to write in" \
    "$(OCL_ICD_VENDORS='' HEDDLE_CACHE_DIR=/dev/null/none "$heddle" run --hosted sh -c "$vendors")" \
    "$(realpath "$HEDDLE_STAGE")/lib/heddle/libheddle-opencl.so"
matches "names work in any case" \
    "$("$heddle" run --hosted --engine JIT --clock Model --preset H200 --link GEN3X16 printenv HEDDLE_CARD_OPTIONS)" \
    "engine=jit,clock=model,link-generation=5,*,link-generation=3,link-lanes=16"
is "hosted: the environment's sizes have units too" \
    "$(HEDDLE_HOSTED=1 HEDDLE_VRAM=1.5G OCL_ICD_VENDORS=$HEDDLE_STAGE/lib/heddle/libheddle-opencl.so \
        clinfo --raw --prop CL_DEVICE_GLOBAL_MEM_SIZE)" \
    "$(OCL_ICD_VENDORS='' "$heddle" run --hosted --vram 1536m clinfo --raw --prop CL_DEVICE_GLOBAL_MEM_SIZE | grep .)"
is "unless the caller chose" "$(OCL_ICD_VENDORS=/x "$heddle" run --hosted printenv OCL_ICD_VENDORS)" /x

mkdir -p "$work/bare/bin" "$work/bare/lib/heddle"
cp "$heddle" "$work/bare/bin"
matches "a part that was not built" "$(outcome "$work/bare/bin/heddle" cc)" \
    "125 heddle: $work/bare/lib/heddle/heddle-cc: No such file or directory; 'heddle doctor' says how to mend that"
ln -s /bin/echo "$work/bare/lib/heddle/heddle-cc"
is "cc gets its arguments" "$(outcome "$work/bare/bin/heddle" cc 'a  b' -o c)" "0 a  b -o c"
