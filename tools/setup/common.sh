# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034  # the variables are for the scripts that source this
# What every set-up script shares: where things live, progress, locks and stamps.
set -euo pipefail
shopt -s inherit_errexit

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
stage=$top/build
cache=$(realpath -m "${HEDDLE_BUILD_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/heddle/build}")
jobs=${JOBS:-$(nproc)}

# The builds started from here are not part of the make that started us.
unset MAKEFLAGS MFLAGS MAKELEVEL
# Debian keeps depmod and modprobe off an ordinary user's PATH.
PATH=$PATH:/usr/sbin:/sbin

say() {
    printf '==> %s\n' "$*" >&2
}

die() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

# Kbuild and QEMU's configure both refuse such paths, with less helpful words.
[[ $cache != *[[:space:]:]* ]] ||
    die "the build cache '$cache' has a space or colon in its path: set HEDDLE_BUILD_CACHE"
[[ $top != *:* ]] || die "search paths cannot name '$top', which has a colon: move the checkout"

os_fact() {
    sed -n "s/^$1=//p" /etc/os-release | tr -d '"'
}

# A short digest of standard input, to key a folder by what it was made from.
digest() {
    sha256sum | cut -c1-12
}

# Where the driver is built: beside the rest, unless that has a space, which Kbuild cannot take.
kmod_builds=$stage/kmod
[[ $top != *[[:space:]]* ]] || kmod_builds=$cache/kmod-$(digest <<<"$top")

# lock NAME: holds the cache's lock NAME until the calling (sub)shell ends.
lock() {
    local fd
    mkdir -p "$cache/locks"
    exec {fd}>"$cache/locks/$1"
    flock --nonblock "$fd" && return
    say "Waiting for another build that is using the cache ($1)"
    flock "$fd"
}

# make_once DIR COMMAND...: has COMMAND fill DIR, which it gets as its last argument, unless DIR
# exists. DIR appears only when it is whole, so an interrupted attempt is never taken for a result.
make_once() (
    local dir=$1
    shift
    [[ ! -d $dir ]] || return 0
    lock "${dir##*/}"
    [[ ! -d $dir ]] || return 0
    rm -rf "$dir.partial"
    mkdir -p "$dir.partial"
    "$@" "$dir.partial"
    mv "$dir.partial" "$dir"
)

# cached_version PREFIX [SUFFIX]: the newest VERSION for which the cache has a whole folder named
# PREFIX VERSION SUFFIX; fails if none. Asking this first keeps a warm build off the network.
cached_version() {
    local newest
    newest=$(compgen -G "$cache/${1}[0-9]*${2:-}" | grep -v '\.partial$' | sort -V | tail -n 1) || return
    [[ -d $newest ]] || return
    newest=${newest#"$cache/$1"}
    echo "${newest%"${2:-}"}"
}

# logged TITLE LOG COMMAND...: runs a talkative COMMAND into LOG. Shows its latest line every
# few seconds, and the end of LOG if it fails.
logged() {
    local title=$1 log=$2 line shown=$SECONDS
    shift 2
    say "$title"
    if ! "$@" 2>&1 </dev/null | tee "$log" | while IFS= read -r line; do
        if ((SECONDS - shown >= 10)); then
            printf '    %s: %.70s\n' "$title" "$line" >&2
            shown=$SECONDS
        fi
    done; then
        tail -n 40 "$log" >&2
        die "$title failed; the whole log is $log"
    fi
}

# is_current STAMP KEY: whether STAMP records that its product was made from KEY.
is_current() {
    [[ -f $1 && $(<"$1") == "$2" ]]
}
