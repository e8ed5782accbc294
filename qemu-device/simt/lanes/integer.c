// SPDX-License-Identifier: MIT
/* Integer arithmetic, branches, ids and the collectives. */
#include "qemu-device/isa/integer.h"
#include "qemu-device/simt/lanes/map.h"

uint32_t LANES_EXPORT(simt_merge_x)(struct simt_warp *warp, unsigned rd, uint32_t mask)
{
    uint64_t *out = warp->x[rd];
    size_t end = lanes_end(mask);

#pragma clang loop vectorize(assume_safety) vectorize_width(LANES_CHUNK) interleave_count(1)
    for (size_t lane = 0; lane < end; lane++)
        out[lane] ^= (out[lane] ^ warp->x_result[lane]) & -((uint64_t)mask >> lane & 1);
    return 0;
}

#define DEFINE_FORM(name, second, expression)                                                      \
    LANES_INLINE uint64_t compute_##name(uint64_t a, uint64_t b)                                   \
    {                                                                                              \
        (void)a;                                                                                   \
        (void)b;                                                                                   \
        return (uint64_t)(expression);                                                             \
    }                                                                                              \
    LANES_HANDLER(name, x, compute_##name(in->x1[lane], second))
#define DEFINE_BINARY(name, expression) DEFINE_FORM(name, in->x2[lane], expression)
#define DEFINE_UNARY(name, expression)  DEFINE_FORM(name, in->imm, expression)
#define DEFINE_PAIR(name, immediate, expression)                                                   \
    DEFINE_BINARY(name, expression) DEFINE_UNARY(immediate, expression)
#define INSTALL_PAIR(name, immediate, expression) LANES_INSTALL(name) LANES_INSTALL(immediate)

ISA_INTEGER_PAIRS(DEFINE_PAIR)
ISA_INTEGER_BINARY(DEFINE_BINARY)
ISA_INTEGER_UNARY(DEFINE_UNARY)

typedef int64_t lanes_i64 __attribute__((ext_vector_type(HEDDLE_WARP_SIZE), aligned(8)));

#define DEFINE_BRANCH(name, type, comparison)                                                      \
    static uint32_t run_##name(struct simt_warp *warp, const struct simt_op *op, uint32_t mask)    \
    {                                                                                              \
        type a = *(const type *)warp->x[op->rs1];                                                  \
        type b = *(const type *)warp->x[op->rs2];                                                  \
        return mask & LANES_MASK(comparison);                                                      \
    }

DEFINE_BRANCH(BEQ, lanes_u64, a == b)
DEFINE_BRANCH(BNE, lanes_u64, a != b)
DEFINE_BRANCH(BLT, lanes_i64, a < b)
DEFINE_BRANCH(BGE, lanes_i64, a >= b)
DEFINE_BRANCH(BLTU, lanes_u64, a < b)
DEFINE_BRANCH(BGEU, lanes_u64, a >= b)

static uint32_t equal(const uint64_t *row, uint64_t value)
{
    return LANES_MASK(*(const lanes_u64 *)row == value);
}

static uint32_t broadcast(struct simt_warp *warp, const struct simt_op *op, uint32_t mask,
                          uint64_t value)
{
    return map_to_x(warp, op, mask, (struct operands){.imm = value}, lane_immediate);
}

static uint32_t run_AUIPC(struct simt_warp *warp, const struct simt_op *op, uint32_t mask)
{
    return broadcast(warp, op, mask, warp->context->batch.launch.code + op->pc + op->imm);
}

static uint32_t run_HD_VOTE(struct simt_warp *warp, const struct simt_op *op, uint32_t mask)
{
    return broadcast(warp, op, mask, mask & ~equal(warp->x[op->rs1], 0));
}

static uint32_t run_HD_SHUFFLE(struct simt_warp *warp, const struct simt_op *op, uint32_t mask)
{
    for (unsigned lane = 0; lane < HEDDLE_WARP_SIZE; lane++) {
        unsigned source = warp->x[op->rs2][lane] % HEDDLE_WARP_SIZE;

        warp->x_result[lane] = warp->x[op->rs1][mask >> source & 1 ? source : lane];
    }
    return LANES_EXPORT(simt_merge_x)(warp, op->rd, mask);
}

#define BATCH (&in->warp->context->batch)

LANES_HANDLER(global_id, x, simt_global_id(BATCH, in->imm % 4, in->warp->first_item, lane))
LANES_HANDLER(local_id, x, BATCH->local_ids[in->imm % 4][in->warp->first_item + lane])
LANES_HANDLER(group_id, x, simt_group_id(BATCH, in->imm % 4, lane))
LANES_HANDLER(lane_id, x, ((void)in, lane))

static uint32_t run_HD_ID(struct simt_warp *warp, const struct simt_op *op, uint32_t mask)
{
    if (op->imm < HEDDLE_ID_LOCAL)
        return run_global_id(warp, op, mask);
    if (op->imm < HEDDLE_ID_GROUP)
        return run_local_id(warp, op, mask);
    if (op->imm < HEDDLE_ID_GLOBAL_SIZE)
        return run_group_id(warp, op, mask);
    if (op->imm == HEDDLE_ID_LANE)
        return run_lane_id(warp, op, mask);
    return broadcast(warp, op, mask,
                     simt_uniform_id(&warp->context->batch, op->imm, warp->first_item));
}

void LANES_EXPORT(simt_integer)(struct simt_lanes *lanes)
{
    ISA_INTEGER_PAIRS(INSTALL_PAIR)
    ISA_INTEGER_BINARY(LANES_INSTALL)
    ISA_INTEGER_UNARY(LANES_INSTALL)
    ISA_BRANCHES(LANES_INSTALL)
    lanes->handlers[ISA_AUIPC] = run_AUIPC;
    lanes->handlers[ISA_HD_ID] = run_HD_ID;
    lanes->handlers[ISA_HD_VOTE] = run_HD_VOTE;
    lanes->handlers[ISA_HD_SHUFFLE] = run_HD_SHUFFLE;
    lanes->equal = equal;
}
