// SPDX-License-Identifier: MIT
/*
 * LLVM's time grows faster than a function does, so a large kernel is cut into regions: runs of
 * blocks that become a function each. A warp goes from one to another through its state, as at a
 * safepoint. That costs a few dozen loads and stores, so no loop is cut that fits in a region.
 */
#include "qemu-device/jit/translator/graph.h"
#include "qemu-device/jit/translator/task.h"

/* In nodes that are one vector operation each. */
#define MAX_WEIGHT    2000
#define ACCESS_WEIGHT 12
#define GUARD_WEIGHT  24
#define BLOCK_WEIGHT  6

static uint32_t weigh(const struct block *block)
{
    uint32_t weight = block->ending == LATCH ? GUARD_WEIGHT : BLOCK_WEIGHT;

    FOR_EACH_NODE (node, block) {
        bool is_free = is_constant(node) || node->kind == SEXT || node->kind == ZEXT;
        bool calls = node->kind == INTERPRET || node->kind == TEXTURE || node->kind == CALL;
        bool is_checked = node->group && node->group->members[0] == node &&
                          (node->group->route != BY_STACK || !is_constant(node->in[0]));

        weight += has_guard(node) ? GUARD_WEIGHT : calls || is_checked ? ACCESS_WEIGHT : !is_free;
    }
    return weight;
}

void find_regions(struct graph *graph)
{
    uint64_t *before = task_allocate(graph->block_count + 1, sizeof(*before));
    uint32_t start = 0;

    FOR_EACH_BLOCK (block, graph)
        before[block->index + 1] = before[block->index] + weigh(block);
    for (uint32_t first = 0, last; first < graph->block_count; first = last + 1) {
        const struct block *block = graph->blocks[first];

        last = first;
        for (const struct block *latch = block->loop; latch && latch->next[0] == block;
             latch = latch->outer) {
            if (before[latch->index + 1] - before[first] <= MAX_WEIGHT)
                last = latch->index;
        }
        if (first > start + 1 && before[last + 1] - before[start] > MAX_WEIGHT) {
            graph->region_count++;
            start = first;
        }
        for (uint32_t i = first; i <= last; i++)
            graph->blocks[i]->region = graph->region_count;
    }
    graph->region_count++;
}
