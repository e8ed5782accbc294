/* SPDX-License-Identifier: MIT */
/*
 * libclc's trigonometry loses the sign of zero. In double, it also puts every argument through
 * the reduction that only huge ones need, which takes ten times as long as the rest.
 */
#include "compiler/builtins/overload.h"

double __libclc_sincos_dPd(double x, private double *cosine);

/* Taylor series, for |r| up to pi / 4, with t = r * r. */
static double sine_series(double r, double t)
{
    double p = fma(t, 1.0 / 355687428096000, -1.0 / 1307674368000);

    p = fma(t, p, 1.0 / 6227020800);
    p = fma(t, p, -1.0 / 39916800);
    p = fma(t, p, 1.0 / 362880);
    p = fma(t, p, -1.0 / 5040);
    p = fma(t, p, 1.0 / 120);
    p = fma(t, p, -1.0 / 6);
    return fma(r * t, p, r);
}

static double cosine_series(double t)
{
    double p = fma(t, 1.0 / 20922789888000, -1.0 / 87178291200);

    p = fma(t, p, 1.0 / 479001600);
    p = fma(t, p, -1.0 / 3628800);
    p = fma(t, p, 1.0 / 40320);
    p = fma(t, p, -1.0 / 720);
    p = fma(t, p, 1.0 / 24);
    p = fma(t, p, -0.5);
    return fma(t, p, 1.0);
}

static __attribute__((noinline)) double2 sincos_of_huge(double x)
{
    double cosine;
    double sine = __libclc_sincos_dPd(x, &cosine);

    return (double2)(sine, cosine);
}

static double negate_if(ulong sign_bit, double x)
{
    return as_double(as_ulong(x) ^ (sign_bit & 1ul << 63));
}

BUILTIN double sincos(double x, private double *cosine)
{
    /* What M_PI_2 leaves out of pi / 2, and what that leaves out. */
    const double second_part = 0x1.1a62633145c07p-54;
    const double third_part = -0x1.f1976b7ed8fbcp-110;
    double size = fabs(x);

    if (!(size < 0x1p30)) {
        double2 both = sincos_of_huge(x);

        *cosine = both.y;
        return both.x;
    }
    double n = rint(size * M_2_PI);
    double r = fma(-n, third_part, fma(-n, second_part, fma(-n, M_PI_2, size)));
    double s = sine_series(r, r * r);
    double c = cosine_series(r * r);
    ulong quadrant = (long)n;

    *cosine = negate_if((quadrant + 1) << 62, quadrant & 1 ? s : c);
    return negate_if(quadrant << 62 ^ as_ulong(x), quadrant & 1 ? c : s);
}

BUILTIN double sin(double x)
{
    double cosine;

    return sincos(x, &cosine);
}

BUILTIN double cos(double x)
{
    double cosine;

    sincos(x, &cosine);
    return cosine;
}

BUILTIN double tan(double x)
{
    double cosine;
    double sine = sincos(x, &cosine);

    return sine / cosine;
}

/* At its zeros, sinpi has the sign of x, cospi is positive, and tanpi is their quotient. */
#define IN_HALF_TURNS(T, suffix)                                                                   \
    T __libclc_sinpi_##suffix(T x);                                                                \
    T __libclc_cospi_##suffix(T x);                                                                \
    T __libclc_tanpi_##suffix(T x);                                                                \
    BUILTIN T sinpi(T x)                                                                           \
    {                                                                                              \
        T sine = __libclc_sinpi_##suffix(x);                                                       \
        return sine == 0 ? copysign(sine, x) : sine;                                               \
    }                                                                                              \
    BUILTIN T cospi(T x)                                                                           \
    {                                                                                              \
        return __libclc_cospi_##suffix(x) + 0;                                                     \
    }                                                                                              \
    BUILTIN T tanpi(T x)                                                                           \
    {                                                                                              \
        T tangent = __libclc_tanpi_##suffix(x);                                                    \
        return tangent == 0 ? copysign(tangent, 2 * rint(x / 2) == x ? x : -x) : tangent;          \
    }

IN_HALF_TURNS(float, f)
IN_HALF_TURNS(double, d)
