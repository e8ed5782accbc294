#!/bin/bash
# SPDX-License-Identifier: MIT
# What a command can see and change of the host's files.
# shellcheck disable=SC2016 # quoted scripts are for the shell that heddle starts
set -u
write_mapped=$(realpath "$1")
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"

# The name would break a command line or an option of QEMU that took it for more than text.
here=$work/$'a b,readonly=on\n$c'
mkdir "$here" "$work/lent" "$work/home"
cd "$here" || exit
echo host | tee "$work/visible" "$work/doomed" >"$work/lent/old"
export HOME=$work/home work
shm=$(mktemp /dev/shm/heddle-test.XXXXXX)
echo shm >"$shm"
outside=$(mktemp -d "$HEDDLE_STAGE/outside.XXXXXX")
export shm outside

"${guest[@]}" --share ../lent -- sh -c '
    pwd -P >directory
    cat "$work/visible" "$shm" >seen
    mv "$work/lent/old" "$work/lent/new"
    echo cached >"$HEDDLE_CACHE_DIR/programs/entry"
    { echo x >"$outside/plain"; } 2>refusal

    echo guest >"$work/visible"
    rm "$work/doomed"
    for folder in /tmp /var/tmp /dev/shm "$HOME/.cache"; do
        echo "$folder" >"$folder/${work##*/}.new" && cat "$folder/${work##*/}.new"
    done >scratch

    cp /bin/echo ./echo && ./echo executed >executed
    "$0" mapped

    if [ "$(id -u)" = 0 ]; then
        mount -o remount,bind,rw / && echo x >"$outside/forced" && echo remounted >remounted
    fi
    sleep 1000 &' "$write_mapped"
is "the run ends with the command, whatever it leaves running" $? 0

is "it starts in the same directory, whatever the name" "$(<directory)" "$here"
is "files in /tmp and on other mounts are visible" "$(<seen)" $'host\nshm'
is "--share is writable" "$(ls "$work/lent")" new
is "the program cache is writable" "$(<"$HEDDLE_CACHE_DIR/programs/entry")" cached
case $(realpath "$outside") in
/tmp/* | /var/tmp/* | /dev/shm/* | "${XDG_CACHE_HOME:-/tmp}"/*)
    skip "other folders are read-only" "the build tree is in a scratch folder"
    ;;
*) matches "other folders are read-only" "$(<refusal)" "*Read-only file system" ;;
esac
is "there is scratch space" "$(<scratch)" $'/tmp\n/var/tmp\n/dev/shm\n'"$HOME/.cache"
is "scratch files do not reach the host" \
    "$(find /tmp /var/tmp /dev/shm "$HOME" -maxdepth 2 -name "${work##*/}.new" 2>/dev/null)" ""
is "the host's files in scratch folders are unchanged" "$(cat "$work/visible" "$work/doomed")" \
    $'host\nhost'
is "a new program can be run" "$(<executed)" executed
is "what was written to a mapping reaches the host" "$(<mapped)" "through a mapping"
if ((EUID == 0)); then
    is "not even the guest's root changes the host" \
        "$(<remounted) $(ls "$outside")" "remounted "
else
    skip "not even the guest's root changes the host" "needs root"
fi
is "no temporary file is left" "$(ls -A "$TMPDIR")" ""
rm -r "$shm" "$outside"

cd / || exit
is "it runs from the root" \
    "$(outcome "${guest[@]}" sh -c 'pwd; echo x >/dev/shm/x && echo root >"$work/from-root"')" "0 /"
is "where all is below the current directory" "$(<"$work/from-root")" root
