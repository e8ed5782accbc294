#!/bin/bash
# SPDX-License-Identifier: MIT
# results.sh MEASURE: the benchmark's programs give correct results, on small problems.
measure=$(realpath "$1")
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"

for list in workloads everyday overheads scaling; do
    matches "the measurements of $list are correct" \
        "$(outcome "$heddle" run --hosted "$measure" --shrink 8 --quick $list)" "0 *"
done
