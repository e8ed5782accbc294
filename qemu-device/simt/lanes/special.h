/* SPDX-License-Identifier: MIT */
/* The special functions. They use no fused operations, so every build gives the same bits. */
#ifndef HEDDLE_SIMT_LANES_SPECIAL_H
#define HEDDLE_SIMT_LANES_SPECIAL_H

#include "qemu-device/simt/lanes/map.h"

#include <float.h>
#include <math.h>

#define FRACTION_BITS (FLT_MANT_DIG - 1)
#define BIAS          (FLT_MAX_EXP - 1)

/* Adding this leaves a small number's nearest integer in the low bits. */
#define ROUNDER 0x1.8p23F

LANES_INLINE float from_bits(uint32_t bits)
{
    return __builtin_bit_cast(float, bits);
}

LANES_INLINE uint32_t to_bits(float value)
{
    return __builtin_bit_cast(uint32_t, value);
}

LANES_INLINE float power_of_two(int32_t exponent)
{
    return from_bits((uint32_t)(exponent + BIAS) << FRACTION_BITS);
}

/* The Taylor series of 2^f for |f| <= 1/2, scaled in two steps so that it can underflow. */
LANES_INLINE float fast_exp2(float x)
{
    float bounded = x > 160 ? 160 : x < -160 ? -160 : x;
    float shifted = bounded + ROUNDER;
    int32_t whole = (int16_t)to_bits(shifted);
    float f = bounded - (shifted - ROUNDER);
    float tail = 9.6181291e-3F + f * (1.3333558e-3F + f * 1.5403530e-4F);
    float sum = 1 + f * (0.69314718F + f * (0.24022651F + f * (5.5504109e-2F + f * tail)));

    return sum * power_of_two(whole >> 1) * power_of_two(whole - (whole >> 1));
}

/* With m within a factor of sqrt(2) of 1, log(m) is 2 atanh((m - 1) / (m + 1)). */
LANES_INLINE float fast_log2(float x)
{
    bool tiny = x < FLT_MIN;
    uint32_t bits = to_bits(tiny ? x * 0x1p24F : x);
    int32_t exponent = (int32_t)(bits - to_bits((float)M_SQRT1_2)) >> FRACTION_BITS;
    float m = from_bits(bits - ((uint32_t)exponent << FRACTION_BITS));
    float s = (m - 1) / (m + 1);
    float z = s * s;
    float sum = s * (2.8853901F + z * (0.96179669F + z * (0.57707802F + z * 0.41219858F)));
    float result = (float)(exponent - (tiny ? 24 : 0)) + sum;

    return x > 0 ? (x < INFINITY ? result : x) : (x == 0 ? -INFINITY : NAN);
}

/* sin(x + quarters * pi / 2). Pi comes in three parts, the first two short enough to be exact. */
LANES_INLINE float fast_sine(float x, uint32_t quarters)
{
    float shifted = x * (float)M_2_PI + ROUNDER;
    float n = shifted - ROUNDER;
    float r = x - n * 1.5703125F - n * 0x1.fb4p-12F - n * 7.5497899e-8F;
    uint32_t quadrant = to_bits(shifted) + quarters;

    /* Reduction fails for huge angles, but the result should still be a possible one. */
    r = r > 1 ? 1 : r < -1 ? -1 : r;

    float z = r * r;
    float sine = r + r * z * (-1.F / 6 + z * (1.F / 120 + z * (-1.F / 5040 + z * (1.F / 362880))));
    float cosine = 1 + z * (-0.5F + z * (1.F / 24 + z * (-1.F / 720 + z * (1.F / 40320))));
    return from_bits(to_bits(quadrant & 1 ? cosine : sine) ^ (quadrant & 2) << 30);
}

#endif
