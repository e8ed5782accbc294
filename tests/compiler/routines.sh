#!/bin/bash
# SPDX-License-Identifier: MIT
# No program needs libgcc or a C library. LLVM lists every routine that it may call for RISC-V; for
# each, this writes the statement that asks for it, and builds them all.
# shellcheck source=tests/compiler/common.sh
source "$(dirname "$0")/common.sh"

# libgcc's names for types.
declare -A types=([qi]=char [hi]=short [si]=int [di]=long [ti]=__int128 [hf]=half [sf]=float
    [df]=double [tf]='long double')
declare -A sizes=([1]=char [2]=short [4]=int [8]=long)
declare -A operators=([add]=+ [sub]=- [mul]='*' [div]=/ [mod]=% [ashl]='<<' [ashr]='>>' [lshr]='>>'
    [eq]='==' [ne]='!=' [lt]='<' [le]='<=' [gt]='>' [ge]='>=')
mode='([qhsdt][if])'
unary='acos|asin|atan|ceil|cos|cosh|exp|exp10|exp2|floor|llrint|llround|log|log10|log2|lrint|lround'
unary+='|nearbyint|rint|round|roundeven|sin|sinh|sqrt|tan|tanh|trunc'
binary='atan2|copysign|fmax|fmin|fmod|pow|fmaximum_num|fminimum_num'

# Prints a statement, or nothing if no statement leads there. Fails for a routine that is unknown.
# shellcheck disable=SC2016 # nothing is to be expanded
statement_for() {
    local -n part=BASH_REMATCH
    if [[ $1 == *bf* || $1 =~ ^__(atomic|sync)_.*([a-z]|_16)$ ]]; then
        return # refused: see below
    elif [[ $1 =~ ^__(u?)(add|sub|mul|div|mod|ashl|ashr|lshr|eq|ne|lt|le|gt|ge)${mode}[23]$ ]]; then
        local type=${types[${part[3]}]}
        [[ ${part[1]} || ${part[2]} == lshr ]] && type="unsigned $type"
        echo "V($type) = V($type) ${operators[${part[2]}]} V($type);"
    elif [[ $1 =~ ^__(extend|trunc|fix|float)(uns?)?$mode${mode}2?$ ]]; then
        local from=${types[${part[3]}]} to=${types[${part[4]}]}
        [[ ${part[2]} && ${part[1]} == fix ]] && to="unsigned $to"
        [[ ${part[2]} && ${part[1]} == float ]] && from="unsigned $from"
        echo "V($to) = V($from);"
    elif [[ $1 =~ ^__(clz|popcount)${mode}2$ ]]; then
        echo "V(int) = __builtin_${part[1]}g(V(unsigned ${types[${part[2]}]}));"
    elif [[ $1 =~ ^__(neg|unord|powi|mulo)${mode}[24]$ ]]; then
        local value="V(${types[${part[2]}]})"
        case ${part[1]} in
        neg) echo "$value = -$value;" ;;
        unord) echo "V(int) = __builtin_isunordered($value, $value);" ;;
        powi) echo "$value = __builtin_powif($value, V(int)) + __builtin_powil($value, V(int));" ;;
        mulo) echo "V(int) = __builtin_mul_overflow($value, $value, (global int *)p);" ;;
        esac
    elif [[ $1 =~ ^($unary)[fl]?$ ]]; then
        echo "V(double) = __builtin_$1(V(double));"
    elif [[ $1 =~ ^($binary|ldexp)[fl]?$ ]]; then
        echo "V(double) = __builtin_$1(V(double), V(double));"
    elif [[ $1 =~ ^f(maximum|minimum)[fl]?$ ]]; then
        echo "V(float) = __builtin_elementwise_${part[1]}(V(float), V(float));"
    elif [[ $1 =~ ^fma[fl]?$ ]]; then
        echo "V(double) = __builtin_$1(V(double), V(double), V(double));"
    elif [[ $1 =~ ^frexp[fl]?$ ]]; then
        echo "{ int e; V(double) = __builtin_$1(V(double), &e); V(int) = e; }"
    elif [[ $1 =~ ^modf[fl]?$ ]]; then
        echo "{ __typeof__(__builtin_$1(0, 0)) w; V(double) = __builtin_$1(V(double), &w) * w; }"
    elif [[ $1 =~ ^mem(cpy|move|set)$ ]]; then
        echo "{ char a[300], b[300]; __builtin_$1(a, (long)b, V(uchar)); V(char) = a[V(int)]; }" |
            if [[ $1 == memset ]]; then cat; else sed 's/(long)//'; fi
    elif [[ $1 =~ ^__(atomic|sync)_(.*)_([1248])$ ]]; then
        local type=${sizes[${part[3]}]} action=${part[2]/fetch_and_/fetch_}
        [[ $action == fetch_u* ]] && type="unsigned $type" action=${action/_u/_}
        case $action in
        load) echo "V($type) = __atomic_load_n(&V($type), 5);" ;;
        store) echo "__atomic_store_n(&V($type), 1, 5);" ;;
        fetch_*) echo "V($type) = __atomic_$action(&V($type), V($type), 5);" ;;
        *compare*) echo "V($type) = __sync_val_compare_and_swap(&V($type), V($type), 1);" ;;
        *) echo "V($type) = __atomic_exchange_n(&V($type), V($type), 5);" ;;
        esac
    else
        # No instruction of LLVM's becomes these. They serve exceptions, hardening and other
        # languages, or are known only so that a program's own calls can be simplified.
        [[ $1 =~ ^(_Unwind_|__cxa_|__llvm_|__stack_chk_|__safestack_|fe[gs]et|.*_(chk|finite|i?cache)$) ||
            $1 =~ ^(cbrt|fdim|nan|nexttoward|remainder|remquo|scalbl?n|tgamma)[fl]?$ ||
            $1 =~ ^(calloc|malloc|free)$ ]]
    fi
}

# kernel ATTRIBUTES < STATEMENTS
kernel() {
    echo '#pragma OPENCL EXTENSION cl_khr_fp16 : enable'
    echo '#define V(type) (*(volatile global type *)(p + __COUNTER__ * 128))'
    echo "$1 kernel void run(global char *p) {"
    cat
    echo '}'
}

routines=$(opt-22 -mtriple=riscv64-unknown-elf -passes=declare-runtime-libcalls -S </dev/null |
    grep -o '@[A-Za-z_0-9]*' | tr -d @)
unknown=''
for routine in $routines; do
    statement_for "$routine" || unknown+=" $routine"
done >statements
matches "LLVM lists its routines" "$routines" "*__udivti3*powf*"
is "each is accounted for" "$unknown" ""

# What is not a routine in this release of LLVM, or is one that Clang itself would call.
cat >>statements <<'END'
V(int) = __builtin_mul_overflow(V(long long), V(long long), (global long long *)p);
V(int) = __builtin_mul_overflow(V(long long), V(unsigned long long), (global long *)p);
V(_Complex float) = V(_Complex float) * V(_Complex float) / V(_Complex float);
V(_Complex double) = V(_Complex double) * V(_Complex double) / V(_Complex double);
V(float) = V(_BitInt(100)) / V(_BitInt(100)) + (_BitInt(100))V(float);
V(float) = V(_BitInt(128)) % 7 + (unsigned _BitInt(65))V(double);
V(half3) = __builtin_elementwise_pow(__builtin_elementwise_sin(V(half3)), V(half3));
V(float4) = __builtin_elementwise_fmod(V(float4), V(float4));
V(long) = __builtin_lroundf(V(half)) + __builtin_ctzg(V(unsigned long long));
{ float s, c; __builtin_sincosf(V(float), &s, &c); V(float) = s * c; }
{ unsigned long long i = 0, end = V(long long); while (i < end) i += 7; V(long long) = i; }
END
kernel '' <statements >all.cl
grep __int128 statements | kernel '__attribute__((minsize))' >small.cl
for options in -w -cl-opt-disable -cl-fast-relaxed-math; do
    is "all of them build with $options" "$(outcome "$heddle" cc -w "$options" all.cl -o out)" "0 "
done
is "and when the code is to be small" "$(outcome "$heddle" cc -w small.cl -o out)" "0 "

kernel '' <<<'__atomic_fetch_add(&V(__int128), 1, 5);' >atomic.cl
matches "a wide atomic is refused" "$(outcome "$heddle" cc -w atomic.cl -o out)" "1 *atomic*"
kernel '' <<<'V(__bf16) = V(float);' >bfloat.cl
matches "and so is bfloat" "$(outcome "$heddle" cc bfloat.cl -o out)" "1 *no floating-point types but*"
