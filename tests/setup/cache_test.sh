#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# The build cache under interruption and sharing, and set-up's answers to bad settings.
# shellcheck disable=SC2016  # the snippets are expanded by the shell that runs them
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"
export HEDDLE_BUILD_CACHE=$PWD/cache
unset QEMU_TREE KERNEL_TREE

# Runs a snippet as a set-up script.
script() {
    bash -c "source \"\$0\"; $1" "$HEDDLE_SOURCE/tools/setup/common.sh" 2>>errors
}

script 'fill() { touch "$1/half"; false; touch "$1/whole"; }; make_once "$cache/a" fill'
is "a step that fails halfway fails" $? 1
is "and leaves no result" "$(find cache -type d -name a)" ""
script 'fill() { touch "$1/whole"; }; make_once "$cache/a" fill'
is "the next attempt starts afresh" "$(ls cache/a)" whole

for _ in 1 2 3 4; do
    script 'fill() { echo ran >>runs; sleep 0.2; touch "$1/whole"; }
        make_once "$cache/b" fill; ls "$cache/b" >>seen' &
done
wait
is "builds that share the cache do a step once" "$(<runs)" ran
is "and each sees it whole" "$(grep -c whole seen)" 4

mkdir cache/tool-{1.9,1.10,1.11.partial}
is "a download that was cut short pins no version" "$(script 'cached_version tool-')" 1.10
mkdir cache/tool-1.2-key
is "versions are kept apart by configuration" "$(script 'cached_version tool- -key')" 1.2
script 'cached_version absent-'
is "an empty cache knows no version" $? 1

script 'logged Step log sh -c "echo the cause; exit 2"'
is "a logged command's failure is an error" $? 1
is "which shows its cause" "$(grep -c 'the cause' errors)" 1

is "a wrong QEMU_TREE is named" "$(QEMU_TREE=$PWD "$HEDDLE_SOURCE/qemu-device/glue/build-qemu.sh" 2>&1)" \
    "error: QEMU_TREE=$PWD is not a QEMU source tree"
echo 9.2.0 | tee qemu-options.hx >VERSION
is "so is a wrong version" "$(QEMU_TREE=$PWD "$HEDDLE_SOURCE/qemu-device/glue/build-qemu.sh" 2>&1)" \
    "error: the glue is written for QEMU 10.0, not '9.2.0'"
is "a wrong KERNEL_TREE is named" "$(KERNEL_TREE=$PWD "$HEDDLE_SOURCE/tools/setup/kernel.sh" debug 2>&1)" \
    "error: $PWD is not the source tree of a recent Linux"

# A system on which every package is installed but two.
mkdir bin
install /dev/stdin bin/dpkg-query <<SCRIPT
#!/bin/sh
awk '{ sub(/@.*/, "", \$1) } \$1 != "meson" && \$1 != "sparse" { print \$1, "installed" }' "$HEDDLE_SOURCE/tools/setup/packages.txt"
SCRIPT
missing() {
    PATH=$PWD/bin:$PATH "$HEDDLE_SOURCE/tools/setup/packages.sh" check "$1" 2>&1 | sed 's/.*recommends //'
}
is "a build names its missing packages" "$(missing build)" meson
is "the tests name theirs too" "$(missing test)" "meson sparse"

# On that system, an apt that knows the suites in SUITES, and prints any sources that it is given.
install /dev/stdin bin/apt-get <<'SCRIPT'
#!/bin/bash
case $* in
indextargets*) for suite in $SUITES; do echo "$suite main http://mirror.invalid/debian/"; done ;;
*SourceList=*install*) [[ $* =~ SourceList=([^ ]*) ]] && tail -n 1 "${BASH_REMATCH[1]}" ;;
*install*) echo "the system's" ;;
esac
SCRIPT
install /dev/stdin bin/sudo <<<$'#!/bin/sh\nexec "$@"'
sources_with() {
    SUITES=$* PATH=$PWD/bin:$PATH "$HEDDLE_SOURCE/tools/setup/packages.sh" install build 2>>errors |
        sed 's/.*] //'
}
is "packages come from the system's sources" "$(sources_with stable stable-security)" "the system's"
expected="the system's"
[[ $(script 'os_fact VERSION_ID') != 12 ]] ||
    expected="http://mirror.invalid/debian-security bookworm-security main"
is "and on a bare Debian 12 from its security archive too" "$(sources_with stable)" "$expected"
