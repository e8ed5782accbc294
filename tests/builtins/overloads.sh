#!/bin/sh
# SPDX-License-Identifier: MIT
# Calls every overload that Clang's opencl-c.h declares, and checks that the library defines
# whatever those calls name. Usage: overloads.sh LIBRARY FEATURES_SOURCE
set -eu
export LC_ALL=C

library=$1
features=$(sed -n 's/.*{"\([a-z0-9_]*\)", COMPILER_.*/,+\1/p' "$2" | tr -d '\n')
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

front_end() {
    clang-22 --target=nvptx64-- -nogpulib -w -x cl -cl-std="$version" -D__IMAGE_SUPPORT__ \
        -Xclang -cl-ext="-all$features" "$@"
}

# Turns each declaration in a dump of the syntax tree into a function that calls it.
write_callers() {
    awk -F "'" '
        function finish() {
            if (name != "" && overloadable)
                printf "void call%d(%s) { %s(%s); }\n", NR, parameters, name, arguments
            name = parameters = arguments = ""
            overloadable = count = 0
        }
        BEGIN { print "#pragma OPENCL EXTENSION cl_khr_fp16 : enable" }
        /^[|`]-/ { finish() }
        /^[|`]-FunctionDecl/ { last = split($1, words, " "); name = words[last] }
        /-OverloadableAttr/ { overloadable = 1 }
        /-ParmVarDecl/ {
            comma = count++ ? ", " : ""
            parameters = parameters comma $2 " a" count
            arguments = arguments comma "a" count
        }
        END { finish() }'
}

report() {
    if [ -s "$scratch/missing" ]; then
        echo "not ok - $1"
        llvm-cxxfilt-22 <"$scratch/missing" | sed 's/^/# undefined: /'
    else
        echo "ok - $1"
    fi
}

echo 1..3
llvm-nm-22 --defined-only --extern-only -j "$library" | sort >"$scratch/defined"

for version in CL1.2 CL3.0; do
    front_end -cl-no-stdinc -Xclang -finclude-default-header -fsyntax-only -Xclang -ast-dump \
        /dev/null | write_callers >"$scratch/callers.cl"
    front_end -Xclang -disable-llvm-passes -emit-llvm -c "$scratch/callers.cl" -o "$scratch/callers.bc"
    llvm-nm-22 --undefined-only -j "$scratch/callers.bc" | sort >"$scratch/called"
    count=$(wc -l <"$scratch/called")
    if [ "$count" -lt 10000 ]; then
        echo "Bail out! Only $count overloads were found."
        exit 1
    fi
    comm -23 "$scratch/called" "$scratch/defined" >"$scratch/missing"
    report "all $count overloads of $version are defined"
done

llvm-nm-22 --undefined-only -j "$library" | sed '/^__heddle_/d' >"$scratch/missing"
report "the library needs only the compiler's intrinsics"
