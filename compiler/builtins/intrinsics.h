/* SPDX-License-Identifier: MIT */
/*
 * What the builtin library and the compiler's passes expect of each other. The compiler replaces
 * each call of an intrinsic with the instruction of that name in uapi/heddle_isa.h.
 */
#ifndef HEDDLE_BUILTINS_INTRINSICS_H
#define HEDDLE_BUILTINS_INTRINSICS_H

#include "uapi/heddle_isa.h"

/*
 * The first argument of these two becomes part of the instruction, so it must be a literal.
 * "nomerge" stops the optimiser from folding two calls into one with a variable argument.
 */
__attribute__((const, nomerge)) ulong __heddle_id(uint selector);
__attribute__((const, nomerge)) float __heddle_sfu(uint function, float x);

/* Also orders every memory access of the work-group. */
__attribute__((convergent)) void __heddle_barrier(void);

/*
 * The library provides this for the compiler's lowering of printf. It returns room for an entry of
 * `size` bytes, header included and not yet written, or NULL if the buffer is full.
 */
global void *__heddle_printf_reserve(uint size);

#endif
