// SPDX-License-Identifier: MIT
/*
 * The interpreter always runs the first-ranked block that has lanes. This works out, for each
 * block, where other lanes may be waiting meanwhile. Where none can be, a jump is just a jump.
 */
#include "qemu-device/jit/translator/graph.h"
#include "qemu-device/jit/translator/task.h"

bool set_has(const struct block_set *set, const struct block *block)
{
    while (set && set->block->index < block->index)
        set = set->rest;
    return set && set->block == block;
}

static const struct block_set *prepend(struct block *block, const struct block_set *rest)
{
    struct block_set *set = task_allocate(1, sizeof(*set));

    *set = (struct block_set){block, rest};
    return set;
}

/* The result is the first set itself if the second adds nothing. */
static const struct block_set *unite(const struct block_set *set, const struct block_set *more)
{
    if (!more || set == more)
        return set;
    if (!set)
        return more;
    if (more->block->index < set->block->index)
        return prepend(more->block, unite(set, more->rest));

    const struct block_set *rest = unite(set->rest, more->block == set->block ? more->rest : more);
    return rest == set->rest ? set : prepend(set->block, rest);
}

const struct block_set *set_with(const struct block_set *set, struct block *block)
{
    return block && !set_has(set, block) ? unite(set, prepend(block, NULL)) : set;
}

static bool raise_flag(bool *flag, bool value)
{
    bool changed = value && !*flag;

    *flag |= value;
    return changed;
}

/* Lanes may be at any of these places, and surely are at the occupied one. */
static bool hand_over(const struct block_set *places, const struct block *occupied,
                      bool may_lack_lanes)
{
    if (!places)
        return false;

    struct block *next = places->block;
    const struct block_set *before = next->waiting;
    bool changed = raise_flag(&next->reached, true);
    changed |= raise_flag(&next->may_be_empty, next != occupied);
    changed |= raise_flag(&next->may_lack_lanes, may_lack_lanes);
    next->waiting = unite(before, places->rest);
    return changed || next->waiting != before;
}

static bool leave(const struct graph *graph, const struct block *block)
{
    bool changed = false;

    /* Lanes that waited for this loop have been known to overtake it, and so to exit first. */
    if (is_preemptible(graph, block) && is_deoptimised(graph, block->next[0]->position))
        changed |= raise_flag(&block->next[0]->may_lack_lanes, true);
    if (block->ending == BRANCH && block->condition->divergence > UNIFORM)
        return hand_over(set_with(set_with(block->waiting, block->next[0]), block->next[1]), NULL,
                         block->may_lack_lanes || !block->next[0] || !block->next[1]);
    for (unsigned i = 0; i < edge_count(block); i++) {
        /* A barrier that some lanes have not reached is left to the interpreter. */
        bool gathers = block->ending == BARRIER || block->ending == WARP_BARRIER;

        changed |= hand_over(set_with(gathers ? NULL : block->waiting, block->next[i]),
                             block->next[i], block->may_lack_lanes || !block->next[i]);
    }
    return changed;
}

bool update_schedule(struct graph *graph)
{
    const struct jit_shape *shape = &graph->request->shape;
    uint32_t items = shape->group_size[0] * shape->group_size[1] * shape->group_size[2];
    bool changed = false;

    graph->blocks[0]->reached = true;
    graph->blocks[0]->may_lack_lanes = items % HEDDLE_WARP_SIZE || shape->flags & JIT_EDGES;
    FOR_EACH_BLOCK (block, graph) {
        if (block->reached)
            changed |= leave(graph, block);
        if (block->may_be_empty)
            changed |= hand_over(block->waiting, NULL, block->may_lack_lanes);
    }
    return changed;
}
