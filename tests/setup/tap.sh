# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034  # the variables are for the tests that source this
# Gives a shell test a scratch folder to run in, and TAP output.
set -u

source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
case_count=0
trap 'echo "1..$case_count"; rm -rf "$scratch"' EXIT
cd "$scratch" || exit

# expect NAME WANTED ACTUAL
expect() {
    case_count=$((case_count + 1))
    if [[ $3 == "$2" ]]; then
        echo "ok $case_count - $1"
    else
        echo "not ok $case_count - $1"
        printf 'wanted: %s\ngot: %s\n' "$2" "$3" | sed 's/^/# /'
    fi
}
