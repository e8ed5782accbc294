/* SPDX-License-Identifier: MIT */
/* Turning an instruction into nodes. */
#ifndef HEDDLE_TRANSLATOR_LOWER_H
#define HEDDLE_TRANSLATOR_LOWER_H

#include "qemu-device/jit/translator/graph.h"

/* The instruction in hand. The block's exit registers are those before it. */
struct cursor {
    struct graph *graph;
    struct block *block;
    uint32_t position;
    const struct simt_op *op;
};

/* values.c: these append to the block. */
struct node *make(struct cursor *at, struct node node);
struct node *make_constant(struct cursor *at, uint64_t number);
struct node *make_pair(struct cursor *at, enum node_kind kind, struct node *a, struct node *b);
struct node *make_with(struct cursor *at, enum node_kind kind, struct node *a, uint64_t number);
struct node *make_sized(struct cursor *at, enum node_kind kind, struct node *a, unsigned bits);
struct node *make_select(struct cursor *at, struct node *test, struct node *a, struct node *b);
struct node *read_x(struct cursor *at, unsigned row);
struct node *read_f(struct cursor *at, unsigned row);

/* These return what goes to rd, or NULL if the instruction is not theirs. */
struct node *lower_integer(struct cursor *at);
struct node *lower_float(struct cursor *at);

/* Puts ones above a narrower value, as a floating-point register has. */
struct node *box(struct cursor *at, struct node *value, unsigned bits);

#endif
