/* SPDX-License-Identifier: MIT */
/* Exact remainders. libclc's overflow near the largest double, and flush subnormal floats. */
#include "compiler/builtins/overload.h"

/* One step of long division finds this much of the quotient, which a double holds exactly. */
#define DIGIT 0x1p50

/* For x and y that are not negative. *last_digit holds the low bits of the quotient. */
static double divide(double x, double y, private ulong *last_digit)
{
    int digits = 1;

    *last_digit = 0;
    if (!(x < INFINITY && y > 0))
        return NAN;
    if (x < y)
        return x;

    for (; y * DIGIT <= x; digits++)
        y *= DIGIT;
    for (; digits > 0; digits--, y /= DIGIT) {
        double digit = trunc(x / y);

        /* The division may have rounded up to a whole number. */
        x = fma(-digit, y, x);
        *last_digit = (ulong)digit - (x < 0);
        x = x < 0 ? x + y : x;
    }
    return x;
}

BUILTIN double fmod(double x, double y)
{
    ulong quotient;

    return copysign(divide(fabs(x), fabs(y), &quotient), x);
}

BUILTIN double remquo(double x, double y, private int *quotient)
{
    ulong whole;
    double rest = divide(fabs(x), fabs(y), &whole);

    if (2 * rest > fabs(y) || (2 * rest == fabs(y) && whole % 2)) {
        rest -= fabs(y);
        whole++;
    }
    *quotient = (int)(whole % 128) * (signbit(x) == signbit(y) ? 1 : -1);
    return signbit(x) ? -rest : rest;
}

BUILTIN double remainder(double x, double y)
{
    int quotient;

    return remquo(x, y, &quotient);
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
