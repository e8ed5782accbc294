#!/bin/bash
# SPDX-License-Identifier: MIT
# --preset, --link and --clock.
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"

# queries OPTION...
queries() {
    "$heddle" run --hosted "$@" clinfo --raw | awk '
        $2 ~ /_(MAX_(COMPUTE_UNITS|CLOCK_FREQUENCY|WORK_GROUP_SIZE|CONSTANT_BUFFER_SIZE))$/ ||
        $2 ~ /^CL_DEVICE_(LOCAL_MEM|GLOBAL_MEM_CACHE)_SIZE$/ { printf "%s ", $3 }'
}

# refused NAME TEXT MESSAGE
refused() {
    printf '%b' "$2" >bad
    is "$1" "$(outcome "$heddle" run --hosted --preset bad true)" "125 heddle: bad$3"
}

fermi="16 1544 1024 786432 49152 65536 "
is "queries follow tesla" "$(queries --preset tesla)" "16 1836 512 16384 65536 "
is "and fermi" "$(queries --preset fermi)" "$fermi"
is "and h200" "$(queries --preset h200)" "132 1980 1024 52428800 65536 65536 "
matches "--compute-units wins" "$(queries --preset tesla --compute-units 2)" "2 1836 *"

original=$HEDDLE_SOURCE/presets/fermi.preset
sed 's/$/\r/; 1s/^/\xef\xbb\xbf/' "$original" >"from windows"
printf '%s' "$(tr '\n' '\r' <"$original" | sed 's/ = /\t=/g')" >terse
is "a copy may have CRLF and a byte-order mark" "$(queries --preset "from windows")" "$fermi"
is "or bare CRs, tabs and no last newline" "$(queries --preset ./terse)" "$fermi"
echo 'l2-cycles = 100' >short
is "what it leaves out has its default" "$(queries --preset short)" "$(queries)"

printf '%s\n' 'max-read-request = 4K' 'L2-Cache = 1.5 MiB' 'l1-cache = 48kb' >units
is "sizes have units" "$("$heddle" run --hosted --preset units printenv HEDDLE_CARD_OPTIONS)" \
    "engine=auto,clock=real,max-read-request=4096,l1-cache=49152,l2-cache=1572864"

refused "a unit on what is no size" 'clock-mhz = 1K' ":1: clock-mhz takes a whole number from 1 to 10000, not '1K'"
refused "an unknown key" '# é\r\n\r\nclock-ghz = 1' ":3: unknown key 'clock-ghz'"
refused "no value" 'clock-mhz' ":1: expected 'key = value', not 'clock-mhz'"
refused "a fraction" 'clock-mhz = 1.5' ":1: clock-mhz takes a whole number from 1 to 10000, not '1.5'"
refused "too much" '\nl1-cache = 2M' ":2: l1-cache takes a number of bytes from 0 to 1048576, not '2M'"
refused "a wrap-around" 'l1-cache = 17592186044416M' \
    ":1: l1-cache takes a number of bytes from 0 to 1048576, not '17592186044416M'"
refused "odd lanes" 'link-lanes = 3' ":1: link-lanes takes a power of two from 1 to 16, not '3'"
refused "a key twice" 'l2-cache = 0\nl2-cache = 0' ":2: l2-cache was set on line 1 already"
refused "an empty file" "" " is no preset: it sets no key"
refused "UTF-16" '\xff\xfe#\0' " is no preset: it is not text in UTF-8"
matches "an endless file" "$(outcome "$heddle" run --preset /dev/zero true)" "125 *more than 65536 bytes"
matches "a missing one" "$(outcome "$heddle" run --preset kepler true)" "125 *'h200' or a file; kepler: No such*"
for link in gen6x16 gen3x12 gen3 gen3x16x 3x16; do
    matches "--link $link" "$(outcome "$heddle" run --link $link true)" "125 heddle: --link takes*not '$link'"
done
matches "--clock wall" "$(outcome "$heddle" run --clock wall true)" "125 heddle: --clock takes 'real' or 'model'*"

link_of() {
    "$heddle" run --root "$@" lspci -vv -d 1af4:10f7 2>/dev/null
}
matches "lspci shows the preset's link" "$(link_of --preset h200)" \
    "*MaxPayload 256 bytes, MaxReadReq 512 bytes*LnkSta:?Speed 32GT/s, Width x16"$'\n'*
matches "or that of --link" "$(link_of --preset tesla --link gen1x4)" \
    "*MaxPayload 128 bytes, MaxReadReq 512 bytes*LnkSta:?Speed 2.5GT/s, Width x4"$'\n'*

# shellcheck disable=SC2016 # Markdown's quotes
documented=$(grep -oE '`[a-z0-9-]+`' "$HEDDLE_SOURCE/docs/presets.md" | tr -d '`')
keys=$(sed -n 's/^\tX(\([a-z0-9_]*\),.*/\1/p' "$HEDDLE_SOURCE/uapi/heddle_preset.h" | tr _ -)
is "the manual explains every key" "$(grep -vxF "$documented" <<<"${keys:-none}")" ""
