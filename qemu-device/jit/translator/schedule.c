// SPDX-License-Identifier: MIT
/*
 * The interpreter always runs the first-ranked block that has lanes. This works out, for each
 * block, where other lanes may be waiting meanwhile. Where none can be, a jump is just a jump.
 */
#include "qemu-device/jit/translator/graph.h"

#define WORD_BITS 64
#define SET_WORDS (MAX_BLOCKS / WORD_BITS)

bool set_has(const struct block_set *set, const struct block *block)
{
    return set->words[block->index / WORD_BITS] >> block->index % WORD_BITS & 1;
}

void set_add(struct block_set *set, const struct block *block)
{
    if (block)
        set->words[block->index / WORD_BITS] |= UINT64_C(1) << block->index % WORD_BITS;
}

struct block *set_take(const struct graph *graph, struct block_set *set)
{
    for (unsigned i = 0; i < SET_WORDS; i++) {
        if (set->words[i]) {
            unsigned bit = __builtin_ctzll(set->words[i]);

            set->words[i] &= set->words[i] - 1;
            return graph->blocks[i * WORD_BITS + bit];
        }
    }
    return NULL;
}

bool runs_whole_warp(const struct graph *graph, const struct block *block)
{
    struct block_set waiting = block->waiting;

    return !block->may_lack_lanes && !set_take(graph, &waiting);
}

static bool raise_flag(bool *flag, bool value)
{
    bool changed = value && !*flag;

    *flag |= value;
    return changed;
}

/* Lanes may be at any of these places, and surely are at the occupied one. */
static bool hand_over(struct graph *graph, struct block_set places, const struct block *occupied,
                      bool may_lack_lanes)
{
    struct block *next = set_take(graph, &places);

    if (!next)
        return false;

    bool changed = raise_flag(&next->reached, true);
    changed |= raise_flag(&next->may_be_empty, next != occupied);
    changed |= raise_flag(&next->may_lack_lanes, may_lack_lanes);
    for (unsigned i = 0; i < SET_WORDS; i++) {
        changed |= (places.words[i] & ~next->waiting.words[i]) != 0;
        next->waiting.words[i] |= places.words[i];
    }
    return changed;
}

static bool leave(struct graph *graph, const struct block *block)
{
    bool changed = false;

    /* Lanes that waited for this loop have been known to overtake it, and so to exit first. */
    if (is_preemptible(graph, block) && is_deoptimised(graph, block->next[0]->position))
        changed |= raise_flag(&block->next[0]->may_lack_lanes, true);
    if (block->ending == BRANCH && block->condition->divergence > UNIFORM) {
        struct block_set places = block->waiting;

        set_add(&places, block->next[0]);
        set_add(&places, block->next[1]);
        return hand_over(graph, places, NULL,
                         block->may_lack_lanes || !block->next[0] || !block->next[1]);
    }
    for (unsigned i = 0; i < edge_count(block); i++) {
        /* A barrier that some lanes have not reached is left to the interpreter. */
        bool gathers = block->ending == BARRIER || block->ending == WARP_BARRIER;
        struct block_set places = gathers ? (struct block_set){0} : block->waiting;

        set_add(&places, block->next[i]);
        changed |=
            hand_over(graph, places, block->next[i], block->may_lack_lanes || !block->next[i]);
    }
    return changed;
}

bool update_schedule(struct graph *graph)
{
    const struct jit_shape *shape = &graph->request->shape;
    uint32_t items = shape->group_size[0] * shape->group_size[1] * shape->group_size[2];
    bool changed = false;

    graph->blocks[0]->reached = true;
    graph->blocks[0]->may_lack_lanes = items % HEDDLE_WARP_SIZE;
    FOR_EACH_BLOCK (block, graph) {
        if (block->reached)
            changed |= leave(graph, block);
        if (block->may_be_empty)
            changed |= hand_over(graph, block->waiting, NULL, block->may_lack_lanes);
    }
    return changed;
}
