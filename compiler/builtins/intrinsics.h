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
__attribute__((convergent)) void __heddle_warp_barrier(void);

__attribute__((convergent)) ulong __heddle_shuffle(ulong value, ulong lane);
__attribute__((convergent)) ulong __heddle_vote(ulong predicate);

/*
 * hd.read and hd.write. The first argument is a literal here too, of HEDDLE_TEXTURE_* bits. It says
 * how many coordinates count. Integers travel as the bits of floats.
 */
struct heddle_image;
__attribute__((pure, nomerge)) float4 __heddle_read(uint variant,
                                                    const global struct heddle_image *image,
                                                    ulong sampler, float x, float y, float z);
__attribute__((nomerge)) void __heddle_write(uint variant, const global struct heddle_image *image,
                                             float4 colour, float x, float y, float z);

/*
 * Does nothing, but in a program that is built for the checker. There it announces the
 * HEDDLE_ORDER_* bits of uapi/heddle_check.h.
 */
void __heddle_announce_order(uint order);

/* Eight bytes of local memory for each warp. Only kernels that use them pay for them. */
local ulong *__heddle_group_scratch(void);

/*
 * The library provides this for the compiler's lowering of printf. It returns room for an entry of
 * `size` bytes, header included and not yet written, or NULL if the buffer is full.
 */
global void *__heddle_printf_reserve(uint size);

/*
 * And this, for a call that may have strings outside the program's image. It takes an entry that
 * was drafted in private memory, and copies it to the buffer with its strings. Returns as printf.
 */
struct heddle_printf_entry;
int __heddle_printf_draft(struct heddle_printf_entry *draft);

#endif
