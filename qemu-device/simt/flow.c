// SPDX-License-Identifier: MIT
/* Splits code into blocks and joins them. A wrong guess here costs reconvergence, never safety. */
#include "qemu-device/simt/flow.h"

#include <stdlib.h>

struct recovery {
    const struct simt_text *text;
    const struct isa_instruction *code;
    const uint32_t *pcs;
    uint32_t count;
    /* For each instruction, the block that starts there. */
    uint32_t *block_at;
};

static bool is_jump(const struct isa_instruction *insn)
{
    return insn->op == ISA_JAL || insn->op == ISA_JALR;
}

bool flow_continues(const struct isa_instruction *insn)
{
    return is_jump(insn) ? insn->rd != ISA_ZERO : isa_info(insn->op)->timing != ISA_CLASS_SYSTEM;
}

static bool ends_block(const struct isa_instruction *insn)
{
    return isa_info(insn->op)->timing == ISA_CLASS_BRANCH || !flow_continues(insn);
}

int64_t flow_target(const struct isa_instruction *previous, const struct isa_instruction *insn,
                    uint32_t pc)
{
    if (isa_info(insn->op)->timing != ISA_CLASS_BRANCH)
        return FLOW_UNKNOWN;
    if (insn->op != ISA_JALR)
        return (int64_t)pc + insn->imm;
    if (previous->op != ISA_AUIPC || previous->rd != insn->rs1 || insn->rs1 == ISA_ZERO)
        return FLOW_UNKNOWN;
    return ((int64_t)pc - ISA_INSTRUCTION_SIZE + previous->imm + insn->imm) & ~INT64_C(1);
}

/* A range of the text ends with a jump, so an auipc before an instruction is its neighbour. */
static uint32_t static_target(const struct recovery *recovery, uint32_t index)
{
    const struct isa_instruction *insn = &recovery->code[index];
    int64_t pc = flow_target(index ? insn - 1 : insn, insn, recovery->pcs[index]);

    return pc == FLOW_UNKNOWN ? FLOW_NONE : simt_text_index(recovery->text, pc);
}

static uint32_t number_blocks(const struct recovery *recovery, uint32_t entry)
{
    uint32_t *starts = recovery->block_at;
    uint32_t count = 0;

    starts[0] = starts[entry] = true;
    for (uint32_t i = 0; i < recovery->count; i++) {
        uint32_t target = static_target(recovery, i);

        if (target != FLOW_NONE)
            starts[target] = true;
        if (ends_block(&recovery->code[i]) && i + 1 < recovery->count)
            starts[i + 1] = true;
    }
    for (uint32_t i = 0; i < recovery->count; i++)
        recovery->block_at[i] = starts[i] ? count++ : FLOW_NONE;
    return count;
}

static void add_edge(struct flow *flow, struct flow_block *from, enum flow_edge edge, uint32_t to)
{
    from->edges[edge] = to;
    flow->blocks[to].is_function |= edge == FLOW_CALL;
    if (flow->blocks[to].predecessors < 2)
        flow->blocks[to].predecessors++;
}

static void join_blocks(struct flow *flow, const struct recovery *recovery)
{
    uint32_t index = 0;

    for (uint32_t i = 0; i < flow->block_count; i++) {
        struct flow_block *block = &flow->blocks[i];

        block->first = index++;
        while (index < recovery->count && recovery->block_at[index] == FLOW_NONE)
            index++;
        block->length = index - block->first;
        for (unsigned edge = 0; edge < FLOW_EDGES; edge++)
            block->edges[edge] = FLOW_NONE;

        const struct isa_instruction *last = &recovery->code[index - 1];
        uint32_t target = static_target(recovery, index - 1);
        if (target != FLOW_NONE)
            add_edge(flow, block, last->rd ? FLOW_CALL : FLOW_TAKEN, recovery->block_at[target]);
        if (flow_continues(last) && index < recovery->count)
            add_edge(flow, block, FLOW_NEXT, i + 1);
    }
}

/* Jump tables are not in the code. Blocks that nothing leads to are taken for the cases. */
static void guess_cases(struct flow *flow, const struct recovery *recovery)
{
    struct flow_block *previous = NULL;

    for (uint32_t i = 0; i < flow->block_count; i++) {
        struct flow_block *block = &flow->blocks[i];
        const struct isa_instruction *last = &recovery->code[block->first + block->length - 1];

        if (block->is_function) {
            previous = NULL;
        } else if (previous && !block->predecessors) {
            add_edge(flow, previous, FLOW_CASE, i);
            previous = block;
        }
        if (last->op == ISA_JALR && last->rd == ISA_ZERO && !flow_is_return(last) &&
            block->edges[FLOW_TAKEN] == FLOW_NONE)
            previous = block;
    }
}

bool flow_recover(struct flow *flow, const struct simt_text *text,
                  const struct isa_instruction *code, const uint32_t *pcs)
{
    uint32_t count = text->word_count, entry = simt_text_index(text, text->entry);
    struct recovery recovery = {text, code, pcs, count, calloc(count, sizeof(uint32_t))};
    uint32_t entry_block = 0;

    *flow = (struct flow){0};
    if (!recovery.block_at)
        return false;
    flow->block_count = number_blocks(&recovery, entry);
    flow->blocks = calloc(2 * (size_t)flow->block_count + 1, sizeof(*flow->blocks));
    if (flow->blocks) {
        entry_block = recovery.block_at[entry];
        flow->blocks[entry_block].is_function = true;
        join_blocks(flow, &recovery);
        guess_cases(flow, &recovery);
    }
    free(recovery.block_at);
    return flow->blocks && flow_rank(flow, entry_block);
}

void flow_free(struct flow *flow)
{
    free(flow->blocks);
    free(flow->order);
}
