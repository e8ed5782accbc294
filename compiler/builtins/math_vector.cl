/* SPDX-License-Identifier: MIT */
/*
 * The vector forms of the large mathematical functions. libclc's hold a whole copy of the scalar
 * code for each element, which is slow to compile, and would bypass our corrections to it.
 */
#include "compiler/builtins/math_list.h"
#include "compiler/builtins/overload.h"

#define UNARY_OF(T, f)    VECTORIZE_1(T, f, T)
#define BINARY_OF(T, f)   VECTORIZE_2(T, f, T, T)
#define WITH_INT_OF(T, f) VECTORIZE_2(T, f, T, int)

#define UNARY(f)    EACH_REAL(UNARY_OF, f)
#define BINARY(f)   EACH_REAL(BINARY_OF, f)
#define WITH_INT(f) EACH_REAL(WITH_INT_OF, f)

EACH_LARGE_UNARY(UNARY)
EACH_LARGE_BINARY(BINARY)
EACH_LARGE_WITH_INT(WITH_INT)

#define ONE_EXPONENT(n, T)                                                                         \
    BUILTIN T##n ldexp(T##n x, int exponent)                                                       \
    {                                                                                              \
        return ldexp(x, (int##n)exponent);                                                         \
    }

#define OTHER_SHAPES(T, ...)                                                                       \
    EACH_VECTOR_WIDTH(ONE_EXPONENT, T)                                                             \
    VECTORIZE_OUT_1(fract, T, T)                                                                   \
    VECTORIZE_OUT_1(sincos, T, T)                                                                  \
    VECTORIZE_OUT_1(lgamma_r, T, int)                                                              \
    VECTORIZE_OUT_2(remquo, T, int)

EACH_REAL(OTHER_SHAPES)

/* half_* may be less exact than the full functions, but not as inexact as native_*. */
DEFINE_1(float, half_cos, float, cos(x))
DEFINE_1(float, half_exp, float, exp(x))
DEFINE_1(float, half_exp10, float, exp10(x))
DEFINE_1(float, half_exp2, float, exp2(x))
DEFINE_1(float, half_log, float, log(x))
DEFINE_1(float, half_log10, float, log10(x))
DEFINE_1(float, half_log2, float, log2(x))
DEFINE_1(float, half_sin, float, sin(x))
DEFINE_1(float, half_tan, float, tan(x))
DEFINE_2(float, half_powr, float, float, powr(x, y))
