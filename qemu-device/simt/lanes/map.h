/* SPDX-License-Identifier: MIT */
/*
 * Loops over the lanes of a warp, written so that the compiler makes vector code of them. A handler
 * is one of these loops around a function of one lane, which must be harmless for inactive lanes.
 */
#ifndef HEDDLE_SIMT_LANES_MAP_H
#define HEDDLE_SIMT_LANES_MAP_H

#include "qemu-device/simt/lanes.h"

#include <string.h>

#define LANES_INLINE static inline __attribute__((always_inline))

/* The build's name is appended to what it exports. */
#define LANES_PASTE(name, build)  name##_##build
#define LANES_EXPAND(name, build) LANES_PASTE(name, build)
#define LANES_EXPORT(name)        LANES_EXPAND(name, LANES_BUILD)

#define LANES_CHUNK 8

/* Ones above a narrower value, as it is held in a floating-point register. */
#define LANES_BOX(bits) (UINT64_MAX << ((bits) - 1) << 1)

typedef uint64_t lanes_u64 __attribute__((ext_vector_type(HEDDLE_WARP_SIZE), aligned(8)));
typedef bool lanes_bool __attribute__((ext_vector_type(HEDDLE_WARP_SIZE)));

/* A comparison of vectors, as a mask. */
#define LANES_MASK(comparison)                                                                     \
    __builtin_bit_cast(uint32_t, __builtin_convertvector(comparison, lanes_bool))

/* An operation, with its registers found. */
struct operands {
    const struct simt_warp *warp;
    const uint64_t *x1, *x2;
    const struct simt_float_row *f1, *f2, *f3;
    uint64_t imm;
    const void *elements;
};

typedef uint64_t (*lane_function)(const struct operands *in, size_t lane);

LANES_INLINE struct operands find_operands(const struct simt_warp *warp, const struct simt_op *op)
{
    return (struct operands){
        .warp = warp,
        .x1 = warp->x[op->rs1],
        .x2 = warp->x[op->rs2],
        .f1 = warp->f + op->rs1,
        .f2 = warp->f + op->rs2,
        .f3 = warp->f + op->rs3,
        .imm = (int64_t)op->imm,
    };
}

/* Chunks beyond the last active lane are skipped, so a small work-group costs less than a warp. */
LANES_INLINE size_t lanes_end(uint32_t mask)
{
    return (size_t)((31 - __builtin_clz(mask)) / LANES_CHUNK + 1) * LANES_CHUNK;
}

LANES_INLINE uint64_t float_bits(const struct simt_float_row *row, size_t lane)
{
    return (uint64_t)row->high[lane] << 32 | row->low[lane];
}

LANES_INLINE uint64_t lane_immediate(const struct operands *in, size_t lane)
{
    (void)lane;
    return in->imm;
}

/* Copy the warp's x_result or f_result to the active lanes of a register. They return 0. */
uint32_t LANES_EXPORT(simt_merge_x)(struct simt_warp *warp, unsigned rd, uint32_t mask);
uint32_t LANES_EXPORT(simt_merge_f)(struct simt_warp *warp, unsigned rd, uint32_t mask);

/* Lanes that have ended need nothing preserved. */
LANES_INLINE uint32_t map_to_x(struct simt_warp *warp, const struct simt_op *op, uint32_t mask,
                               struct operands in, lane_function function)
{
    bool whole = mask == warp->live;
    uint64_t *out = whole ? warp->x[op->rd] : warp->x_result;
    size_t end = lanes_end(mask);

#pragma clang loop vectorize(assume_safety) vectorize_width(LANES_CHUNK) interleave_count(1)
    for (size_t lane = 0; lane < end; lane++)
        out[lane] = function(&in, lane);
    return whole ? 0 : LANES_EXPORT(simt_merge_x)(warp, op->rd, mask);
}

LANES_INLINE uint32_t map_to_f(struct simt_warp *warp, const struct simt_op *op, uint32_t mask,
                               struct operands in, lane_function function)
{
    bool whole = mask == warp->live;
    struct simt_float_row *out = whole ? &warp->f[op->rd] : &warp->f_result;
    size_t end = lanes_end(mask);

#pragma clang loop vectorize(assume_safety) vectorize_width(LANES_CHUNK) interleave_count(1)
    for (size_t lane = 0; lane < end; lane++) {
        uint64_t bits = function(&in, lane);

        out->low[lane] = bits;
        out->high[lane] = bits >> 32;
    }
    return whole ? 0 : LANES_EXPORT(simt_merge_f)(warp, op->rd, mask);
}

/* Defines run_NAME, which gives rd in file x or f the value of an expression in `in` and `lane`. */
#define LANES_HANDLER(name, file, expression)                                                      \
    LANES_INLINE uint64_t lane_##name(const struct operands *in, size_t lane)                      \
    {                                                                                              \
        (void)lane;                                                                                \
        return (uint64_t)(expression);                                                             \
    }                                                                                              \
    static uint32_t run_##name(struct simt_warp *warp, const struct simt_op *op, uint32_t mask)    \
    {                                                                                              \
        return map_to_##file(warp, op, mask, find_operands(warp, op), lane_##name);                \
    }

#define LANES_INSTALL(name, ...) lanes->handlers[ISA_##name] = run_##name;

#endif
