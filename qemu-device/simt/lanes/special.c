// SPDX-License-Identifier: MIT
/* The instructions of the special function unit. */
#include "qemu-device/simt/lanes/special.h"

#define SPECIAL(name, expression)                                                                  \
    LANES_INLINE float special_##name(float x)                                                     \
    {                                                                                              \
        return expression;                                                                         \
    }                                                                                              \
    LANES_HANDLER(name, f, LANES_BOX(32) | to_bits(special_##name(from_bits(in->f1->low[lane]))))

#define SPECIAL_FUNCTIONS(X)                                                                       \
    X(HD_RSQRT, 1 / sqrtf(x))                                                                      \
    X(HD_EXP2, fast_exp2(x))                                                                       \
    X(HD_LOG2, fast_log2(x))                                                                       \
    X(HD_SIN, fast_sine(x, 0))                                                                     \
    X(HD_COS, fast_sine(x, 1))

SPECIAL_FUNCTIONS(SPECIAL)

void LANES_EXPORT(simt_special)(struct simt_lanes *lanes)
{
    SPECIAL_FUNCTIONS(LANES_INSTALL)
}
