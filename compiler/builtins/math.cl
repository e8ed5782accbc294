/* SPDX-License-Identifier: MIT */
/* The scalar functions that libclc gets wrong. Those named __libclc_* are its own: see libclc.map.
 */
#include "compiler/builtins/overload.h"

/* These flush subnormal floats to zero. */

/* The product is exact in double, so it is rounded only once. */
BUILTIN float ldexp(float x, int n)
{
    return x * as_double((long)(clamp(n, -300, 300) + 1023) << 52);
}

BUILTIN float rootn(float x, int n)
{
    return rootn((double)x, n);
}

/* These lose the sign of zero. */

#define ZERO_AT_ZERO(f)                                                                            \
    double __libclc_##f##_d(double x);                                                             \
    BUILTIN double f(double x)                                                                     \
    {                                                                                              \
        return copysign(__libclc_##f##_d(x), x);                                                   \
    }

ZERO_AT_ZERO(asin)
ZERO_AT_ZERO(asinpi)
ZERO_AT_ZERO(atan)
ZERO_AT_ZERO(atanpi)
ZERO_AT_ZERO(erf)
ZERO_AT_ZERO(expm1)

#define FRACT(T, below_one)                                                                        \
    BUILTIN T fract(T x, private T *whole)                                                         \
    {                                                                                              \
        *whole = floor(x);                                                                         \
        T fraction = __builtin_elementwise_minimum(x - *whole, below_one);                         \
        return x == 0 || isinf(x) ? copysign((T)0, x) : fraction;                                  \
    }

FRACT(half, 0x1.ffcp-1h)
FRACT(float, 0x1.fffffep-1f)
FRACT(double, 0x1.fffffffffffffp-1)

/* These go wrong for NaN, or for huge exponents. */

#define SIGN(T)                                                                                    \
    DEFINE_1(T, sign, T, isnan(x) ? 0 : copysign((T)(x != 0), x))                                  \
    BUILTIN T normalize(T x)                                                                       \
    {                                                                                              \
        return isnan(x) ? x : sign(x);                                                             \
    }

SIGN(float)
SIGN(double)

double __libclc_ldexp_di(double x, int n);
double __libclc_pow_dd(double x, double y);
double __libclc_powr_dd(double x, double y);

BUILTIN double ldexp(double x, int n)
{
    return isfinite(x) ? __libclc_ldexp_di(x, clamp(n, -2200, 2200)) : x;
}

/* Any larger exponent is even too, and takes every x but 1 and -1 just as far out of range. */
static double tame_exponent(double y)
{
    return isfinite(y) ? clamp(y, -0x1p64, 0x1p64) : y;
}

BUILTIN double pow(double x, double y)
{
    return __libclc_pow_dd(x, tame_exponent(y));
}

BUILTIN double powr(double x, double y)
{
    return __libclc_powr_dd(x, tame_exponent(y));
}

/* The gamma functions. */

/* Below this, Gamma(x) is 1 / x to the last bit. */
#define GAMMA_TINY 0x1p-54

double __libclc_lgamma_d(double x);

static bool at_gamma_pole(double x)
{
    return x <= 0 && x == floor(x);
}

/* libclc's overflows for tiny negative x, and has the wrong sign at minus infinity. */
BUILTIN double lgamma(double x)
{
    if (at_gamma_pole(x))
        return INFINITY;
    return __libclc_lgamma_d(x > -GAMMA_TINY ? fabs(x) : x);
}

BUILTIN float lgamma(float x)
{
    return lgamma((double)x);
}

#define LGAMMA_R(T, ...)                                                                           \
    BUILTIN T lgamma_r(T x, private int *sign)                                                     \
    {                                                                                              \
        double below = floor((double)x);                                                           \
        *sign = at_gamma_pole(x) ? 0 : x < 0 && 2 * rint(below / 2) != below ? -1 : 1;             \
        return lgamma(x);                                                                          \
    }

EACH_REAL(LGAMMA_R)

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

    if (fabs(x) < GAMMA_TINY)
        return 1 / x;
    if (isnan(x) || at_gamma_pole(x))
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
