// SPDX-License-Identifier: MIT
/*
 * Finds streams: loads whose lanes each walk along their own row, a few bytes in each turn of a
 * loop. Gathering those a turn at a time visits each cache line many times. A stream has a window
 * instead, into which the model copies and transposes what lies ahead of every lane:
 *
 *     lane 0   a0 a1 a2 ...            turn 0   a0 b0 c0 ...
 *     lane 1   b0 b1 b2 ...    ──►     turn 1   a1 b1 c1 ...
 *     lane 2   c0 c1 c2 ...            turn 2   a2 b2 c2 ...
 *
 * The steps found here are only a guess, since each turn checks that the lanes are where the window
 * expects them. Reading early is safe because the loop has nothing that orders it against other
 * work-items, and each of its own stores empties the windows that it might touch.
 */
#include "qemu-device/jit/translator/graph.h"

#define NO_STEP INT64_MIN

#define MAX_STEP         16
#define MAX_SPAN         32
#define MAX_DEPTH        10
#define MAX_LOOP_STREAMS 12
#define MAX_STREAMS      128

/* What a value is more than a phi, if that is constant. */
static int64_t distance_from(const struct node *phi, const struct node *node, unsigned depth)
{
    if (node == phi)
        return 0;
    if (depth && (node->kind == SEXT || node->kind == ZEXT))
        return distance_from(phi, node->in[0], depth - 1);
    if (!depth || node->kind != ADD || !is_constant(node->in[1]) || !fits_signed(node->in[1], 16))
        return NO_STEP;

    int64_t before = distance_from(phi, node->in[0], depth - 1);
    return before == NO_STEP ? NO_STEP : before + node->in[1]->range.min;
}

static int64_t scaled(int64_t step, int64_t factor)
{
    return step == NO_STEP || factor < -UINT8_MAX || factor > UINT8_MAX || step > INT32_MAX ||
                   step < INT32_MIN
               ? NO_STEP
               : step * factor;
}

/* By how much a value rises in each turn. */
static int64_t step_of(const struct block *latch, const struct node *node, unsigned depth)
{
    int64_t steps[3] = {0};

    if (is_constant(node) || node->kind == ID || !loop_contains(latch, node->block))
        return 0;
    if (node->kind == PHI)
        return node->block == latch->next[0]
                   ? distance_from(node, latch->exit[node->number], MAX_DEPTH)
                   : NO_STEP;
    if (!depth || node->kind > LOAD)
        return NO_STEP;
    for (unsigned i = 0; i < 3 && node->in[i]; i++) {
        steps[i] = step_of(latch, node->in[i], depth - 1);
        if (steps[i] == NO_STEP)
            return NO_STEP;
    }
    if (!steps[0] && !steps[1] && !steps[2])
        return 0;
    switch (node->kind) {
    case ADD:
    case OR:
        return steps[0] + steps[1];
    case SUB:
        return steps[0] - steps[1];
    case MUL:
        return is_constant(node->in[1]) ? scaled(steps[0], node->in[1]->range.min) : NO_STEP;
    case SHL:
        return is_constant(node->in[1]) && node->in[1]->range.min < 8
                   ? scaled(steps[0], 1 << node->in[1]->range.min)
                   : NO_STEP;
    case SEXT:
    case ZEXT:
        return node->bits == 32 ? steps[0] : NO_STEP;
    default:
        return NO_STEP;
    }
}

static bool orders_memory(const struct node *node)
{
    enum isa_class class = simt_op_class(&node->op);

    return (node->kind == INTERPRET && (class == ISA_CLASS_ATOMIC || class == ISA_CLASS_SYNC)) ||
           (node->kind == TEXTURE && node->op.code == ISA_HD_WRITE) || node->kind == CALL;
}

static bool may_read_early(const struct graph *graph, const struct block *latch)
{
    if (latch->next[0]->region != latch->region)
        return false;
    for (uint32_t i = latch->next[0]->index; i <= latch->index; i++) {
        if (graph->blocks[i]->ending == BARRIER || graph->blocks[i]->ending == WARP_BARRIER)
            return false;
        FOR_EACH_NODE (node, graph->blocks[i]) {
            if (orders_memory(node))
                return false;
        }
    }
    return true;
}

/* Then each turn would empty the window. */
static bool is_updated_in_place(const struct graph *graph, const struct block *latch,
                                const struct group *group)
{
    for (uint32_t i = latch->next[0]->index; i <= latch->index; i++) {
        FOR_EACH_NODE (node, graph->blocks[i]) {
            if (node->kind == STORE && node->in[0] == group->address)
                return true;
        }
    }
    return false;
}

/* No member may come to lie across two of the window's words. */
static bool stays_aligned(const struct jit_access *access, int64_t step)
{
    for (unsigned i = 0; i < access->member_count; i++) {
        int64_t alignment = lesser(access->members[i].size, sizeof(uint32_t));

        if (step % alignment || (access->members[i].offset - access->low) % alignment)
            return false;
    }
    return true;
}

static bool try_window(struct graph *graph, struct block *latch, struct group *group)
{
    struct jit_access *access = &group->access;

    if (group->route != BY_LANES || access->write || access->used > MAX_SPAN)
        return false;

    int64_t step = step_of(latch, group->address, MAX_DEPTH);
    if (step <= 0 || step > MAX_STEP || !stays_aligned(access, step) ||
        is_updated_in_place(graph, latch, group))
        return false;
    group->route = BY_WINDOW;
    group->step = step;
    group->next_stream = latch->streams;
    latch->streams = group;
    access->has_window = true;
    access->extent = JIT_WINDOW_SIZE;
    access->scratch = graph->scratch_size;
    graph->scratch_size += sizeof(struct jit_window);
    return true;
}

static unsigned find_in_loop(struct graph *graph, struct block *latch)
{
    unsigned count = 0;

    for (uint32_t i = latch->next[0]->index; i <= latch->index; i++) {
        const struct block *block = graph->blocks[i];

        /* Every lane of the turn must take part, so that none comes later to find nothing there. */
        if (block->loop != latch || (block->waiting && loop_contains(latch, block->waiting->block)))
            continue;
        FOR_EACH_NODE (node, block) {
            if (node->group && node->group->members[0] == node && count < MAX_LOOP_STREAMS)
                count += try_window(graph, latch, node->group);
        }
    }
    return count;
}

void find_streams(struct graph *graph)
{
    unsigned count = 0;

    FOR_EACH_BLOCK (block, graph) {
        if (block->ending == LATCH && count < MAX_STREAMS && may_read_early(graph, block))
            count += find_in_loop(graph, block);
    }
}
