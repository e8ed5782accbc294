/* SPDX-License-Identifier: MIT */
/*
 * A kernel as the translator sees it: blocks in the interpreter's rank order, with calls inlined,
 * and the values of one work-item in SSA form. Every value has 64 bits.
 */
#ifndef HEDDLE_TRANSLATOR_GRAPH_H
#define HEDDLE_TRANSLATOR_GRAPH_H

#include "qemu-device/jit/abi.h"

#include <llvm-c/Types.h>

#define MAX_BLOCKS 2048
#define REGISTERS  (2 * ISA_REGISTERS)

#define FOR_EACH_BLOCK(block, graph)                                                               \
    for (struct block * (block) = (graph)->blocks[0]; block;                                       \
         (block) = (graph)->blocks[(block)->index + 1])
#define FOR_EACH_NODE(node, block)                                                                 \
    for (struct node * (node) = (block)->first; node; (node) = (node)->next)
#define FOR_EACH_REGISTER(name, set)                                                               \
    for (uint64_t rest = (set), name; rest && ((name) = __builtin_ctzll(rest), 1); rest &= rest - 1)

/* Beside the HEDDLE_ID_* values. */
enum {
    ID_ARGUMENTS = 0x100,
    ID_CODE,
};

enum node_kind {
    CONSTANT, /* number */
    PHI,      /* of the register that number names */
    ID,       /* number */
    ADD,
    SUB,
    MUL,
    AND,
    OR,
    XOR,
    SHL, /* the counts of shifts are below 64 */
    LSHR,
    ASHR,
    SEXT, /* from bits */
    ZEXT,
    MIN,
    MAX,
    MINU,
    MAXU,
    EQUAL,
    LESS,
    BELOW,
    SELECT, /* the second input if the first is not zero, else the third */
    DIV,
    DIVU,
    REM,
    REMU,
    ROTATE, /* right, within bits; so are the next four */
    CLZ,
    CTZ,
    POPCOUNT,
    BYTE_SWAP,
    FLOAT,     /* number is an enum float_operation */
    LOAD,      /* bits at the input plus number, zero-extended */
    STORE,     /* the second input */
    INTERPRET, /* op, by the interpreter's handler */
    EXPECT,    /* leaves translated code unless the input is 1 */
};

enum float_operation {
    FLOAT_ADD,
    FLOAT_SUBTRACT,
    FLOAT_MULTIPLY,
    FLOAT_DIVIDE,
    FLOAT_ROOT,
    /* In the order of their opcodes. */
    FLOAT_MADD,
    FLOAT_MSUB,
    FLOAT_NMSUB,
    FLOAT_NMADD,
    FLOAT_MIN,
    FLOAT_MAX,
    FLOAT_EQUAL,
    FLOAT_LESS,
    FLOAT_AT_MOST,
    FLOAT_ROUND,
    FLOAT_RESIZE,
    FLOAT_TO_SIGNED,
    FLOAT_TO_UNSIGNED,
    FLOAT_FROM_SIGNED,
    FLOAT_FROM_UNSIGNED,
};

/* How a value differs among the active lanes. */
enum divergence {
    UNSEEN,
    UNIFORM,
    AFFINE, /* within each row of lanes, it rises by a constant stride */
    VARYING,
};

/* Guesses, which choose the quick way to reach an address. */
#define FROM_STACK 0x1
#define FROM_LOCAL 0x2
#define IRREGULAR  0x4
/* No guess: it is computed from sp, so lanes with the same address may each have their own bytes.
 */
#define FROM_SP 0x8

struct range {
    int64_t min, max;
};

/* One LLVM value, or one for each row. */
struct parts {
    LLVMValueRef of[JIT_MAX_ROWS];
};

struct node {
    enum node_kind kind;
    struct node *in[3];
    int64_t number;
    unsigned bits;
    unsigned result_bits;
    struct simt_op op;

    struct block *block;
    struct node *next;
    uint32_t position;
    uint32_t order;
    struct node *replacement;

    /* ranges.c */
    struct range range;
    unsigned growth;

    /* divergence.c. Zeros are the low bits known to be clear; with a stride, in each row's first
     * lane.
     */
    enum divergence divergence;
    int64_t stride;
    unsigned zeros;
    unsigned hints;

    /* demand.c: how many low bits matter. */
    unsigned demand;

    /* groups.c */
    struct group *group;

    /* spills.c */
    bool escapes;
    bool is_spilled;
    unsigned recompute_depth;

    /* The emitter. */
    struct parts value;
    struct parts variable;
    uint32_t slot;
};

enum route {
    BY_ROWS,
    BY_LANES,
    BY_STACK,
};

struct group {
    enum route route;
    struct node *address;
    struct node *members[JIT_MAX_MEMBERS];
    struct jit_access access;
    /* The emitter's: where each row is. */
    struct parts rows;
};

struct block_set {
    uint64_t words[MAX_BLOCKS / 64];
};

enum ending {
    JUMP,
    BRANCH, /* to next[0] if the condition is 1 */
    LATCH,
    BARRIER,
    WARP_BARRIER,
    SIDE_EXIT,
};

struct block {
    uint32_t index;
    uint32_t position;
    /* Operations, the one that ends it included. */
    uint32_t length;
    enum ending ending;
    /* NULL where lanes exit. */
    struct block *next[2];
    /* If it ends with a jalr: where the graph takes that to go. */
    uint32_t expected_pc;
    struct block **predecessors;
    unsigned predecessor_count;
    /* The latch of the innermost loop around it. */
    struct block *loop;
    uint64_t live_in;

    struct node *entry[REGISTERS];
    struct node *exit[REGISTERS];
    /* What each operation wrote. */
    struct node **results;
    struct node *first, *last;
    struct node *condition;

    /* schedule.c: where other lanes may be while it runs; whether it may have none itself; and
     * whether some may have exited. */
    struct block_set waiting;
    bool reached;
    bool may_be_empty;
    bool may_lack_lanes;

    /* The emitter. */
    LLVMBasicBlockRef check, body;
    LLVMValueRef lanes;
    uint32_t mask_slot;
};

struct graph {
    const struct jit_request *request;
    const struct simt_code *code;
    /* Ends with NULL. */
    struct block *blocks[MAX_BLOCKS + 1];
    uint32_t block_count;
    uint32_t op_count;
    uint32_t node_count;

    unsigned row_lanes;
    unsigned row_count;
    /* The work-group's shape gives no rows, so local ids come from tables. */
    bool tabled_ids;

    uint32_t site_count;
    uint32_t scratch_size;
};

/* The passes, in order. */
void find_blocks(struct graph *graph);
void build_values(struct graph *graph);
void find_ranges(struct graph *graph);
void analyse_divergence(struct graph *graph);
void find_demands(struct graph *graph);
void group_accesses(struct graph *graph);
void find_spills(struct graph *graph);

/* blocks.c */
unsigned edge_count(const struct block *block);
bool loop_contains(const struct block *latch, const struct block *block);
uint64_t live_before(const struct graph *graph, const struct block *block, uint32_t position);

/* schedule.c. The first returns whether it learnt anything. */
bool update_schedule(struct graph *graph);
bool set_has(const struct block_set *set, const struct block *block);
void set_add(struct block_set *set, const struct block *block);
/* Takes out the first-ranked block; NULL if there is none. */
struct block *set_take(const struct graph *graph, struct block_set *set);
bool runs_whole_warp(const struct graph *graph, const struct block *block);

/* divergence.c: whether the card has asked not to speculate on the operation at a position. */
bool is_deoptimised(const struct graph *graph, uint32_t position);

/* ids.c */
void choose_rows(struct graph *graph);
struct range id_range(const struct graph *graph, int64_t id);
void id_divergence(const struct graph *graph, struct node *id);

/* The operation of a block that ends with a latch. */
static inline const struct simt_op *latch_op(const struct graph *graph, const struct block *latch)
{
    return &graph->code->ops[latch->position + latch->length - 1];
}

static inline bool is_preemptible(const struct graph *graph, const struct block *block)
{
    return block->ending == LATCH && latch_op(graph, block)->loop == SIMT_LOOP_PREEMPTIBLE;
}

static inline bool is_constant(const struct node *node)
{
    return node->range.min == node->range.max;
}

static inline bool fits_signed(const struct node *node, unsigned bits)
{
    return node->range.min >= -(INT64_C(1) << (bits - 1)) && node->range.max < INT64_C(1)
                                                                                   << (bits - 1);
}

static inline bool fits_unsigned(const struct node *node, unsigned bits)
{
    return node->range.min >= 0 && node->range.max < INT64_C(1) << bits;
}

static inline bool extension_is_idle(const struct node *node)
{
    return node->kind == SEXT ? fits_signed(node->in[0], node->bits)
                              : fits_unsigned(node->in[0], node->bits);
}

/* Whether it may leave translated code. */
static inline bool has_guard(const struct node *node)
{
    bool may_wrap = (node->kind == SEXT || node->kind == ZEXT) && node->stride &&
                    node->demand > 32 && !extension_is_idle(node);

    return may_wrap || node->kind == EXPECT;
}

/* The bits of each lane in a vector of it. */
static inline unsigned lane_bits(const struct node *node)
{
    return node->demand <= 32 || fits_signed(node, 32) || fits_unsigned(node, 32) ? 32 : 64;
}

/* The bits that a number needs, if it is not negative. */
static inline unsigned bit_length(uint64_t value)
{
    return 64 - __builtin_clzg(value, 64);
}

static inline int64_t lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t greater(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

#endif
