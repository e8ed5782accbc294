// SPDX-License-Identifier: MIT
/*
 * Finds sparse leaves: large functions of which any one call runs only a little, such as a switch
 * over the ways to shift a buffer. A copy at each call would make a translation huge, so a kernel
 * with many has the interpreter run them, and goes on in translated code when they return.
 *
 * A leaf has no call or loop, and nothing that other lanes can wait for.
 */
#include "qemu-device/jit/translator/graph.h"
#include "qemu-device/jit/translator/task.h"

#define MIN_OPS 1000
/* Its longest path is at most this fraction of it. */
#define PATHS_PER_LEAF 8

struct leaf_step {
    /* The entry of the last function found to reach it, plus one. */
    uint32_t owner;
    uint32_t longest_path;
    int32_t sp_offset;
    /* What is live here if nothing is after the call, and if everything is. */
    uint64_t reads, keeps;
};

static bool is_allowed(const struct simt_op *op)
{
    enum isa_class class = simt_op_class(op);
    bool moves_sp = op->code == ISA_ADDI && op->rs1 == ISA_SP;

    if (simt_op_writes(op) >> ISA_RA & 1 || (simt_op_writes(op) >> ISA_SP & 1 && !moves_sp))
        return false;
    if (class == ISA_CLASS_BRANCH)
        return simt_op_is_return(op) ||
               (op->code != ISA_JALR && !simt_op_is_call(op) && op->target != SIMT_NOWHERE);
    return op->code != ISA_ILLEGAL && class != ISA_CLASS_SYSTEM && class != ISA_CLASS_SYNC &&
           class != ISA_CLASS_ATOMIC && class != ISA_CLASS_COLLECTIVE && class != ISA_CLASS_TEXTURE;
}

static unsigned successors(const struct simt_code *code, uint32_t position, uint32_t next[2])
{
    const struct simt_op *op = &code->ops[position];
    unsigned count = 0;

    if (simt_op_continues(op))
        next[count++] = position + 1;
    if (simt_op_class(op) == ISA_CLASS_BRANCH && !simt_op_is_return(op))
        next[count++] = op->target;
    return count;
}

/* Goes forward through the function. Returns its last position, or SIMT_NOWHERE if it won't do. */
static uint32_t measure(const struct graph *graph, struct leaf *leaf)
{
    struct leaf_step *steps = graph->leaf_steps;
    uint32_t owner = leaf->entry + 1, last = leaf->entry, size = 0, longest = 0;

    steps[leaf->entry] = (struct leaf_step){.owner = owner};
    for (uint32_t at = leaf->entry; at <= last; at++) {
        const struct simt_op *op = &graph->code->ops[at];
        struct leaf_step after = steps[at];
        uint32_t next[2];

        if (after.owner != owner)
            continue;
        if (!is_allowed(op) || (simt_op_is_return(op) && after.sp_offset))
            return SIMT_NOWHERE;
        size++;
        longest = greater(longest, ++after.longest_path);
        after.sp_offset += simt_op_writes(op) >> ISA_SP & 1 ? op->imm : 0;
        leaf->writes |= simt_op_writes(op) & ~(UINT64_C(1) << ISA_SP);
        leaf->may_store_address |= op->code == ISA_SD || op->code == ISA_FSD;
        for (unsigned i = successors(graph->code, at, next); i--;) {
            struct leaf_step *to = &steps[next[i]];

            if (next[i] <= at || (to->owner == owner && to->sp_offset != after.sp_offset))
                return SIMT_NOWHERE;
            if (to->owner != owner || to->longest_path < after.longest_path)
                *to = after;
            last = greater(last, next[i]);
        }
    }
    return size >= MIN_OPS && longest <= size / PATHS_PER_LEAF ? last : SIMT_NOWHERE;
}

static void find_liveness(const struct graph *graph, struct leaf *leaf, uint32_t last)
{
    struct leaf_step *steps = graph->leaf_steps;

    for (uint32_t at = last + 1; at-- > leaf->entry;) {
        const struct simt_op *op = &graph->code->ops[at];
        uint64_t reads = 0, keeps = simt_op_is_return(op) ? UINT64_MAX : 0;
        uint32_t next[2];

        if (steps[at].owner != leaf->entry + 1)
            continue;
        for (unsigned i = successors(graph->code, at, next); i--;) {
            reads |= steps[next[i]].reads;
            keeps |= steps[next[i]].keeps;
        }
        steps[at].reads = (reads & ~simt_op_writes(op)) | simt_op_reads(op);
        steps[at].keeps = keeps & ~simt_op_writes(op);
    }
    leaf->reads = steps[leaf->entry].reads;
    leaf->keeps = steps[leaf->entry].keeps | UINT64_C(1) << ISA_SP;
}

const struct leaf *find_sparse_leaf(struct graph *graph, uint32_t entry)
{
    struct leaf *leaf = task_allocate(1, sizeof(*leaf));

    if (!graph->leaf_steps)
        graph->leaf_steps = task_allocate(graph->code->op_count, sizeof(struct leaf_step));
    leaf->entry = entry;

    uint32_t last = measure(graph, leaf);
    if (last == SIMT_NOWHERE)
        return NULL;
    find_liveness(graph, leaf, last);
    return leaf;
}
