/* SPDX-License-Identifier: MIT */
/*
 * Exponentials, logarithms and powers in float. libclc's flush subnormal numbers to zero, and look
 * things up in tables, which for a warp is a gather. These have no tables and no branches.
 */
#include "compiler/builtins/overload.h"

/* Unlike clamp(), this keeps a NaN. */
#define LIMIT(x, low, high) __builtin_elementwise_minimum(__builtin_elementwise_maximum(x, low), high)

/* Adding this to a small float rounds it to an integer, which the sum's low bits then hold. */
#define ROUNDER 0x1.8p23f

/* e^r * 2^n, for |r| up to about ln(2) / 2, given n + ROUNDER. The terms are a minimax fit. */
static float scaled_exp(float r, float rounded)
{
    float p = fma(r, 0x1.6be7c4p-10f, 0x1.12286ap-7f);

    p = fma(r, p, 0x1.555678p-5f);
    p = fma(r, p, 0x1.5554b0p-3f);
    p = fma(r, p, 0x1.fffffep-2f);
    p = fma(r, p, 1.0f);
    p = fma(r, p, 1.0f);

    /* 2^n may be out of range when the result is not, so apply it in two halves. */
    uint biased = as_uint(rounded) - as_uint(ROUNDER) + 2 * 127;
    return p * as_float(biased / 2 << 23) * as_float((biased - biased / 2) << 23);
}

BUILTIN float exp(float x)
{
    const float ln2_tail = -0x1.05c610p-29f;

    x = LIMIT(x, -110.0f, 90.0f);
    float rounded = fma(x, M_LOG2E_F, ROUNDER);
    float n = rounded - ROUNDER;
    return scaled_exp(fma(n, -ln2_tail, fma(n, -M_LN2_F, x)), rounded);
}

BUILTIN float exp2(float x)
{
    x = LIMIT(x, -160.0f, 130.0f);
    float rounded = x + ROUNDER;
    return scaled_exp((x - (rounded - ROUNDER)) * M_LN2_F, rounded);
}

BUILTIN float exp10(float x)
{
    const float log2_10 = 0x1.a934f0p+1f;
    const float log10_2 = 0x1.344136p-2f;
    const float log10_2_tail = -0x1.ec10c0p-27f;

    x = LIMIT(x, -48.0f, 40.0f);
    float rounded = fma(x, log2_10, ROUNDER);
    float n = rounded - ROUNDER;
    return scaled_exp(fma(n, -log10_2_tail, fma(n, -log10_2, x)) * M_LN10_F, rounded);
}

/* For x of 0 or more, erfc(x) is e^(-x^2) P(t) / (x + 4), with a fitted P and t centred on zero. */
BUILTIN float erfc(float x)
{
    float size = __builtin_elementwise_minimum(fabs(x), 10.5f);
    float square = size * size;
    float inverse = 1 / (size + 4);
    float t = (size - 2.25f) * inverse;
    float p = fma(t, 0x1.c0a3f8p-7f, 0x1.a79cc6p-6f);

    p = fma(t, p, -0x1.c23cd6p-3f);
    p = fma(t, p, 0x1.3f17f6p-1f);
    p = fma(t, p, -0x1.36cdc0p+0f);
    p = fma(t, p, 0x1.d82ec8p+0f);
    p = fma(t, p, -0x1.23f486p+1f);
    p = fma(t, p, 0x1.2bc678p+1f);
    p = fma(t, p, -0x1.019014p+1f);
    p = fma(t, p, 0x1.71bd56p+0f) * inverse;

    /* The exponential would magnify what the square rounds away. */
    float tail = fma(p, fma(-size, size, square), p) * exp(-square);
    return x < 0 ? 2 - tail : tail;
}

/* A positive number as mantissa * 2^exponent, with the mantissa within a factor of sqrt(2) of 1. */
struct parts {
    float mantissa, exponent;
};

static struct parts take_apart(float x)
{
    bool is_tiny = x < FLT_MIN;
    uint bits = as_uint(is_tiny ? x * 0x1p24f : x);
    int exponent = (int)(bits - as_uint(M_SQRT1_2_F)) >> 23;

    return (struct parts){as_float(bits - ((uint)exponent << 23)), exponent - (is_tiny ? 24 : 0)};
}

/* The exponent stands in for what any logarithm is at zero, at infinity and below zero. */
static float logarithm_exponent(float x, struct parts parts)
{
    float edge = x == 0 ? -INFINITY : x > 0 ? x : NAN;

    return x > 0 && x < INFINITY ? parts.exponent : edge;
}

/* ln(1 + f) is 2 atanh(s), for s = f / (2 + f). As f - s * f is 2 s, the error in s counts less. */
static float log_near_one(float mantissa)
{
    float f = mantissa - 1, s = f / (mantissa + 1), z = s * s;
    float p = fma(z, fma(z, 0x1.31e180p-2f, 0x1.995ed2p-2f), 0x1.55557ap-1f);

    return fma(s, fma(z, p, -f), f);
}

BUILTIN float log(float x)
{
    struct parts parts = take_apart(x);

    return fma(logarithm_exponent(x, parts), M_LN2_F, log_near_one(parts.mantissa));
}

BUILTIN float log2(float x)
{
    struct parts parts = take_apart(x);

    return fma(log_near_one(parts.mantissa), M_LOG2E_F, logarithm_exponent(x, parts));
}

/* x^y for x of 0 or more. The product magnifies the logarithm's error, so both are in double. */
static float power(float x, double y)
{
    struct parts parts = take_apart(x);
    double s = (parts.mantissa - 1) / ((double)parts.mantissa + 1), z = s * s;
    float rough = z;
    float tail = fma(rough, fma(rough, 0x1.59eef6p-2f, 0x1.a5bbf4p-2f), 0x1.27770ep-1f);
    double series = fma(z, fma(z, (double)tail, 2 * M_LOG2E / 3), 2 * M_LOG2E);
    double product = y * fma(s, series, (double)logarithm_exponent(x, parts));
    float rounded = LIMIT((float)product, -160.0f, 130.0f) + ROUNDER;
    float fraction = product - (rounded - ROUNDER);

    return scaled_exp(LIMIT(fraction, -1.0f, 1.0f) * M_LN2_F, rounded);
}

BUILTIN float powr(float x, float y)
{
    return power(x, y);
}

BUILTIN float pown(float x, int n)
{
    float size = n ? power(fabs(x), n) : 1;

    return n & 1 ? copysign(size, x) : size;
}

BUILTIN float pow(float x, float y)
{
    bool is_whole = y == rint(y), is_odd = is_whole && y / 2 != rint(y / 2);
    bool is_one = (y == 0) | (x == 1) | ((x == -1) & is_whole);
    bool is_complex = (x < 0) & (x > -INFINITY) & !is_whole;
    float size = power(fabs(x), y);

    size = is_one ? 1 : size;
    size = is_complex ? NAN : size;
    return is_odd ? copysign(size, x) : size;
}
