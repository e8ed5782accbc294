#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# `heddle kbuild`: runs a guest kernel's Kbuild on a module of the user's. It is installed in
# lib/heddle, beside common.sh.
# shellcheck source=tools/setup/common.sh
source "$(dirname "$0")/common.sh"

prefix=$top
checkout=''
[[ ! -f $prefix/meson/build.ninja ]] || checkout=${prefix%/*}

print_help() {
    cat <<'END'
Usage: heddle kbuild [OPTIONS] [DIR] [MAKE_ARGS...]

Builds the kernel modules in DIR, or the current directory, for the guest's kernel. DIR has a Kbuild
or Makefile, which may be just 'obj-m := hello.o'. Heddle's headers are <heddle/heddle_regs.h> and
so on. MAKE_ARGS go to Kbuild, as in 'clean' or 'W=1'.

Options:
  --kernel NAME    'stock' (the default), 'newest', 'debug', 'newest-debug', or the path of a Linux tree
END
}

flavour=stock folder=.
while (($#)); do
    case $1 in
    -h | --help) print_help && exit ;;
    --kernel) flavour=${2:-} && shift $(($# > 1)) ;;
    --kernel=*) flavour=${1#*=} ;;
    --) shift && break ;;
    --*) die "unknown option '$1'; see 'heddle kbuild --help'" ;;
    *) break ;;
    esac
    shift
done
if [[ -d ${1:-} ]]; then
    folder=$1
    shift
elif [[ ${1:-} == */ ]]; then
    die "there is no folder $1"
fi
[[ $flavour == */* || $flavour =~ ^(stock|newest|debug|newest-debug)$ ]] ||
    die "--kernel takes 'stock', 'newest', 'debug', 'newest-debug' or a path with a slash, not '$flavour'"
folder=$(realpath "$folder")
[[ -f $folder/Kbuild || -f $folder/Makefile ]] ||
    die "$folder has no Kbuild or Makefile; for hello.c, run: echo 'obj-m := hello.o' >Kbuild"
[[ ! $folder -ef $checkout ]] || die "'make' builds Heddle's own driver; give the folder of yours"
for tool in gcc make zstd; do
    command -v $tool >/dev/null || die "building a module needs the package $tool"
done

# unpack_headers ARCHIVE DIR
unpack_headers() {
    say "Unpacking the kernel's headers"
    tar -x --zstd --no-same-owner -f "$1" -C "$2"
    echo "include ${2%.partial}/usr/src/$(basename "$2"/usr/src/*-common)/Makefile" >"$2/build/Makefile"
}

# Sets `kernel`, and `uapi` to the folder of Heddle's headers.
find_headers() {
    local archive=$prefix/lib/heddle/guest/stock/headers.tar.zst
    if [[ $checkout ]]; then
        kernel=$("$checkout/tools/setup/kernel.sh" "$flavour")
        uapi=$checkout/uapi
        return
    fi
    [[ $flavour == stock ]] || die "--kernel $flavour builds the driver, so use build/bin/heddle of a checkout"
    [[ -f $archive ]] || die "$archive is missing; install Heddle again"
    kernel=$cache/linux-headers-$(digest <"$archive")
    make_once "$kernel" unpack_headers "$archive"
    uapi=$kernel/uapi
}

# Kbuild cannot take a space or most punctuation in a path, so it is given links to such a folder's files.
link_sources() {
    work=$cache/module-$(digest <<<"$folder")
    lock "${work##*/}"
    mkdir -p "$work"
    find "$work" -type l -delete
    cp -rs --remove-destination "$folder/." "$work"
    # Kbuild would write through these.
    find "$work" -type l \( -name '*.ko' -o -name '*.o' -o -name '.*.cmd' -o -name '*.mod*' \
        -o -name modules.order -o -name Module.symvers \) -delete
}

# Each module that Kbuild has made, as a path within its folder.
list_modules() {
    [[ ! -f $work/modules.order ]] || sed "s|^$work/||; s|\.o\$|.ko|" "$work/modules.order"
}

# `heddle run` follows these links to the source lines of an oops, and to symbols for GDB.
remember() {
    local links=${HEDDLE_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/heddle}/modules
    { mkdir -p "$links" && ln -sfT "$1" "$links/${1##*/}"; } || say "Its symbols will be found only from its own folder"
}

find_headers
includes=$cache/include-$(digest <<<"$uapi")
mkdir -p "$includes"
[[ -L $includes/heddle ]] || ln -sfT "$uapi" "$includes/heddle"

work=$folder
[[ $folder != *[!A-Za-z0-9_./+@-]* ]] || link_sources
cd "$work"
before=$(list_modules)
# Without this, Kbuild says of each module that it gets no BTF.
make --no-print-directory -C "$kernel/build" M="$work" -j "$jobs" CONFIG_DEBUG_INFO_BTF_MODULES= \
    KCFLAGS="-g -I$includes ${KCFLAGS:-}" "$@"

while read -r module; do
    if [[ -f $work/$module ]]; then
        [[ $work == "$folder" ]] || cp "$work/$module" "$folder/$module"
        remember "$folder/$module"
    elif [[ $module ]]; then
        rm -f "$folder/$module"
    fi
done < <(echo "$before" && list_modules)
