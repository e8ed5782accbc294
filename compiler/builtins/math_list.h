/* SPDX-License-Identifier: MIT */
/* The mathematical functions that take tens or hundreds of instructions, by their arguments. */
#ifndef HEDDLE_BUILTINS_MATH_LIST_H
#define HEDDLE_BUILTINS_MATH_LIST_H

/* clang-format off */
#define EACH_LARGE_UNARY(m)                                                                        \
    m(acos) m(acosh) m(acospi) m(asin) m(asinh) m(asinpi) m(atan) m(atanh) m(atanpi) m(cbrt)       \
    m(cos) m(cosh) m(cospi) m(erf) m(erfc) m(exp) m(exp10) m(exp2) m(expm1) m(lgamma) m(log)       \
    m(log10) m(log1p) m(log2) m(sin) m(sinh) m(sinpi) m(tan) m(tanh) m(tanpi) m(tgamma)
#define EACH_LARGE_BINARY(m)   m(atan2) m(atan2pi) m(fmod) m(hypot) m(pow) m(powr) m(remainder)
#define EACH_LARGE_WITH_INT(m) m(ldexp) m(pown) m(rootn)
/* clang-format on */

#endif
