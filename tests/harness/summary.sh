#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# summary.sh FILE: shows what did not pass, then the totals. Succeeds if something passed and
# nothing failed. Each line of FILE is "PASS name", "FAIL name", "SKIP name" or an indented detail.
exec awk '
    /^PASS / { passed++; next }
    /^FAIL / { failed++ }
    /^SKIP / { skipped++ }
    { print }
    END {
        printf "%d passed, %d failed%s\n", passed, failed, skipped ? ", " skipped " skipped" : ""
        exit (failed || !passed)
    }
' "${1:?usage: summary.sh FILE}"
