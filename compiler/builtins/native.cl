/* SPDX-License-Identifier: MIT */
/* native_*, on the special function unit. libclc's divide, recip and sqrt are one instruction. */
#include "compiler/builtins/intrinsics.h"
#include "compiler/builtins/overload.h"

#define LOG2_10 0x1.a934f0p+1f
#define LOG10_2 0x1.344136p-2f

DEFINE_1(float, native_rsqrt, float, __heddle_sfu(HEDDLE_SFU_RSQRT, x))
DEFINE_1(float, native_exp2, float, __heddle_sfu(HEDDLE_SFU_EXP2, x))
DEFINE_1(float, native_log2, float, __heddle_sfu(HEDDLE_SFU_LOG2, x))
DEFINE_1(float, native_sin, float, __heddle_sfu(HEDDLE_SFU_SIN, x))
DEFINE_1(float, native_cos, float, __heddle_sfu(HEDDLE_SFU_COS, x))

DEFINE_1(float, native_exp, float, native_exp2(M_LOG2E_F *x))
DEFINE_1(float, native_exp10, float, native_exp2(LOG2_10 *x))
DEFINE_1(float, native_log, float, native_log2(x) * M_LN2_F)
DEFINE_1(float, native_log10, float, native_log2(x) * LOG10_2)
DEFINE_1(float, native_tan, float, native_sin(x) / native_cos(x))
DEFINE_2(float, native_powr, float, float, native_exp2(native_log2(x) * y))
