/* SPDX-License-Identifier: MIT */
/* Runs one instruction on operands in memory: for each lane of a warp, three and then the result.
 */
#ifndef TESTS_ISA_SINGLE_H
#define TESTS_ISA_SINGLE_H

#include "tests/isa/engines.h"

#include <string.h>

static inline uint64_t *lane_cells(size_t lane)
{
    return &memory.longs[4 * lane];
}

/* If the lanes are alike, all read the first one's operands, and a translation uses scalars. */
static inline void run_single(enum engine engine, struct isa_instruction insn, unsigned lanes,
                              bool alike)
{
    const char *operands = isa_info(insn.op)->operands;

    program.count = 0;
    emit_i(ISA_HD_ID, 5, 0, HEDDLE_ID_GLOBAL);
    emit_i(ISA_SLLI, 5, 5, 5);
    emit_r(ISA_ADD, 5, 5, ISA_A0);
    for (int32_t i = 0; i < 3; i++)
        emit_i(strchr(operands, "STR"[i]) ? ISA_FLD : ISA_LD, 11 + i, alike ? ISA_A0 : 5, 8 * i);
    insn.rd = 14;
    insn.rs1 = 11;
    insn.rs2 = 12;
    insn.rs3 = 13;
    emit(insn);
    emit_store(operands[0] == 'D' ? ISA_FSD : ISA_SD, 14, 5, 24);
    emit_bare(ISA_HD_EXIT);
    ck_assert_uint_eq(run_on(engine, line_launch(lanes, HEDDLE_WARP_SIZE)).status,
                      HEDDLE_STATUS_OK);
}

/* An instruction, two operands of which the second is also its immediate, and its result. */
struct known {
    enum isa_op op;
    uint64_t a, b, result;
    enum isa_rounding rounding;
};

static inline void check_known(enum engine engine, const struct known *known)
{
    struct isa_instruction insn = {
        .op = known->op, .imm = (int32_t)known->b, .rounding = known->rounding};

    for (unsigned alike = 0; alike < 2; alike++) {
        for (size_t lane = 0; lane < HEDDLE_WARP_SIZE; lane++)
            memcpy(lane_cells(lane), (uint64_t[]){known->a, known->b, 0, ~known->result}, 32);
        run_single(engine, insn, HEDDLE_WARP_SIZE, alike);
        for (size_t lane = 0; lane < HEDDLE_WARP_SIZE; lane++) {
            if (lane_cells(lane)[3] != known->result)
                ck_abort_msg("%s of %#lx and %#lx gave %#lx, not %#lx",
                             isa_info(known->op)->mnemonic, known->a, known->b, lane_cells(lane)[3],
                             known->result);
        }
    }
}

#endif
