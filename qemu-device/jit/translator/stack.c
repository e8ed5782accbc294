// SPDX-License-Identifier: MIT
/*
 * Follows values through the stack. Without this, a spilled pointer or counter would come back
 * varying, and so would all that depends on it.
 *
 * A load from a fixed offset gets a second input: what was stored there, with phis where paths
 * join. That serves the analyses alone. The store and the load still happen, so the interpreter can
 * take over anywhere; a load that is known not to vary just reads one lane.
 *
 * Which stores may hit a slot depends on the analyses in turn. So each round assumes what the last
 * one found, until one bears its assumptions out.
 */
#include "qemu-device/jit/translator/graph.h"
#include "qemu-device/jit/translator/task.h"
#include "uapi/heddle_mmu.h"

#include <stdlib.h>

#define CELL 8

/* A sound result is improved on for so many rounds, and looked for in so many. */
#define GOOD_ROUNDS 2
#define MAX_ROUNDS  5

/* For the sum, over the slots, of the blocks that each is followed through. */
#define BLOCKS_PER_NODE 64

struct follower {
    struct graph *graph;
    struct node *unknown;
    /* The accesses with an offset, by cell and then in order; the stores that may hit any slot. */
    struct node **accesses, **clobbers;
    size_t access_count, clobber_count;
    int64_t budget;
    /* By block: what the slot in hand holds at its end, and how many before it change that. */
    struct node **exits;
    uint32_t *changes;
};

/* The accesses to one cell, or the clobbers, that are still to come. */
struct events {
    struct node **next, **end;
};

static int32_t find_offset(const struct graph *graph, const struct node *access, unsigned suspect)
{
    const struct node *address = access->in[0];
    uint64_t offset = address->range.min + access->number - HEDDLE_VA_PRIVATE;
    unsigned size = access->bits / 8;

    if (is_constant(address) && offset < graph->request->shape.private_size && offset % size == 0 &&
        offset + size <= graph->request->shape.private_size)
        return (int32_t)offset;
    return access->kind == STORE && address->hints & suspect ? ANYWHERE_ON_STACK : OFF_STACK;
}

static int compare_accesses(const void *left, const void *right)
{
    const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;
    int cells = a->stack_offset / CELL - b->stack_offset / CELL;

    return cells ?: (int)(a->order - b->order);
}

static void collect(struct follower *follower)
{
    follower->access_count = follower->clobber_count = 0;
    FOR_EACH_BLOCK (block, follower->graph) {
        FOR_EACH_NODE (node, block) {
            if (node->kind != LOAD && node->kind != STORE && node->kind != CALL)
                continue;
            if (node->stack_offset >= 0)
                TASK_APPEND(follower->accesses, follower->access_count, node);
            else if (node->stack_offset == ANYWHERE_ON_STACK)
                TASK_APPEND(follower->clobbers, follower->clobber_count, node);
        }
    }
    if (follower->access_count)
        qsort((void *)follower->accesses, follower->access_count, sizeof(void *), compare_accesses);
}

static struct node *add_ghost(struct block *block, enum node_kind kind)
{
    struct node *node = task_allocate(1, sizeof(*node));

    *node = (struct node){.kind = kind, .block = block, .next = block->first};
    return block->first = node;
}

static bool is_ghost(const struct node *node)
{
    return node->incoming || node->kind == UNKNOWN;
}

static void unlink_loads(struct graph *graph)
{
    FOR_EACH_BLOCK (block, graph) {
        while (block->first && is_ghost(block->first))
            block->first = block->first->next;
        FOR_EACH_NODE (node, block) {
            if (node->kind == LOAD)
                node->in[1] = NULL;
        }
    }
}

static bool overlaps(const struct node *access, const struct stack_slot *slot)
{
    return access->stack_offset < slot->offset + (int32_t)slot->bits / 8 &&
           slot->offset < access->stack_offset + (int32_t)access->bits / 8;
}

static struct node *exit_value(const struct follower *follower, const struct stack_slot *slot,
                               const struct block *block)
{
    return block->index < slot->first_block ? follower->unknown : follower->exits[block->index];
}

static struct node *entry_value(const struct follower *follower, const struct stack_slot *slot,
                                struct block *block)
{
    struct node *only = NULL;
    bool needs_phi = false;

    for (unsigned i = 0; i < block->predecessor_count; i++) {
        const struct block *from = block->predecessors[i];

        if (from->ending == LATCH) {
            needs_phi |= from->has_side_door ||
                         follower->changes[from->index + 1] != follower->changes[block->index];
            continue;
        }

        struct node *value = exit_value(follower, slot, from);
        if (value == follower->unknown)
            return value;
        needs_phi |= (only && value != only) || !is_in_scope(value, block);
        only = value;
    }
    if (!needs_phi)
        return only ?: follower->unknown;

    struct node *phi = add_ghost(block, PHI);
    phi->incoming = (struct node **)task_allocate(block->predecessor_count, sizeof(void *));
    return phi;
}

static struct node *take_event(struct events *cell, struct events *clobbers,
                               const struct block *block)
{
    bool has_access = cell->next < cell->end && (*cell->next)->block == block;
    bool has_clobber = clobbers->next < clobbers->end && (*clobbers->next)->block == block;

    if (has_access && (!has_clobber || (*cell->next)->order < (*clobbers->next)->order))
        return *cell->next++;
    return has_clobber ? *clobbers->next++ : NULL;
}

static bool changes_slot(const struct node *event, const struct stack_slot *slot)
{
    return event->kind != LOAD && (event->stack_offset < 0 || overlaps(event, slot));
}

static void follow_slot(struct follower *follower, struct stack_slot *slot, struct events cell,
                        struct events clobbers)
{
    struct block **blocks = follower->graph->blocks + slot->first_block;
    struct events ahead[] = {cell, clobbers};
    uint32_t *changes = follower->changes + slot->first_block;
    struct node *event;

    changes[0] = 0;
    for (uint32_t i = 0; i < slot->block_count; i++) {
        for (changes[i + 1] = changes[i]; (event = take_event(&ahead[0], &ahead[1], blocks[i]));)
            changes[i + 1] += changes_slot(event, slot);
    }
    slot->values = (struct node **)task_allocate(slot->block_count, sizeof(void *));
    for (uint32_t i = 0; i < slot->block_count; i++) {
        struct node *value = slot->values[i] = entry_value(follower, slot, blocks[i]);

        while ((event = take_event(&cell, &clobbers, blocks[i]))) {
            bool is_here = event->stack_offset == slot->offset;

            if (changes_slot(event, slot))
                value = is_here && event->bits >= slot->bits ? event->in[1] : follower->unknown;
            else if (is_here && event->kind == LOAD && event->bits == slot->bits)
                event->in[1] = value == follower->unknown ? NULL : value;
        }
        follower->exits[slot->first_block + i] = value;
    }
    for (uint32_t i = 0; i < slot->block_count; i++) {
        struct node *phi = slot->values[i];

        for (unsigned p = 0; phi->incoming && phi->block == blocks[i] &&
                             p < blocks[i]->predecessor_count && !phi->incoming[p];
             p++)
            phi->incoming[p] = exit_value(follower, slot, blocks[i]->predecessors[p]);
    }
}

static const struct block *outermost_loop(const struct block *block)
{
    const struct block *latch = block->loop;

    while (latch && latch->outer)
        latch = latch->outer;
    return latch;
}

static struct events clobbers_from(const struct follower *follower, uint32_t block)
{
    size_t low = 0, high = follower->clobber_count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (follower->clobbers[middle]->block->index < block)
            low = middle + 1;
        else
            high = middle;
    }
    return (struct events){follower->clobbers + low, follower->clobbers + follower->clobber_count};
}

/* A cell is a slot of 64 bits, and two of 32. Each that is loaded is followed by itself. */
static void follow_cell(struct follower *follower, struct events cell)
{
    struct graph *graph = follower->graph;
    const struct block *first = cell.next[0]->block, *last = cell.end[-1]->block;
    uint32_t start = (outermost_loop(first) ? outermost_loop(first)->next[0] : first)->index;
    uint32_t count = (outermost_loop(last) ?: last)->index + 1 - start;
    unsigned followed = 0;

    for (struct node **load = cell.next; load < cell.end; load++) {
        unsigned bits = (*load)->bits, which = bits == 64 ? 4 : 1 + (*load)->stack_offset / 4 % 2;

        if ((*load)->kind != LOAD || bits < 32 || followed & which || follower->budget < count)
            continue;
        followed |= which;
        follower->budget -= count;
        TASK_APPEND(graph->stack_slots, graph->stack_slot_count,
                    (struct stack_slot){(*load)->stack_offset, bits, start, count, NULL});
        follow_slot(follower, &graph->stack_slots[graph->stack_slot_count - 1], cell,
                    clobbers_from(follower, start));
    }
}

static void forget(struct graph *graph)
{
    unlink_loads(graph);
    graph->stack_slot_count = 0;
    graph->stacks_stack_address = graph->leaks_stack_address = false;
    FOR_EACH_BLOCK (block, graph) {
        block->waiting = NULL;
        block->reached = block->may_be_empty = block->may_lack_lanes = false;
        FOR_EACH_NODE (node, block) {
            node->growth = node->zeros = node->hints = node->stride = 0;
            node->divergence = UNSEEN;
        }
    }
}

static void link_loads(struct follower *follower)
{
    struct graph *graph = follower->graph;

    collect(follower);
    follower->unknown = add_ghost(graph->blocks[0], UNKNOWN);
    follower->budget = (int64_t)graph->node_count * BLOCKS_PER_NODE;
    for (size_t first = 0, end = 0; first < follower->access_count; first = end) {
        while (end < follower->access_count && follower->accesses[end]->stack_offset / CELL ==
                                                   follower->accesses[first]->stack_offset / CELL)
            end++;
        follow_cell(follower,
                    (struct events){follower->accesses + first, follower->accesses + end});
    }
}

struct verdict {
    bool is_sound, is_settled, has_loads;
};

/* Compares what the analyses have found with what was assumed, and assumes that from now on. */
static struct verdict review(struct graph *graph, unsigned suspect)
{
    struct verdict verdict = {true, true, false};

    FOR_EACH_BLOCK (block, graph) {
        FOR_EACH_NODE (node, block) {
            if (node->kind != LOAD && node->kind != STORE)
                continue;

            int32_t found = find_offset(graph, node, suspect);
            int32_t safe = node->kind == STORE ? ANYWHERE_ON_STACK : OFF_STACK;
            verdict.is_sound &= found == node->stack_offset || node->stack_offset == safe;
            verdict.is_settled &= found == node->stack_offset;
            verdict.has_loads |= node->kind == LOAD && found >= 0;
            node->stack_offset = found;
        }
    }
    return verdict;
}

void follow_stack(struct graph *graph)
{
    struct follower follower = {
        .graph = graph,
        .exits = (struct node **)task_allocate(graph->block_count, sizeof(void *)),
        .changes = task_allocate(graph->block_count + 1, sizeof(uint32_t)),
    };

    /* At first every reloaded pointer is suspect. Assume that they are all innocent. */
    if (!review(graph, FROM_STACK).has_loads)
        return;
    for (unsigned round = 1; round <= MAX_ROUNDS + 1; round++) {
        forget(graph);
        if (round <= MAX_ROUNDS)
            link_loads(&follower);
        find_ranges(graph);
        analyse_divergence(graph);

        struct verdict verdict = review(graph, FROM_STACK | MAYBE_STACK);
        if (verdict.is_settled || (verdict.is_sound && round >= GOOD_ROUNDS))
            break;
    }
    unlink_loads(graph);
}
