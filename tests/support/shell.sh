# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034 # its variables are for the tests
# Sourced by the tests in shell: a folder to work in, and results in TAP.

heddle=$HEDDLE_STAGE/bin/heddle
work=$(mktemp -d /tmp/heddle-test.XXXXXX) || exit
tests=0
trap 'rm -rf "$work"; echo "1..$tests"' EXIT
mkdir "$work/here" "$work/tmp"
cd "$work/here" || exit
export TMPDIR=$work/tmp HEDDLE_CACHE_DIR=$work/cache

# result STATUS NAME ACTUAL EXPECTED
result() {
    tests=$((tests + 1))
    if (($1 == 0)); then
        echo "ok $tests - $2"
    else
        echo "not ok $tests - $2"
        printf '# got      %q\n# expected %q\n' "$3" "$4"
    fi
}

# is NAME ACTUAL EXPECTED
is() {
    local status=0
    [[ $2 == "$3" ]] || status=1
    result $status "$@"
}

# matches NAME ACTUAL PATTERN
matches() {
    local status=0
    # shellcheck disable=SC2053 # a pattern on purpose
    [[ $2 == $3 ]] || status=1
    result $status "$@"
}

skip() {
    tests=$((tests + 1))
    echo "ok $tests - $1 # SKIP $2"
}

# Runs a command, and prints its status and all its output.
outcome() {
    local output
    output=$("$@" 2>&1)
    echo "$? $output"
}

# For what has nothing to do with the card: it boots sooner.
guest=("$heddle" run --devices 0)

# Waits until a command succeeds. The limit only catches hangs.
await() {
    local deadline=$((SECONDS + 200))
    until "$@"; do
        ((SECONDS < deadline)) || return
        sleep 0.05
    done
}

# Whether a guest may write there, whatever its directory.
is_scratch() {
    [[ $(realpath "$1")/ =~ ^(/tmp|/var/tmp|${XDG_CACHE_HOME:-$HOME/.cache})/ ]]
}

qemu_of() {
    local children
    read -r children _ <"/proc/$1/task/$1/children"
    echo "$children"
}

has_ended() {
    ! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

# Copies the staged tree to $1, by hard links where it can. Replace its files; never edit them.
copy_stage() {
    mkdir -p "$1"
    cp -rLl "$HEDDLE_STAGE"/{bin,lib} "$1" 2>/dev/null ||
        cp -rL --remove-destination "$HEDDLE_STAGE"/{bin,lib} "$1"
}
