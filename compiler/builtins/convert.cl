/* SPDX-License-Identifier: MIT */
/*
 * Conversions from and to floating point. libclc has none for half, saturates NaN to the largest
 * integer instead of zero, and rounds slowly; its conversions between integers are kept.
 */
#include "compiler/builtins/overload.h"

#define EACH_INTEGER(m, ...)                                                                       \
    m(char, __VA_ARGS__) m(uchar, __VA_ARGS__) m(short, __VA_ARGS__) m(ushort, __VA_ARGS__)        \
        m(int, __VA_ARGS__) m(uint, __VA_ARGS__) m(long, __VA_ARGS__) m(ulong, __VA_ARGS__)

#define CONVERT_VECTOR(n, To, suffix, From)                                                        \
    BUILTIN To##n convert_##To##n##suffix(From##n x)                                               \
    {                                                                                              \
        return (To##n)(ELEMENTS_##n(CALL_1, convert_##To##suffix, x));                             \
    }

#define CONVERT(To, suffix, From, expression)                                                      \
    BUILTIN To convert_##To##suffix(From x)                                                        \
    {                                                                                              \
        return expression;                                                                         \
    }                                                                                              \
    EACH_VECTOR_WIDTH(CONVERT_VECTOR, To, suffix, From)

/*
 * To an integer. LLVM's saturating conversions, which take NaN to zero, have no spelling in C. The
 * back end folds a rounding function before either kind of conversion into the same instruction.
 */
#define SATURATING(From, from, To, operation, to)                                                  \
    BUILTIN To saturate_##To(From x) __asm__("llvm." operation ".sat." to "." from);

#define SATURATING_FROM(From, from)                                                                \
    SATURATING(From, from, int, "fptosi", "i32")                                                   \
    SATURATING(From, from, uint, "fptoui", "i32")                                                  \
    SATURATING(From, from, long, "fptosi", "i64")                                                  \
    SATURATING(From, from, ulong, "fptoui", "i64")                                                 \
    HELPER char saturate_char(From x)                                                              \
    {                                                                                              \
        return convert_char_sat(saturate_int(x));                                                  \
    }                                                                                              \
    HELPER uchar saturate_uchar(From x)                                                            \
    {                                                                                              \
        return convert_uchar_sat(saturate_int(x));                                                 \
    }                                                                                              \
    HELPER short saturate_short(From x)                                                            \
    {                                                                                              \
        return convert_short_sat(saturate_int(x));                                                 \
    }                                                                                              \
    HELPER ushort saturate_ushort(From x)                                                          \
    {                                                                                              \
        return convert_ushort_sat(saturate_int(x));                                                \
    }

SATURATING_FROM(half, "f16")
SATURATING_FROM(float, "f32")
SATURATING_FROM(double, "f64")

#define TO_INTEGER_ROUNDING(To, From, mode, rounded)                                               \
    CONVERT(To, mode, From, (To)rounded)                                                           \
    CONVERT(To, _sat##mode, From, saturate_##To(rounded))

#define TO_INTEGER(To, From)                                                                       \
    TO_INTEGER_ROUNDING(To, From, , x)                                                             \
    TO_INTEGER_ROUNDING(To, From, _rtz, x)                                                         \
    TO_INTEGER_ROUNDING(To, From, _rte, __builtin_elementwise_roundeven(x))                        \
    TO_INTEGER_ROUNDING(To, From, _rtp, __builtin_elementwise_ceil(x))                             \
    TO_INTEGER_ROUNDING(To, From, _rtn, __builtin_elementwise_floor(x))

EACH_INTEGER(TO_INTEGER, half)
EACH_INTEGER(TO_INTEGER, float)
EACH_INTEGER(TO_INTEGER, double)

/*
 * To floating point. A directed rounding starts from the nearest value, and steps to its neighbour
 * if it lies on the wrong side of the original. excess() tells the side: the sign of nearest - x.
 */
HELPER int excess(double nearest, double x)
{
    return (nearest > x) - (nearest < x);
}

/* A double cannot hold every 64-bit integer, but within their range the reverse holds. */
HELPER int excess(double nearest, long x)
{
    if (nearest >= 0x1p63 || nearest < -0x1p63)
        return excess(nearest, 0.0);
    return ((long)nearest > x) - ((long)nearest < x);
}

HELPER int excess(double nearest, ulong x)
{
    return nearest >= 0x1p64 ? 1 : ((ulong)nearest > x) - ((ulong)nearest < x);
}

/* Adding one to the bits moves a value away from zero, and from the largest to infinity. */
#define STEPS(T, Bits)                                                                             \
    HELPER T step_up(T value, bool needed)                                                         \
    {                                                                                              \
        Bits bits = as_##Bits(value);                                                              \
        return as_##T((Bits)(bits + (bits < 0 ? -needed : needed)));                               \
    }                                                                                              \
    HELPER T step_down(T value, bool needed)                                                       \
    {                                                                                              \
        Bits bits = as_##Bits(value);                                                              \
        return as_##T((Bits)(bits + (bits < 0 ? needed : -needed)));                               \
    }                                                                                              \
    HELPER T step_inwards(T value, int side)                                                       \
    {                                                                                              \
        Bits bits = as_##Bits(value);                                                              \
        return as_##T((Bits)(bits - (bits < 0 ? side < 0 : side > 0)));                            \
    }

STEPS(half, short)
STEPS(float, int)
STEPS(double, long)

/* Wide holds every From. */
#define TO_REAL(To, From, Wide)                                                                    \
    CONVERT(To, , From, (To)x)                                                                     \
    CONVERT(To, _rte, From, (To)x)                                                                 \
    CONVERT(To, _rtz, From, step_inwards((To)x, excess((double)(To)x, (Wide)x)))                   \
    CONVERT(To, _rtp, From, step_up((To)x, excess((double)(To)x, (Wide)x) < 0))                    \
    CONVERT(To, _rtn, From, step_down((To)x, excess((double)(To)x, (Wide)x) > 0))

EACH_REAL(TO_REAL, char, double)
EACH_REAL(TO_REAL, uchar, double)
EACH_REAL(TO_REAL, short, double)
EACH_REAL(TO_REAL, ushort, double)
EACH_REAL(TO_REAL, int, double)
EACH_REAL(TO_REAL, uint, double)
EACH_REAL(TO_REAL, long, long)
EACH_REAL(TO_REAL, ulong, ulong)
EACH_REAL(TO_REAL, half, double)
EACH_REAL(TO_REAL, float, double)
EACH_REAL(TO_REAL, double, double)
