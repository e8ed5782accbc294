#!/bin/bash
# SPDX-License-Identifier: MIT
# kunit.sh DRIVER_TEST: runs the KUnit suites and the ioctl tests in the debug kernel, flattens
# their results into TAP, and checks how much of the driver each has covered.
set -uo pipefail

count=0
# report STATUS NAME
report() {
    count=$((count + 1))
    (($1 == 0)) || printf 'not '
    echo "ok $count - $2"
}

# shellcheck disable=SC2016 # awk expands these
flatten='
    function name(line) { sub(/^ *(not )?ok [0-9]+ (- )?/, "", line); return line }
    function verdict() { return $1 == "ok" ? 0 : 1 }

    /^    # Subtest: /     { suite = $3; next }
    /^        # Subtest: / { parent = $3; next }
    /^    1\.\./           { missing += substr($1, 4); next }
    /^        (not )?ok /  { print verdict(), suite ": " parent ": " name($0); next }
    /^    (not )?ok /      { missing--; if (!parent) print verdict(), suite ": " name($0); parent = "" }
    END                    { print (missing != 0), "every KUnit case ran" }'

report_each() {
    local status name
    while read -r status name; do
        report "$status" "$name"
    done
}

# check_coverage ROW PERCENT WHAT
check_coverage() {
    local percent
    percent=$(awk -v row="^$1 .*%$" '$0 ~ row { print int($NF) }' <<<"$output")
    report $((${percent:-0} < $2)) "$3 $2% of the driver's lines"
}

output=$("$HEDDLE_STAGE/bin/heddle" kunit --raw --coverage -- \
    "$HEDDLE_SOURCE/tests/driver/without-leaks.sh" env CK_EXCLUDE_TAGS=alone "$1" </dev/null)
report $? "the KUnit suites and the ioctl tests pass, and the kernel reports no bug or leak"
report_each < <(awk "$flatten" <<<"$output")
grep -E 'EXPECT|ASSERT' -A 3 <<<"$output" | sed 's/^/# /'
report_each < <(sed -n 's/^ok [0-9]* - /0 /p; s/^not ok [0-9]* - /1 /p' <<<"$output")
grep '^kmod/\|^suites alone\|^total' <<<"$output" | sed 's/^/# /'
check_coverage "suites alone" 70 "the KUnit suites run"
check_coverage total 90 "with the ioctl tests, they run"
echo "1..$count"
