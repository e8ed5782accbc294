#!/bin/bash
# SPDX-License-Identifier: MIT
# tsan.sh PROGRAM [OPTION...]: runs a test whose runtime has ThreadSanitizer. A race fails it.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The runtime looks for Heddle's other parts beside its own file.
cp "$1" "$work/test"
ln -s "$HEDDLE_STAGE/lib/heddle" "$work/heddle"

# The card is not instrumented, so the sanitizer cannot see how its rings order things. Nor does it
# see the hosted driver unmap a buffer: if another card gets the same address at once, as a printf
# buffer may, it reports a race between the old buffer and the new.
printf 'called_from_lib:%s\n' libheddle-model.so libheddle-hosted.so >"$work/suppressions"
export TSAN_OPTIONS="halt_on_error=1 suppressions='$work/suppressions'"
"$HEDDLE_STAGE/bin/heddle" run --hosted --devices 2 --vram 64M "${@:2}" -- "$work/test"
