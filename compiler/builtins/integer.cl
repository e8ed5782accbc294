/* SPDX-License-Identifier: MIT */
/* The integer functions that the device does in far fewer instructions than libclc. */
#include "compiler/builtins/overload.h"

typedef __int128 wide_long;
typedef unsigned __int128 wide_ulong;

#define WIDE_PRODUCTS(T, lowest, highest)                                                          \
    HELPER T saturate(wide_##T x)                                                                  \
    {                                                                                              \
        return x < lowest ? lowest : x > highest ? highest : x;                                    \
    }                                                                                              \
    DEFINE_2(T, mul_hi, T, T, ((wide_##T)x * y) >> 64)                                             \
    DEFINE_3(T, mad_hi, T, T, T, (ulong)mul_hi(x, y) + z)                                          \
    DEFINE_3(T, mad_sat, T, T, T, saturate((wide_##T)x *y + z))

WIDE_PRODUCTS(long, LONG_MIN, LONG_MAX)
WIDE_PRODUCTS(ulong, 0, ULONG_MAX)

/* Operands beyond 24 bits may give any result, so they need not be cut down first. */
#define PRODUCTS_24(T)                                                                             \
    DEFINE_2(T, mul24, T, T, (uint)x *y)                                                           \
    DEFINE_3(T, mad24, T, T, T, (uint)x *y + z)

PRODUCTS_24(int)
PRODUCTS_24(uint)
