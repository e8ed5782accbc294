/* SPDX-License-Identifier: MIT */
/*
 * Arithmetic on half, which libclc lacks. Most of it goes through float, whose 24 bits are enough
 * for the second rounding of a sum or a square root to change nothing. The vector forms of the
 * larger functions are in math_vector.cl.
 */
#include "compiler/builtins/math_list.h"
#include "compiler/builtins/overload.h"

#define LARGE_1(f)                                                                                 \
    BUILTIN half f(half x)                                                                         \
    {                                                                                              \
        return f((float)x);                                                                        \
    }
#define LARGE_2(f)                                                                                 \
    BUILTIN half f(half x, half y)                                                                 \
    {                                                                                              \
        return f((float)x, (float)y);                                                              \
    }
#define LARGE_WITH_INT(f)                                                                          \
    BUILTIN half f(half x, int n)                                                                  \
    {                                                                                              \
        return f((float)x, n);                                                                     \
    }

EACH_LARGE_UNARY(LARGE_1)
EACH_LARGE_BINARY(LARGE_2)
EACH_LARGE_WITH_INT(LARGE_WITH_INT)

#define THROUGH_FLOAT_1(f) DEFINE_1(half, f, half, f((float)x))
#define THROUGH_FLOAT_2(f) DEFINE_2(half, f, half, half, f((float)x, (float)y))
#define THROUGH_FLOAT_3(f) DEFINE_3(half, f, half, half, half, f((float)x, (float)y, (float)z))

THROUGH_FLOAT_1(ceil)
THROUGH_FLOAT_1(degrees)
THROUGH_FLOAT_1(fabs)
THROUGH_FLOAT_1(floor)
THROUGH_FLOAT_1(logb)
THROUGH_FLOAT_1(radians)
THROUGH_FLOAT_1(rint)
THROUGH_FLOAT_1(round)
THROUGH_FLOAT_1(rsqrt)
THROUGH_FLOAT_1(sign)
THROUGH_FLOAT_1(sqrt)
THROUGH_FLOAT_1(trunc)
THROUGH_FLOAT_2(fdim)
THROUGH_FLOAT_2(fmax)
THROUGH_FLOAT_2(fmin)
THROUGH_FLOAT_2(max)
THROUGH_FLOAT_2(maxmag)
THROUGH_FLOAT_2(min)
THROUGH_FLOAT_2(minmag)
THROUGH_FLOAT_2(step)
THROUGH_FLOAT_3(clamp)
THROUGH_FLOAT_3(mix)
THROUGH_FLOAT_3(smoothstep)

static half next_half(half from, half towards)
{
    if (isunordered(from, towards))
        return NAN;
    if (from == towards)
        return towards;
    if (from == 0)
        return copysign(as_half((short)1), towards);
    return as_half((short)(as_short(from) + ((from < towards) == (from > 0) ? 1 : -1)));
}

DEFINE_1(int, ilogb, half, ilogb((float)x))
DEFINE_1(half, nan, ushort, as_half((ushort)(x | 0x7e00)))
DEFINE_2(half, copysign, half, half, __builtin_elementwise_copysign(x, y))
DEFINE_2(half, nextafter, half, half, next_half(x, y))
DEFINE_3(half, fma, half, half, half, __builtin_elementwise_fma(x, y, z))
DEFINE_3(half, mad, half, half, half, fma(x, y, z))

#define WITH_SCALARS(n, ...)                                                                       \
    BUILTIN half##n fmax(half##n x, half y)                                                        \
    {                                                                                              \
        return fmax(x, (half##n)y);                                                                \
    }                                                                                              \
    BUILTIN half##n fmin(half##n x, half y)                                                        \
    {                                                                                              \
        return fmin(x, (half##n)y);                                                                \
    }                                                                                              \
    BUILTIN half##n max(half##n x, half y)                                                         \
    {                                                                                              \
        return max(x, (half##n)y);                                                                 \
    }                                                                                              \
    BUILTIN half##n min(half##n x, half y)                                                         \
    {                                                                                              \
        return min(x, (half##n)y);                                                                 \
    }                                                                                              \
    BUILTIN half##n step(half edge, half##n x)                                                     \
    {                                                                                              \
        return step((half##n)edge, x);                                                             \
    }                                                                                              \
    BUILTIN half##n clamp(half##n x, half low, half high)                                          \
    {                                                                                              \
        return clamp(x, (half##n)low, (half##n)high);                                              \
    }                                                                                              \
    BUILTIN half##n mix(half##n x, half##n y, half a)                                              \
    {                                                                                              \
        return mix(x, y, (half##n)a);                                                              \
    }                                                                                              \
    BUILTIN half##n smoothstep(half low, half high, half##n x)                                     \
    {                                                                                              \
        return smoothstep((half##n)low, (half##n)high, x);                                         \
    }

EACH_VECTOR_WIDTH(WITH_SCALARS)

/* Functions with two results. */

#define TWO_HALVES(f)                                                                              \
    BUILTIN half f(half x, private half *out)                                                      \
    {                                                                                              \
        float second;                                                                              \
        half first = f((float)x, &second);                                                         \
        *out = second;                                                                             \
        return first;                                                                              \
    }

TWO_HALVES(modf)
TWO_HALVES(sincos)

BUILTIN half frexp(half x, private int *exponent)
{
    return frexp((float)x, exponent);
}

BUILTIN half remquo(half x, half y, private int *quotient)
{
    return remquo((float)x, (float)y, quotient);
}

VECTORIZE_OUT_1(modf, half, half)
VECTORIZE_OUT_1(frexp, half, int)

/* Geometry. */

#define GEOMETRY(n)                                                                                \
    BUILTIN half dot(half##n x, half##n y)                                                         \
    {                                                                                              \
        return dot(convert_float##n(x), convert_float##n(y));                                      \
    }                                                                                              \
    BUILTIN half distance(half##n x, half##n y)                                                    \
    {                                                                                              \
        return distance(convert_float##n(x), convert_float##n(y));                                 \
    }                                                                                              \
    BUILTIN half length(half##n x)                                                                 \
    {                                                                                              \
        return length(convert_float##n(x));                                                        \
    }                                                                                              \
    BUILTIN half##n normalize(half##n x)                                                           \
    {                                                                                              \
        return convert_half##n(normalize(convert_float##n(x)));                                    \
    }

#define CROSS(n)                                                                                   \
    BUILTIN half##n cross(half##n x, half##n y)                                                    \
    {                                                                                              \
        return convert_half##n(cross(convert_float##n(x), convert_float##n(y)));                   \
    }

GEOMETRY()
GEOMETRY(2)
GEOMETRY(3)
GEOMETRY(4)
CROSS(3)
CROSS(4)

/* Relations: true is 1 for a scalar, and all ones in a vector. */

#define VECTOR_TEST_1(n, f)                                                                        \
    BUILTIN short##n f(half##n x)                                                                  \
    {                                                                                              \
        return -(short##n)(ELEMENTS_##n(CALL_1, f, x));                                            \
    }
#define VECTOR_TEST_2(n, f)                                                                        \
    BUILTIN short##n f(half##n x, half##n y)                                                       \
    {                                                                                              \
        return -(short##n)(ELEMENTS_##n(CALL_2, f, x, y));                                         \
    }

#define TEST_1(f, expression)                                                                      \
    BUILTIN int f(half x)                                                                          \
    {                                                                                              \
        return expression;                                                                         \
    }                                                                                              \
    EACH_VECTOR_WIDTH(VECTOR_TEST_1, f)
#define TEST_2(f, expression)                                                                      \
    BUILTIN int f(half x, half y)                                                                  \
    {                                                                                              \
        return expression;                                                                         \
    }                                                                                              \
    EACH_VECTOR_WIDTH(VECTOR_TEST_2, f)

TEST_1(isfinite, __builtin_isfinite(x))
TEST_1(isinf, __builtin_isinf(x))
TEST_1(isnan, __builtin_isnan(x))
TEST_1(isnormal, __builtin_isnormal(x))
TEST_1(signbit, as_short(x) < 0)
TEST_2(isequal, x == y)
TEST_2(isnotequal, x != y)
TEST_2(isgreater, x > y)
TEST_2(isgreaterequal, x >= y)
TEST_2(isless, x < y)
TEST_2(islessequal, x <= y)
TEST_2(islessgreater, x<y || x> y)
TEST_2(isordered, !isunordered(x, y))
TEST_2(isunordered, isnan(x) || isnan(y))

#define SELECTS(n, ...)                                                                            \
    BUILTIN half##n bitselect(half##n x, half##n y, half##n mask)                                  \
    {                                                                                              \
        return as_half##n(bitselect(as_short##n(x), as_short##n(y), as_short##n(mask)));           \
    }                                                                                              \
    BUILTIN half##n select(half##n x, half##n y, short##n mask)                                    \
    {                                                                                              \
        return as_half##n(select(as_short##n(x), as_short##n(y), mask));                           \
    }                                                                                              \
    BUILTIN half##n select(half##n x, half##n y, ushort##n mask)                                   \
    {                                                                                              \
        return select(x, y, as_short##n(mask));                                                    \
    }

EACH_WIDTH(SELECTS)
