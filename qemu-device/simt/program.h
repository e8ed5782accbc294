/* SPDX-License-Identifier: MIT */
/*
 * A decoded program. Its operations are laid out in rank order, so a lane's position is also its
 * priority: of the lanes that can run, those at the lowest position do.
 */
#ifndef HEDDLE_SIMT_PROGRAM_H
#define HEDDLE_SIMT_PROGRAM_H

#include "qemu-device/isa/decode.h"

#include <stddef.h>

#define SIMT_NOWHERE UINT32_MAX

/* Writes to x0 land in row 0, and reads of it come from this row. */
#define SIMT_ZERO_ROW ISA_REGISTERS

/* In a set of registers, the bit of f0. */
#define SIMT_FLOAT_BIT ISA_REGISTERS

/* Operations that no instruction stands for. */
enum {
    SIMT_GOTO = ISA_OP_COUNT,
    SIMT_LATCH, /* imm is set if only a change to memory can end the loop */
    SIMT_OP_COUNT,
};

struct simt_op {
    uint16_t code; /* an enum isa_op, or one of the above */
    uint8_t rd, rs1, rs2, rs3;
    uint8_t rounding; /* never ISA_ROUND_DYNAMIC */
    uint8_t written;  /* rd's bit in a set of registers */
    int32_t imm;
    /* The position that it jumps to; for jalr, only a prediction. SIMT_NOWHERE if not code. */
    uint32_t target;
    uint32_t pc;
};

struct simt_code {
    struct simt_op *ops;
    uint32_t op_count;
    /* Those that the entry leads to. */
    uint32_t reachable_ops;
    /* The position of each instruction. */
    uint32_t *positions;
    uint32_t size;
    uint32_t entry;
    /* Nothing in it can tell whether a warp is shared with other work-groups. */
    bool packable;
};

/* False if memory ran out. Either way, the code must be freed. */
bool simt_code_decode(struct simt_code *code, const uint32_t *words, uint32_t size, uint32_t entry);
void simt_code_free(struct simt_code *code);

/* The set of registers that an operation reads, without x0. */
uint64_t simt_op_reads(const struct simt_op *op);

static inline uint64_t simt_op_writes(const struct simt_op *op)
{
    return UINT64_C(1) << op->written & ~UINT64_C(1);
}

static inline enum isa_class simt_op_class(const struct simt_op *op)
{
    return op->code < ISA_OP_COUNT ? isa_info(op->code)->timing : ISA_CLASS_BRANCH;
}

/* Whether it is how a lane would watch for another's store: an atomic read, or an acquire. */
bool simt_op_polls(const struct simt_op *op);

#endif
