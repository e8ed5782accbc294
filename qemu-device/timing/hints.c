// SPDX-License-Identifier: MIT
#include "qemu-device/timing/hints.h"

#include "qemu-device/timing/memory.h"

#include <stdlib.h>

/* How far apart the parts of a wide access may be, and how long a loop may be to be unrolled. */
#define MAX_MERGE_DISTANCE 64
#define MAX_UNROLLED_OPS   128

static bool is_access(enum isa_class class)
{
    return class == ISA_CLASS_LOAD || class == ISA_CLASS_STORE || class == ISA_CLASS_ATOMIC;
}

static struct hint describe(const struct simt_op *op)
{
    struct hint hint = {.step = {.write = op->written,
                                 .class = simt_op_class(op),
                                 .instruction = op->pc / ISA_INSTRUCTION_SIZE}};
    uint64_t reads = simt_op_reads(op);

    /* A step has room for three, and images and samplers are seldom waited for. */
    if (hint.step.class == ISA_CLASS_TEXTURE)
        reads &= UINT64_MAX << SIMT_FLOAT_BIT;
    for (unsigned i = 0; reads && i < 3; i++, reads &= reads - 1)
        hint.step.reads[i] = __builtin_ctzll(reads);
    /* Every access has the logarithm of its width in the low bits of funct3. */
    if (is_access(hint.step.class))
        hint.width = 1U << (isa_info(op->code)->match >> 12 & 3);
    if (op->code == ISA_HD_BARRIER)
        hint.step.kind = STEP_BARRIER;
    return hint;
}

static bool ends_straight_code(enum isa_class class)
{
    return class == ISA_CLASS_BRANCH || class == ISA_CLASS_SYNC || class == ISA_CLASS_SYSTEM;
}

/* Merges an access with later ones, if together they are the whole of an aligned span. */
static bool merge(const struct simt_op *ops, struct hint *hints, uint32_t count, unsigned width)
{
    uint8_t distances[MAX_ACCESS_WIDTH];
    uint32_t span = ops->imm & -width, covered = 0;
    unsigned parts = 0;

    for (unsigned i = 0; i < count && !ends_straight_code(hints[i].step.class); i++) {
        uint32_t offset = ops[i].imm - span;

        if (hints[i].step.class == hints->step.class && hints[i].width == hints->width &&
            ops[i].rs1 == ops->rs1 && !hints[i].distance && offset < width &&
            offset % hints->width == 0 && !(covered & 1U << offset)) {
            covered |= 1U << offset;
            distances[parts++] = i;
        }
        if (ops[i].written == ops->rs1)
            break;
    }
    if (parts * hints->width != width || !parts || distances[0] != 0)
        return false;
    hints->merged_width = width;
    while (--parts)
        hints[distances[parts]].distance = distances[parts];
    return true;
}

static void find_wide_access(const struct simt_op *ops, struct hint *hints, uint32_t count)
{
    if (!hints->width || hints->distance || hints->step.class == ISA_CLASS_ATOMIC ||
        ops->rs1 == ISA_SP)
        return;
    for (unsigned width = MAX_ACCESS_WIDTH; width > hints->width; width /= 2) {
        if (merge(ops, hints, count < MAX_MERGE_DISTANCE ? count : MAX_MERGE_DISTANCE, width))
            return;
    }
}

static bool is_counter(const struct simt_op *op)
{
    return (op->code == ISA_ADDI || op->code == ISA_ADDIW) && op->rd == op->rs1;
}

/* A simple loop has one branch, and no other loop or barrier within. */
static void find_loop_overhead(const struct simt_op *ops, struct hint *hints, uint32_t count)
{
    unsigned exits = 0;

    for (uint32_t i = 0; i < count; i++)
        exits += ops[i].code != SIMT_GOTO && ends_straight_code(hints[i].step.class);
    for (uint32_t i = 0; i < count && exits == 1; i++)
        hints[i].is_loop_overhead = is_counter(&ops[i]) || hints[i].step.class == ISA_CLASS_BRANCH;
}

struct hint *hints_find(const struct simt_code *code)
{
    struct hint *hints = calloc(code->op_count, sizeof(*hints));

    if (!hints)
        return NULL;
    for (uint32_t i = 0; i < code->op_count; i++)
        hints[i] = describe(&code->ops[i]);
    for (uint32_t i = 0; i < code->op_count; i++) {
        const struct simt_op *op = &code->ops[i];

        find_wide_access(op, &hints[i], code->op_count - i);
        if (op->code == SIMT_LATCH && op->target < i && i - op->target <= MAX_UNROLLED_OPS)
            find_loop_overhead(&code->ops[op->target], &hints[op->target], i - op->target);
    }
    return hints;
}
