/* SPDX-License-Identifier: MIT */
/* The first OpenCL C that each program sees. Clang's opencl-c-base.h follows it. */
#pragma clang system_header

/* fma() is one instruction, in every precision. */
#define FP_FAST_FMAF     1
#define FP_FAST_FMA      1
#define FP_FAST_FMA_HALF 1
