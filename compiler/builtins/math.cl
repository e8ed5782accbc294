/* SPDX-License-Identifier: MIT */
/* The scalar functions that libclc gets wrong, mostly by flushing subnormal floats to zero. */
#include "compiler/builtins/overload.h"

/* Unlike clamp(), this keeps a NaN. */
static float limit(float x, float low, float high)
{
    return __builtin_elementwise_minimum(__builtin_elementwise_maximum(x, low), high);
}

/* Adding this to a small float rounds it to an integer, which the sum's low bits then hold. */
#define ROUNDER 0x1.8p23f

/* e^r * 2^n, for |r| up to about ln(2) / 2, given n + ROUNDER. */
static float scaled_exp(float r, float rounded)
{
    float p = fma(r, 1.0f / 5040, 1.0f / 720);
    p = fma(r, p, 1.0f / 120);
    p = fma(r, p, 1.0f / 24);
    p = fma(r, p, 1.0f / 6);
    p = fma(r, p, 0.5f);
    p = fma(r, p, 1.0f);
    p = fma(r, p, 1.0f);

    /* 2^n may be out of range when the result is not, so apply it in two halves. */
    uint biased = as_uint(rounded) - as_uint(ROUNDER) + 2 * 127;
    return p * as_float(biased / 2 << 23) * as_float((biased - biased / 2) << 23);
}

BUILTIN float exp(float x)
{
    const float ln2_tail = -0x1.05c610p-29f;

    x = limit(x, -110, 90);
    float rounded = fma(x, M_LOG2E_F, ROUNDER);
    float n = rounded - ROUNDER;
    return scaled_exp(fma(n, -ln2_tail, fma(n, -M_LN2_F, x)), rounded);
}

BUILTIN float exp2(float x)
{
    x = limit(x, -160, 130);
    float rounded = x + ROUNDER;
    return scaled_exp((x - (rounded - ROUNDER)) * M_LN2_F, rounded);
}

BUILTIN float exp10(float x)
{
    const float log2_10 = 0x1.a934f0p+1f;
    const float log10_2 = 0x1.344136p-2f;
    const float log10_2_tail = -0x1.ec10c0p-27f;

    x = limit(x, -48, 40);
    float rounded = fma(x, log2_10, ROUNDER);
    float n = rounded - ROUNDER;
    return scaled_exp(fma(n, -log10_2_tail, fma(n, -log10_2, x)) * M_LN10_F, rounded);
}

/* The product is exact in double, so it is rounded only once. */
BUILTIN float ldexp(float x, int n)
{
    return x * as_double((long)(clamp(n, -300, 300) + 1023) << 52);
}

BUILTIN float erfc(float x)
{
    return erfc((double)x);
}

BUILTIN float fmod(float x, float y)
{
    return fmod((double)x, (double)y);
}

BUILTIN float remainder(float x, float y)
{
    return remainder((double)x, (double)y);
}

BUILTIN float remquo(float x, float y, private int *quotient)
{
    return remquo((double)x, (double)y, quotient);
}

/* Stirling's series: Gamma(x) divided by x^(x - 1/2) e^-x, good to the last bit from here up. */
#define STIRLING_START 10

static double stirling_factor(double x)
{
    const double root_two_pi = 0x1.40d931ff62706p+1;
    double t = 1 / (x * x);
    double sum = fma(t, -3617.0 / 122400, 1.0 / 156);

    sum = fma(t, sum, -691.0 / 360360);
    sum = fma(t, sum, 1.0 / 1188);
    sum = fma(t, sum, -1.0 / 1680);
    sum = fma(t, sum, 1.0 / 1260);
    sum = fma(t, sum, -1.0 / 360);
    sum = fma(t, sum, 1.0 / 12);
    return root_two_pi * exp(sum / x);
}

/* Gamma(x), for positive x, is the result times *root squared. In parts, it cannot overflow. */
static double gamma_in_parts(double x, double *root)
{
    double steps = 0;
    double product = 1;

    for (; x + steps < STIRLING_START; steps++)
        product *= x + steps;

    /* Gamma is steep enough to magnify what this sum rounds away, so follow its slope back. */
    double y = x + steps;
    double slope = log(y) - 0.5 / y;
    double scale = stirling_factor(y) * exp(-y) / product;

    *root = powr(y, 0.5 * y - 0.25);
    return fma(scale, (x - (y - steps)) * slope, scale);
}

/* libclc takes exp(lgamma(x)), which loses as many bits as the logarithm has before its point. */
BUILTIN double tgamma(double x)
{
    const double out_of_range = 200;
    double root;

    if (fabs(x) < 0x1p-54)
        return 1 / x;
    if (isnan(x) || (x < 0 && x == floor(x)))
        return NAN;

    double scale = gamma_in_parts(fmin(fabs(x), out_of_range), &root);
    if (x > 0)
        return scale * root * root;
    return -M_PI / (x * sinpi(x) * scale) / root / root;
}

BUILTIN float tgamma(float x)
{
    return tgamma((double)x);
}
