/* SPDX-License-Identifier: MIT */
/*
 * The control-flow graph of some code, and the order in which its blocks run when lanes have
 * diverged. In that order each block follows all that can reach it within one turn of a loop, a
 * loop is contiguous, and a function precedes its callers.
 */
#ifndef HEDDLE_SIMT_FLOW_H
#define HEDDLE_SIMT_FLOW_H

#include "qemu-device/isa/decode.h"
#include "qemu-device/simt/text.h"

#define FLOW_NONE    SIMT_NOWHERE
#define FLOW_UNKNOWN INT64_MIN

enum flow_edge {
    FLOW_TAKEN,
    FLOW_NEXT, /* by falling through, or by returning from a call */
    FLOW_CASE, /* a guess at an indirect jump's target; each such target names the next */
    FLOW_CALL,
    FLOW_EDGES,
};

/*
 * A block with no instructions is a latch. Every loop ends with one, and all its back edges pass
 * through it, so that no lane starts a turn before the others have finished theirs.
 */
struct flow_block {
    uint32_t first;
    uint32_t length;
    uint32_t edges[FLOW_EDGES];
    /* Static edges that lead here, counted up to two. */
    uint8_t predecessors;
    bool is_function;
};

struct flow {
    struct flow_block *blocks;
    uint32_t block_count;
    /* Every block, in rank order. */
    uint32_t *order;
};

/* Takes each word of the text, decoded, and its pc. False if memory ran out. Either way, the flow
 * must be freed. */
bool flow_recover(struct flow *flow, const struct simt_text *text,
                  const struct isa_instruction *code, const uint32_t *pcs);
void flow_free(struct flow *flow);

/* Fills in the order and adds the latches, for which blocks has as much room again. */
bool flow_rank(struct flow *flow, uint32_t entry_block);

static inline bool flow_is_return(const struct isa_instruction *insn)
{
    return insn->op == ISA_JALR && insn->rd == ISA_ZERO && insn->rs1 == ISA_RA;
}

/* The pc that an instruction branches, jumps or calls to, if it and the one before it say. */
int64_t flow_target(const struct isa_instruction *previous, const struct isa_instruction *insn,
                    uint32_t pc);

/* Whether lanes may come to the instruction after this one, if only by a return. */
bool flow_continues(const struct isa_instruction *insn);

#endif
