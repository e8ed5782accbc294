#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# `heddle kunit`: joins the driver's build, a debug guest, the kernel's own kunit.py, and gcov.
# shellcheck source=tools/setup/common.sh
source "$(dirname "$0")/../setup/common.sh"

print_help() {
    cat <<'END'
Usage: heddle kunit [OPTIONS] [FILTER] [-- CMD [ARGS...]]

Rebuilds the driver, runs its KUnit suites in the debug kernel, and prints their results.
FILTER is SUITE or SUITE.CASE, and either may have a '*', as in 'heddle_pt.*large*'.
CMD runs afterwards, as root in the same guest, which has two cards of 64 MiB.

Options:
  --coverage       also print how many of each file's lines ran
  --kernel PATH    use this Linux tree; or 'newest' for Debian's newest, built like 'debug'
  --raw            print the results in KTAP, as the kernel gave them
END
}

kernel=debug filter='*' coverage=false raw=false
while (($#)); do
    case $1 in
    -h | --help) print_help && exit ;;
    --coverage) coverage=true ;;
    --raw) raw=true ;;
    --kernel) kernel=${2:?--kernel needs a value} && shift ;;
    --) shift && break ;;
    -*) die "unknown option '$1'; see 'heddle kunit --help'" ;;
    *) filter=$1 ;;
    esac
    shift
done

# Debian's binary kernels have no KUnit, and it cannot be added as a module: it changes task_struct.
[[ $kernel != newest ]] || kernel='newest-debug'
[[ $kernel == */* || $kernel == debug || $kernel == newest-debug ]] ||
    die "--kernel takes 'debug', 'newest' or a path with a slash, not '$kernel'"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
farm=$kmod_builds/$("$top/tools/setup/guest.sh" "$kernel")

print_results() {
    local source
    source=$(realpath "$(<"$farm/.kernel")/build/source" 2>/dev/null || realpath "$(<"$farm/.kernel")/build")
    grep -q '^ *\(not \)\?ok .* [a-z]' "$work/results" || die "no test matches '$filter'"
    if $raw; then
        cat "$work/results"
        if grep -q '^ *not ok' "$work/results"; then return 1; fi
    else
        python3 -B "$source/tools/testing/kunit/kunit.py" parse "$work/results"
    fi
}

# coverage_table COUNTS NAME_OF_THE_SUM
coverage_table() {
    (cd "$farm" && gcov --no-output "$work/$1"/kmod/{,core/}*.gcda) | awk -v sum="$2" '
        /^File / { file = $0; sub(/^.*kmod\//, "kmod/", file); sub(/.$/, "", file) }
        /^Lines executed/ && file ~ /^kmod\/.*\.c$/ {
            split($2, percent, /[:%]/)
            ran = int(percent[2] * $4 / 100 + 0.5)
            printf "%-30s %5d of %5d lines %6.1f%%\n", file, ran, $4, percent[2]
            all_ran += ran; all += $4; file = ""
        }
        END { printf "%-30s %5d of %5d lines %6.1f%%\n", sum, all_ran, all, 100 * all_ran / all }'
}

print_coverage() {
    if [[ -d $work/counts-of-suites ]]; then
        coverage_table counts-of-suites "suites alone" | tail -n 1
    fi
    coverage_table counts total
}

status=0
"$stage/bin/heddle" run --kernel "$kernel" --root --devices 2 --vram 64M --memory 1G --share "$work" \
    -- "$top/tools/kunit/in-guest.sh" "$work" "$farm" "$filter" "$@" || status=$?
[[ -f $work/results ]] || exit "$status"
print_results || status=1
if $coverage && [[ -d $work/counts ]]; then
    print_coverage
fi
exit "$status"
