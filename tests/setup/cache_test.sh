#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# The build cache under interruption and sharing, and set-up's answers to bad settings.
# shellcheck disable=SC2016  # the snippets are expanded by the shell that runs them
# shellcheck source=tests/setup/tap.sh
source "$(dirname "$0")/tap.sh"
export HEDDLE_BUILD_CACHE=$scratch/cache
unset QEMU_TREE KERNEL_TREE

# Runs a snippet as a set-up script.
script() {
    bash -c "source \"\$0\"; $1" "$source_dir/tools/setup/common.sh" 2>>errors
}

script 'fill() { touch "$1/half"; false; touch "$1/whole"; }; make_once "$cache/a" fill'
expect "a step that fails halfway fails" 1 $?
expect "and leaves no result" "" "$(find cache -type d -name a)"
script 'fill() { touch "$1/whole"; }; make_once "$cache/a" fill'
expect "the next attempt starts afresh" whole "$(ls cache/a)"

for _ in 1 2 3 4; do
    script 'fill() { echo ran >>runs; sleep 0.2; touch "$1/whole"; }
        make_once "$cache/b" fill; ls "$cache/b" >>seen' &
done
wait
expect "builds that share the cache do a step once" ran "$(<runs)"
expect "and each sees it whole" 4 "$(grep -c whole seen)"

mkdir cache/tool-{1.9,1.10,1.11.partial}
expect "a download that was cut short pins no version" 1.10 "$(script 'cached_version tool-')"
mkdir cache/tool-1.2-key
expect "versions are kept apart by configuration" 1.2 "$(script 'cached_version tool- -key')"
script 'cached_version absent-'
expect "an empty cache knows no version" 1 $?

script 'logged Step log sh -c "echo the cause; exit 2"'
expect "a logged command's failure is an error" 1 $?
expect "which shows its cause" 1 "$(grep -c 'the cause' errors)"

expect "a wrong QEMU_TREE is named" "error: QEMU_TREE=$scratch is not a QEMU source tree" \
    "$(QEMU_TREE=$scratch "$source_dir/qemu-device/glue/build-qemu.sh" 2>&1)"
echo 9.2.0 | tee qemu-options.hx >VERSION
expect "so is a wrong version" "error: the glue is written for QEMU 10.0, not '9.2.0'" \
    "$(QEMU_TREE=$scratch "$source_dir/qemu-device/glue/build-qemu.sh" 2>&1)"
expect "a wrong KERNEL_TREE is named" "error: $scratch is not the source tree of a recent Linux" \
    "$(KERNEL_TREE=$scratch "$source_dir/tools/setup/kernel.sh" debug 2>&1)"

# A system on which every package is installed but two.
mkdir bin
install /dev/stdin bin/dpkg-query <<SCRIPT
#!/bin/sh
awk '\$1 != "meson" && \$1 != "sparse" { print \$1, "installed" }' "$source_dir/tools/setup/packages.txt"
SCRIPT
missing() {
    PATH=$scratch/bin:$PATH "$source_dir/tools/setup/packages.sh" check "$1" 2>&1 | sed 's/.*recommends //'
}
expect "a build names its missing packages" meson "$(missing build)"
expect "the tests name theirs too" "meson sparse" "$(missing test)"
