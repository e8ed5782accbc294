/* SPDX-License-Identifier: MIT */
/*
 * Division and conversion of 128-bit integers, which a constant with the suffix LL brings into an
 * expression. helper/passes/routines.cpp calls these in place of the instructions that they are
 * named after, so they must not use those instructions themselves.
 */
typedef __int128 wide;
typedef unsigned __int128 uwide;

static ulong high(uwide x)
{
    return x >> 64;
}

static uint leading_zeros(uwide x)
{
    return high(x) ? clz(high(x)) : 64 + clz((ulong)x);
}

static uwide magnitude(wide x)
{
    return x < 0 ? -(uwide)x : x;
}

/* Long division, a bit at a time. */
__attribute__((noinline)) static uwide divide_slowly(uwide a, uwide b)
{
    uwide quotient = 0;

    for (int shift = leading_zeros(b) - leading_zeros(a); shift >= 0; shift--) {
        bool fits = a >= b << shift;
        a -= fits ? b << shift : 0;
        quotient = quotient << 1 | fits;
    }
    return quotient;
}

/* Dividing by zero gives some value, and must end. */
uwide __heddle_wide_udiv(uwide a, uwide b)
{
    if (!b)
        return a;
    if (!high(a | b))
        return (ulong)a / (ulong)b;
    if (b >> 32)
        return divide_slowly(a, b);

    /* Long division in digits of 32 bits, as the usual modulus of a random generator allows. */
    ulong divisor = b;
    ulong middle = high(a) % divisor << 32 | (ulong)a >> 32;
    ulong low = middle % divisor << 32 | (uint)a;
    return (uwide)(high(a) / divisor) << 64 | middle / divisor << 32 | low / divisor;
}

uwide __heddle_wide_urem(uwide a, uwide b)
{
    return a - __heddle_wide_udiv(a, b) * b;
}

wide __heddle_wide_sdiv(wide a, wide b)
{
    uwide quotient = __heddle_wide_udiv(magnitude(a), magnitude(b));

    return (a ^ b) < 0 ? -quotient : quotient;
}

wide __heddle_wide_srem(wide a, wide b)
{
    return a - (uwide)__heddle_wide_sdiv(a, b) * b;
}

/* Both parts are exact. */
uwide __heddle_wide_fptoui(double x)
{
    ulong upper = x * 0x1p-64;

    return (uwide)upper << 64 | (ulong)(x - upper * 0x1p64);
}

wide __heddle_wide_fptosi(double x)
{
    uwide whole = __heddle_wide_fptoui(fabs(x));

    return x < 0 ? -whole : whole;
}

/* The top 64 bits round as the whole would, if the last of them tells whether any below is set. */
#define TO_REAL(type)                                                                              \
    type __heddle_wide_uitofp_##type(uwide x)                                                      \
    {                                                                                              \
        if (!high(x))                                                                              \
            return (ulong)x;                                                                       \
        uint zeros = clz(high(x));                                                                 \
        x <<= zeros;                                                                               \
        return (type)(high(x) | ((ulong)x != 0)) * (type)(1ul << (63 - zeros)) * 2;                \
    }                                                                                              \
    type __heddle_wide_sitofp_##type(wide x)                                                       \
    {                                                                                              \
        type whole = __heddle_wide_uitofp_##type(magnitude(x));                                    \
        return x < 0 ? -whole : whole;                                                             \
    }

TO_REAL(float)
TO_REAL(double)
