/* SPDX-License-Identifier: MIT */
/* libclc has no shuffles of half, and its shuffle2 branches for every element. */
#include "compiler/builtins/overload.h"

#define PICK(i, m, x)     x[mask[i] % m]
#define PICK_EITHER(i, m) pick_either(x, y, mask[i])

#define SHUFFLE(n, m, T, Mask)                                                                     \
    BUILTIN T##n shuffle(T##m x, Mask##n mask)                                                     \
    {                                                                                              \
        return (T##n)(ELEMENTS_##n(PICK, m, x));                                                   \
    }                                                                                              \
    BUILTIN T##n shuffle2(T##m x, T##m y, Mask##n mask)                                            \
    {                                                                                              \
        return (T##n)(ELEMENTS_##n(PICK_EITHER, m));                                               \
    }

#define SHUFFLES_FROM(m, T, Mask)                                                                  \
    HELPER T pick_either(T##m x, T##m y, uint index)                                               \
    {                                                                                              \
        T from_x = x[index % m];                                                                   \
        T from_y = y[index % m];                                                                   \
        return index & m ? from_y : from_x;                                                        \
    }                                                                                              \
    SHUFFLE(2, m, T, Mask) SHUFFLE(4, m, T, Mask) SHUFFLE(8, m, T, Mask) SHUFFLE(16, m, T, Mask)

#define SHUFFLES(T, Mask)                                                                          \
    SHUFFLES_FROM(2, T, Mask)                                                                      \
    SHUFFLES_FROM(4, T, Mask) SHUFFLES_FROM(8, T, Mask) SHUFFLES_FROM(16, T, Mask)

SHUFFLES(char, uchar)
SHUFFLES(uchar, uchar)
SHUFFLES(short, ushort)
SHUFFLES(ushort, ushort)
SHUFFLES(int, uint)
SHUFFLES(uint, uint)
SHUFFLES(long, ulong)
SHUFFLES(ulong, ulong)
SHUFFLES(half, ushort)
SHUFFLES(float, uint)
SHUFFLES(double, ulong)
