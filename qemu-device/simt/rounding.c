// SPDX-License-Identifier: MIT
/*
 * Arithmetic is done in long double, truncated, with the lowest bit set if anything was lost. That
 * keeps enough to round once more, correctly, to any narrower format in any mode.
 */
#include "qemu-device/simt/rounding.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <string.h>

_Static_assert(LDBL_MANT_DIG == 64, "a long double's significand must fill a uint64_t");

#define HALFWAY (UINT64_C(1) << 63)

static uint64_t sign_bit(bool negative, struct simt_format format)
{
    return (uint64_t)negative << (format.exponent_bits + format.fraction_bits);
}

static uint64_t infinity(struct simt_format format)
{
    return ((UINT64_C(1) << format.exponent_bits) - 1) << format.fraction_bits;
}

/* Whether to move away from zero, given what is being dropped as a fraction of 2^64. */
static bool rounds_away(bool negative, bool odd, uint64_t dropped, enum isa_rounding mode)
{
    if (mode == ISA_ROUND_NEAREST_EVEN)
        return dropped > HALFWAY || (dropped == HALFWAY && odd);
    if (mode == ISA_ROUND_NEAREST_AWAY)
        return dropped >= HALFWAY;
    return dropped && mode == (negative ? ISA_ROUND_DOWN : ISA_ROUND_UP);
}

/* Rounds significand * 2^exponent. */
static uint64_t pack(bool negative, uint64_t significand, int exponent, struct simt_format format,
                     enum isa_rounding mode)
{
    if (!significand)
        return sign_bit(negative, format);

    int zeros = __builtin_clzll(significand);
    int biased = exponent - zeros + 63 + (1 << (format.exponent_bits - 1)) - 1;
    int shift = 63 - (int)format.fraction_bits + (biased < 1 ? 1 - biased : 0);

    significand <<= zeros;
    uint64_t bits = shift < 64 ? significand >> shift : 0;
    uint64_t dropped = shift <= 64 ? significand << (64 - shift) : 1;

    /* The leading one adds to the exponent, and so does a carry out of the fraction. */
    if (biased >= (1 << format.exponent_bits) - 1) {
        bits = infinity(format) - 1;
        dropped = UINT64_MAX;
    } else if (biased > 1) {
        bits += (uint64_t)(biased - 1) << format.fraction_bits;
    }
    return sign_bit(negative, format) | (bits + rounds_away(negative, bits & 1, dropped, mode));
}

uint64_t simt_round_integer(bool negative, uint64_t magnitude, struct simt_format format,
                            enum isa_rounding mode)
{
    return pack(negative, magnitude, 0, format, mode);
}

uint64_t simt_round_double(double value, struct simt_format format, enum isa_rounding mode)
{
    const uint64_t leading_one = UINT64_C(1) << (DBL_MANT_DIG - 1);
    uint64_t bits;

    if (isnan(value))
        return infinity(format) | UINT64_C(1) << (format.fraction_bits - 1);
    if (isinf(value))
        return sign_bit(value < 0, format) | infinity(format);

    memcpy(&bits, &value, sizeof(bits));
    int biased = (int)(bits << 1 >> DBL_MANT_DIG);
    uint64_t significand = bits % leading_one + (biased ? leading_one : 0);
    return pack(bits >> 63, significand, (biased ? biased - 1 : 0) + DBL_MIN_EXP - DBL_MANT_DIG,
                format, mode);
}

static long double compute(enum simt_arithmetic operation, long double a, long double b,
                           long double c, int host_mode, bool *inexact)
{
#pragma STDC FENV_ACCESS ON
    long double result;

    fesetround(host_mode);
    feclearexcept(FE_INEXACT);
    if (operation == SIMT_ADD)
        result = a + b;
    else if (operation == SIMT_MULTIPLY)
        result = a * b;
    else if (operation == SIMT_DIVIDE)
        result = a / b;
    else if (operation == SIMT_SQUARE_ROOT)
        result = sqrtl(a);
    else
        result = fmal(a, b, c);
    *inexact = fetestexcept(FE_INEXACT);
    fesetround(FE_TONEAREST);
    return result;
}

uint64_t simt_round_arithmetic(enum simt_arithmetic operation, double a, double b, double c,
                               struct simt_format format, enum isa_rounding mode)
{
    bool inexact;
    long double result = compute(operation, a, b, c, FE_TOWARDZERO, &inexact);
    int exponent;

    /* Only this mode makes an exact cancellation negative. */
    if (result == 0 && mode == ISA_ROUND_DOWN)
        result = compute(operation, a, b, c, FE_DOWNWARD, &inexact);
    if (!isfinite(result))
        return simt_round_double((double)result, format, mode);

    uint64_t significand = (uint64_t)(frexpl(fabsl(result), &exponent) * 0x1p64L);
    return pack(signbit(result), significand | inexact, exponent - 64, format, mode);
}
