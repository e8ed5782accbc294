// SPDX-License-Identifier: MIT
/*
 * Finds which values are the same in all lanes, and which step evenly along each row. Both are
 * computed as scalars, and make an access one load with one check. It starts from the best case and
 * gives way, in turns with the schedule: each depends on the other.
 */
#include "qemu-device/jit/translator/graph.h"
#include "qemu-device/jit/translator/task.h"
#include "uapi/heddle_mmu.h"

/* With a longer stride, a word would wrap within a row too often to bet against it. */
#define MAX_STRIDE (1 << 16)

struct even {
    bool holds;
    int64_t stride;
};

static const struct even uneven;

static struct even stepping(__int128 stride)
{
    return stride >= -MAX_STRIDE && stride <= MAX_STRIDE ? (struct even){true, (int64_t)stride}
                                                         : uneven;
}

static unsigned lane_zeros(const struct node *node)
{
    return node->stride ? lesser(node->zeros, __builtin_ctzll(node->stride)) : node->zeros;
}

static bool lies_under(const struct node *low, const struct node *high)
{
    return low->range.min >= 0 && bit_length(low->range.max) <= lane_zeros(high);
}

static bool or_is_addition(const struct node *node)
{
    return lies_under(node->in[0], node->in[1]) || lies_under(node->in[1], node->in[0]);
}

/* How many low bits hold a lane's place in its row, if they hold nothing else. Otherwise 64. */
static unsigned place_bits(const struct graph *graph, const struct node *node)
{
    unsigned bits = bit_length(node->stride * (graph->row_lanes - 1));

    return node->stride > 0 && bits <= node->zeros ? bits : 64;
}

static struct even masked(const struct graph *graph, const struct node *value,
                          const struct node *mask)
{
    unsigned bits = place_bits(graph, value);

    if (mask->stride || bits == 64)
        return uneven;
    if (mask->zeros >= bits)
        return stepping(0);
    return is_constant(mask) && __builtin_ctzg(~(uint64_t)mask->range.min, 64) >= (int)bits
               ? stepping(value->stride)
               : uneven;
}

static struct even shifted(const struct graph *graph, const struct node *node)
{
    const struct node *value = node->in[0];
    int64_t count = node->in[1]->range.min;

    if (!is_constant(node->in[1]))
        return uneven;
    if (node->kind == SHL)
        return stepping(value->stride * ((__int128)1 << count));
    if (!count)
        return stepping(value->stride);
    if (place_bits(graph, value) <= count)
        return stepping(0);
    return place_bits(graph, value) < 64 && count <= __builtin_ctzll(value->stride)
               ? stepping(value->stride >> count)
               : uneven;
}

bool is_doubted(const struct graph *graph, uint32_t position)
{
    const struct jit_doubts *doubts = &graph->request->doubts;
    bool doubted = doubts->count > JIT_MAX_DOUBTS;

    for (unsigned i = 0; i < doubts->count && !doubted; i++)
        doubted = doubts->pcs[i] == graph->code->ops[position].pc;
    return doubted;
}

/* For a node with an input that has a stride, and none that is varying. */
static struct even follow_strides(const struct graph *graph, const struct node *node)
{
    const struct node *a = node->in[0], *b = node->in[1];

    switch (node->kind) {
    case OR:
        return or_is_addition(node) ? stepping(a->stride + b->stride) : uneven;
    case ADD:
        return stepping(a->stride + b->stride);
    case SUB:
        return stepping(a->stride - b->stride);
    case MUL:
        if (is_constant(a))
            return stepping((__int128)a->range.min * b->stride);
        return is_constant(b) ? stepping((__int128)b->range.min * a->stride) : uneven;
    case AND:
        return a->stride ? masked(graph, a, b) : masked(graph, b, a);
    case SHL ... ASHR:
        return shifted(graph, node);
    case SEXT:
    case ZEXT:
        /* A guard checks that the word does not wrap. */
        return extension_is_idle(node) || (node->bits == 32 && !is_doubted(graph, node->position))
                   ? stepping(a->stride)
                   : uneven;
    case SELECT:
        return !a->stride && b->stride == node->in[2]->stride ? stepping(b->stride) : uneven;
    default:
        return uneven;
    }
}

static unsigned zeros_of(const struct node *node, bool by_rows)
{
    unsigned in[3] = {0};

    for (unsigned i = 0; i < 3 && node->in[i]; i++)
        in[i] = by_rows ? node->in[i]->zeros : lane_zeros(node->in[i]);
    switch (node->kind) {
    case ADD:
    case SUB:
    case OR:
    case XOR:
        return lesser(in[0], in[1]);
    case MUL:
        return lesser(in[0] + in[1], 64);
    case AND:
        return greater(in[0], in[1]);
    case SHL:
        return lesser(in[0] + node->in[1]->range.min, 64);
    case LSHR:
    case ASHR:
        return greater(in[0] - node->in[1]->range.max, 0);
    case SEXT:
    case ZEXT:
        return lesser(in[0], node->bits);
    case SELECT:
        return lesser(in[1], in[2]);
    default:
        return 0;
    }
}

static unsigned hints_of(const struct node *node, enum spread spread)
{
    unsigned in[3] = {0};

    for (unsigned i = 0; i < 3 && node->in[i]; i++)
        in[i] = node->in[i]->hints;

    unsigned irregular = (in[0] | in[1] | in[2]) & IRREGULAR;
    unsigned fresh = spread == VARYING ? IRREGULAR : 0;
    switch (node->kind) {
    case ADD:
    case AND:
    case OR:
        return in[0] | in[1];
    case SUB:
        return (in[0] & ~in[1]) | irregular;
    case SELECT:
        return in[1] | in[2];
    case MUL:
        return node->in[0]->stride || node->in[1]->stride ? fresh : irregular;
    case LOAD:
        return in[0] & FROM_STACK ? 0 : fresh;
    case FLOAT:
    case INTERPRET:
        return fresh;
    default:
        return irregular;
    }
}

static void describe_constant(struct node *node)
{
    uint64_t value = node->range.min;

    node->spread = UNIFORM;
    node->zeros = __builtin_ctzg(value, 64);
    if (value - HEDDLE_VA_PRIVATE <= SIMT_MAX_PRIVATE_SIZE)
        node->hints = FROM_STACK;
    else if (value - (HEDDLE_VA_LOCAL - SIMT_MAX_LOCAL_SIZE) <= UINT64_C(2) * SIMT_MAX_LOCAL_SIZE)
        node->hints = FROM_LOCAL;
}

/* Fills in what the inputs now say. False if one has not been seen yet. */
static bool describe(const struct graph *graph, struct node *node)
{
    bool has_stride = false;

    node->spread = UNIFORM;
    for (unsigned i = 0; i < 3; i++) {
        if (!node->in[i])
            continue;
        if (node->in[i]->spread == UNSEEN)
            return false;
        node->spread = greater(node->spread, node->in[i]->spread);
        has_stride |= node->in[i]->stride != 0;
    }
    if (node->kind == INTERPRET || (node->kind == LOAD && node->in[0]->hints & FROM_STACK))
        node->spread = VARYING;
    if (node->spread == ROWS && has_stride) {
        struct even even = follow_strides(graph, node);

        node->spread = even.holds ? ROWS : VARYING;
        node->stride = even.stride;
    }
    node->zeros = zeros_of(node, node->spread != VARYING);
    node->hints = hints_of(node, node->spread);
    return true;
}

/* Gives way to another view of a node, and says whether that changed it. */
static bool absorb(const struct graph *graph, struct node *node, const struct node *view)
{
    enum spread spread = greater(node->spread, view->spread);
    unsigned hints = node->hints | view->hints;
    bool is_new = node->spread == UNSEEN;

    if (!is_new && node->stride != view->stride)
        spread = VARYING;
    if (spread == ROWS && !view->stride && graph->row_count == 1)
        spread = UNIFORM;

    unsigned zeros = spread == VARYING ? lane_zeros(view) : view->zeros;
    if (!is_new)
        zeros = lesser(zeros, spread == VARYING ? lane_zeros(node) : node->zeros);

    bool changed = spread != node->spread || zeros != node->zeros || hints != node->hints;
    node->spread = spread;
    node->stride = spread == ROWS ? view->stride : 0;
    node->zeros = zeros;
    node->hints = hints;
    return changed;
}

static bool update_phi(const struct graph *graph, struct node *phi)
{
    bool changed = false;

    for (unsigned i = 0; i < phi->block->predecessor_count; i++) {
        const struct block *from = phi->block->predecessors[i];
        struct node view = *from->exit[phi->number];

        if (view.spread == UNSEEN)
            continue;
        /* Lanes may have come by another way already. */
        if (set_has(&from->waiting, phi->block)) {
            view.zeros = lane_zeros(&view);
            view.spread = VARYING;
            view.stride = 0;
        }
        changed |= absorb(graph, phi, &view);
    }
    return changed;
}

static bool update(const struct graph *graph, struct node *node)
{
    struct node view = *node;

    view.stride = view.hints = 0;
    if (is_constant(node))
        describe_constant(&view);
    else if (node->kind == PHI)
        return update_phi(graph, node);
    else if (node->kind == ID)
        id_spread(graph, &view);
    else if (!describe(graph, &view))
        return false;
    return absorb(graph, node, &view);
}

/* Such an address could come back as a uniform one, though each lane has its own bytes there. */
static void check_escapes(const struct block *block)
{
    FOR_EACH_NODE (node, block) {
        if (node->spread == UNSEEN)
            task_refuse("it has a loop that nothing enters");
        if (node->kind == STORE && node->bits == 64 && node->in[1]->hints & FROM_STACK &&
            !(node->in[0]->hints & FROM_STACK))
            task_refuse("it stores a private address in shared memory");
    }
}

void find_spreads(struct graph *graph)
{
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH_BLOCK (block, graph) {
            FOR_EACH_NODE (node, block)
                changed |= update(graph, node);
        }
        changed |= update_schedule(graph);
    }
    FOR_EACH_BLOCK (block, graph)
        check_escapes(block);
}
