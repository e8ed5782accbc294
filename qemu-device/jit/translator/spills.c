// SPDX-License-Identifier: MIT
/*
 * Decides where each value is kept. One that outlives its block gets a variable. One that outlives
 * a barrier is spilled instead: it goes to the warp's state once, and the barrier saves nothing.
 * One that follows from the ids in a few steps is computed again, so that LLVM sees what it is.
 */
#include "qemu-device/jit/translator/graph.h"

#define MAX_RECOMPUTE_DEPTH 6

static unsigned recompute_depth(const struct node *node)
{
    unsigned depth = 0;

    if (is_constant(node))
        return 1;
    if (node->divergence == VARYING || has_guard(node))
        return 0;
    if (node->kind == ID)
        return node->number >= HEDDLE_ID_LOCAL && node->number < HEDDLE_ID_GROUP;
    if (node->kind < ADD || node->kind > ZEXT)
        return 0;
    for (unsigned i = 0; i < 2 && node->in[i]; i++) {
        if (!node->in[i]->recompute_depth)
            return 0;
        depth = greater(depth, node->in[i]->recompute_depth);
    }
    return depth < MAX_RECOMPUTE_DEPTH ? depth + 1 : 0;
}

void find_spills(struct graph *graph)
{
    FOR_EACH_BLOCK (block, graph) {
        bool follows_barrier = block->index && block->predecessors[0]->ending == BARRIER;

        FOR_EACH_NODE (node, block)
            node->recompute_depth = recompute_depth(node);
        FOR_EACH_REGISTER (name, block->live_in) {
            block->entry[name]->escapes |= block->entry[name]->block != block;
            block->entry[name]->is_spilled |= follows_barrier;
        }
    }
}
