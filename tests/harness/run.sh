#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# run.sh [MESON_TEST_ARGUMENT...]: builds, lints, runs every suite, and adds up the results.
# With arguments, such as "--suite qtest", it runs only the tests that they pick, and no lint.
# shellcheck source=tools/setup/common.sh
source "$(dirname "$0")/../../tools/setup/common.sh"

results=$stage/test-results.txt
meson_log=$stage/meson/meson-logs/testlog.json

run_suites() {
    local status=0
    rm -f "$meson_log"
    meson test -C "$stage/meson" --no-rebuild --num-processes "$jobs" "$@" >&2 || status=$?
    if [[ -s $meson_log ]]; then
        jq --raw-output --from-file "$top/tests/harness/cases.jq" "$meson_log" >>"$results"
    fi
    if ((status != 0)) && ! grep -q ^FAIL "$results"; then
        echo "FAIL meson test ended with status $status" >>"$results"
    fi
}

mkdir -p "$stage"
: >"$results"
if make -C "$top" --no-print-directory test-build; then
    if (($# == 0)) && ! "$top/tests/harness/lint.sh" | tee -a "$results"; then
        grep -q ^FAIL "$results" || echo "FAIL lint could not run" >>"$results"
    fi
    run_suites "$@"
else
    echo "FAIL the build" >>"$results"
fi
exec "$top/tests/harness/summary.sh" "$results"
