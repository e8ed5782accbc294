#!/bin/bash
# SPDX-License-Identifier: MIT
# Runs the driver's KUnit suites in the KUnit guest, and flattens their nested results into TAP.
set -euo pipefail

# Loading the module runs the suites. Bit 9 of the taint records a WARN().
# shellcheck disable=SC2016 # for the shell in the guest
"$HEDDLE_STAGE/bin/heddle" run --kernel kunit --root --devices 0 -- sh -ec '
    /sbin/modprobe heddle
    cat /sys/kernel/debug/kunit/heddle_*/results
    echo "taint $(cat /proc/sys/kernel/tainted)"' </dev/null | awk '
    function report(passed, name) { print (passed ? "ok " : "not ok ") ++count " - " name }
    function case_name(line) { sub(/^ *(not )?ok [0-9]+ /, "", line); return line }

    /^    # Subtest: /     { suite = $3; next }
    /^        # Subtest: / { parent = $3; next }
    /^    1\.\./           { missing += substr($1, 4); next }
    /^        (not )?ok /  { report($1 == "ok", suite ": " parent ": " case_name($0)); next }
    /^    (not )?ok /      { missing--; if (!parent) report($1 == "ok", suite ": " case_name($0))
                             parent = ""; next }
    /^taint /              { warned = int($2 / 512) % 2; finished = 1; next }
    /^ / && !/KTAP/        { print "# " $0 }
    END {
        report(finished && count && !missing && !warned, "every case ran, and the kernel did not warn")
        print "1.." count
    }'
