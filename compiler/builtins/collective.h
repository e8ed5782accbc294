/* SPDX-License-Identifier: MIT */
/* What the collectives of sub-groups and of work-groups share. */
#ifndef HEDDLE_BUILTINS_COLLECTIVE_H
#define HEDDLE_BUILTINS_COLLECTIVE_H

#include "compiler/builtins/intrinsics.h"
#include "compiler/builtins/overload.h"

/* Its result depends on which work-items reach it together, so no call may be moved or merged. */
#define CONVERGENT __attribute__((convergent))
#define COLLECTIVE BUILTIN CONVERGENT

/* Each expands m(type, an unsigned type of its size, its least value, its greatest). */
#define EACH_SMALL_INTEGER(m)                                                                      \
    m(char, uchar, CHAR_MIN, CHAR_MAX) m(uchar, uchar, 0, UCHAR_MAX)                               \
        m(short, ushort, SHRT_MIN, SHRT_MAX) m(ushort, ushort, 0, USHRT_MAX)
#define EACH_COLLECTIVE_TYPE(m)                                                                    \
    m(int, uint, INT_MIN, INT_MAX) m(uint, uint, 0, UINT_MAX) m(long, ulong, LONG_MIN, LONG_MAX)   \
        m(ulong, ulong, 0, ULONG_MAX) m(half, ushort, -INFINITY, INFINITY)                         \
            m(float, uint, -INFINITY, INFINITY) m(double, ulong, -INFINITY, INFINITY)

/* Expands m(type, operation, its identity). */
#define EACH_OPERATION(m, T, least, greatest) m(T, add, 0) m(T, min, greatest) m(T, max, least)

#define COMBINE_add(a, b) ((a) + (b))
#define COMBINE_min(a, b) min(a, b)
#define COMBINE_max(a, b) max(a, b)

#endif
