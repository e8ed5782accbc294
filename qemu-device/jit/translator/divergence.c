// SPDX-License-Identifier: MIT
/*
 * Divergence analysis: how each value differs among the active lanes.
 *
 *     UNSEEN  <  UNIFORM  <  AFFINE  <  VARYING
 *                a[0]        a[id]      a[b[id]]
 *
 * Uniform and affine values are computed as scalars, and make an access one load with one check.
 * Every value starts at the bottom and only rises, until nothing changes. That runs in turns with
 * schedule.c, as each depends on the other: a varying branch leaves lanes waiting, and a phi where
 * lanes may be waiting is varying.
 *
 * Extending a 32-bit affine value keeps it affine unless it wraps within a row. That is speculated
 * on, behind a guard, until the card asks for the instruction to be deoptimised.
 */
#include "qemu-device/jit/translator/graph.h"
#include "uapi/heddle_mmu.h"

/* With a longer stride, a word would wrap within a row too often to bet against it. */
#define MAX_STRIDE (1 << 16)

struct affine {
    bool holds;
    int64_t stride;
};

static const struct affine not_affine;

static struct affine stepping(__int128 stride)
{
    return stride >= -MAX_STRIDE && stride <= MAX_STRIDE ? (struct affine){true, (int64_t)stride}
                                                         : not_affine;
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

static struct affine masked(const struct graph *graph, const struct node *value,
                            const struct node *mask)
{
    unsigned bits = place_bits(graph, value);

    if (mask->stride || bits == 64)
        return not_affine;
    if (mask->zeros >= bits)
        return stepping(0);
    return is_constant(mask) && __builtin_ctzg(~(uint64_t)mask->range.min, 64) >= (int)bits
               ? stepping(value->stride)
               : not_affine;
}

static struct affine shifted(const struct graph *graph, const struct node *node)
{
    const struct node *value = node->in[0];
    int64_t count = node->in[1]->range.min;

    if (!is_constant(node->in[1]))
        return not_affine;
    if (node->kind == SHL)
        return stepping(value->stride * ((__int128)1 << count));
    if (!count)
        return stepping(value->stride);
    if (place_bits(graph, value) <= count)
        return stepping(0);
    return place_bits(graph, value) < 64 && count <= __builtin_ctzll(value->stride)
               ? stepping(value->stride >> count)
               : not_affine;
}

bool is_deoptimised(const struct graph *graph, uint32_t position)
{
    const struct jit_deopts *deopts = &graph->request->deopts;
    bool deoptimised = deopts->count > JIT_MAX_DEOPTS;

    for (unsigned i = 0; i < deopts->count && !deoptimised; i++)
        deoptimised = deopts->pcs[i] == graph->code->ops[position].pc;
    return deoptimised;
}

/* For a node with an input that has a stride, and none that is varying. */
static struct affine follow_strides(const struct graph *graph, const struct node *node)
{
    const struct node *a = node->in[0], *b = node->in[1];

    switch (node->kind) {
    case OR:
        return or_is_addition(node) ? stepping(a->stride + b->stride) : not_affine;
    case ADD:
        return stepping(a->stride + b->stride);
    case SUB:
        return stepping(a->stride - b->stride);
    case MUL:
        if (is_constant(a))
            return stepping((__int128)a->range.min * b->stride);
        return is_constant(b) ? stepping((__int128)b->range.min * a->stride) : not_affine;
    case AND:
        return a->stride ? masked(graph, a, b) : masked(graph, b, a);
    case SHL ... ASHR:
        return shifted(graph, node);
    case SEXT:
    case ZEXT:
        /* A guard checks that the word does not wrap. */
        return extension_is_idle(node) ||
                       (node->bits == 32 && !is_deoptimised(graph, node->position))
                   ? stepping(a->stride)
                   : not_affine;
    case LOAD:
        return b && holds_whole(node) ? stepping(b->stride) : not_affine;
    case SELECT:
        return !a->stride && b->stride == node->in[2]->stride ? stepping(b->stride) : not_affine;
    default:
        return not_affine;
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
    case LOAD:
        return lesser(in[1], node->bits);
    default:
        return 0;
    }
}

static unsigned hints_of(const struct node *node, enum divergence divergence)
{
    unsigned in[3] = {0};

    for (unsigned i = 0; i < 3 && node->in[i]; i++)
        in[i] = node->in[i]->hints;

    unsigned irregular = (in[0] | in[1] | in[2]) & IRREGULAR;
    unsigned fresh = divergence == VARYING ? IRREGULAR : 0;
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
        return node->in[1] ? in[1] : in[0] & FROM_STACK ? 0 : fresh;
    case FLOAT:
    case INTERPRET:
    case TEXTURE_OUTPUT:
    case CALL_OUTPUT:
        return fresh;
    default:
        return irregular;
    }
}

static void describe_constant(struct node *node)
{
    uint64_t value = node->range.min;

    node->divergence = UNIFORM;
    node->zeros = __builtin_ctzg(value, 64);
    if (value - HEDDLE_VA_PRIVATE <= SIMT_MAX_PRIVATE_SIZE)
        node->hints = FROM_STACK;
    else if (value - (HEDDLE_VA_LOCAL - SIMT_MAX_LOCAL_SIZE) <= UINT64_C(2) * SIMT_MAX_LOCAL_SIZE)
        node->hints = FROM_LOCAL;
}

/* Whether lanes may get different results from the same inputs. */
static bool varies_by_itself(const struct graph *graph, const struct node *node)
{
    if (node->kind != LOAD)
        return node->kind == INTERPRET || node->kind == TEXTURE_OUTPUT ||
               node->kind == CALL_OUTPUT || node->kind == UNKNOWN;
    /* An address on the stack must not pass for a uniform one: each lane has its own bytes there.
     */
    return !node->in[1] &&
           (node->in[0]->hints & FROM_STACK || (node->bits == 64 && graph->leaks_stack_address));
}

/* Fills in what the inputs now say. False if one has not been seen yet. */
static bool describe(const struct graph *graph, struct node *node)
{
    bool has_stride = false;

    node->divergence = UNIFORM;
    for (unsigned i = 0; i < 3; i++) {
        if (!node->in[i])
            continue;
        if (node->in[i]->divergence == UNSEEN)
            return false;
        node->divergence = greater(node->divergence, node->in[i]->divergence);
        has_stride |= node->in[i]->stride != 0;
    }
    if (varies_by_itself(graph, node))
        node->divergence = VARYING;
    if (node->divergence == AFFINE && has_stride) {
        struct affine affine = follow_strides(graph, node);

        node->divergence = affine.holds ? AFFINE : VARYING;
        node->stride = affine.stride;
    }
    node->zeros = zeros_of(node, node->divergence != VARYING);
    node->hints = hints_of(node, node->divergence);
    return true;
}

/* Gives way to another view of a node, and says whether that changed it. */
static bool absorb(const struct graph *graph, struct node *node, const struct node *view)
{
    enum divergence divergence = greater(node->divergence, view->divergence);
    unsigned hints = node->hints | view->hints;
    bool is_new = node->divergence == UNSEEN;

    if (!is_new && node->stride != view->stride)
        divergence = VARYING;
    if (divergence == AFFINE && !view->stride && graph->row_count == 1)
        divergence = UNIFORM;

    unsigned zeros = divergence == VARYING ? lane_zeros(view) : view->zeros;
    if (!is_new)
        zeros = lesser(zeros, divergence == VARYING ? lane_zeros(node) : node->zeros);

    bool changed = divergence != node->divergence || zeros != node->zeros || hints != node->hints;
    node->divergence = divergence;
    node->stride = divergence == AFFINE ? view->stride : 0;
    node->zeros = zeros;
    node->hints = hints;
    return changed;
}

static bool update_phi(const struct graph *graph, struct node *phi)
{
    bool changed = false;

    for (unsigned i = 0; i < phi->block->predecessor_count; i++) {
        const struct block *from = phi->block->predecessors[i];
        const struct node *input = phi_input(phi, i);
        struct node view = {.divergence = input->divergence,
                            .stride = input->stride,
                            .zeros = input->zeros,
                            .hints = input->hints};

        if (view.divergence == UNSEEN)
            continue;
        /* Lanes may have come by another way already. */
        if (set_has(from->waiting, phi->block)) {
            view.zeros = lane_zeros(&view);
            view.divergence = VARYING;
            view.stride = 0;
        }
        changed |= absorb(graph, phi, &view);
    }
    return changed;
}

/* Which of FROM_SP and MAYBE_STACK it has. */
static unsigned stack_origin(const struct graph *graph, const struct node *node)
{
    unsigned hints = 0;

    if (node->kind == ID)
        return node->number == ID_STACK_TOP ? FROM_SP : 0;
    if (node->kind == CALL_OUTPUT)
        return MAYBE_STACK;
    if (node->kind == UNKNOWN)
        return graph->stacks_stack_address ? MAYBE_STACK : 0;
    if (node->kind == LOAD && !node->in[1]) {
        bool may_be_on_stack = node->in[0]->hints & (FROM_STACK | MAYBE_STACK);

        return node->bits == 64 && (graph->leaks_stack_address ||
                                    (may_be_on_stack && graph->stacks_stack_address))
                   ? MAYBE_STACK
                   : 0;
    }
    /* Any arithmetic may keep an address, but a difference of two or a few bits of one are none. */
    if ((node->kind >= FLOAT && node->kind != LOAD) || fits_signed(node, 16))
        return 0;
    if (node->kind == SUB)
        return node->in[0]->hints & ((~node->in[1]->hints & FROM_SP) | MAYBE_STACK);
    for (unsigned i = node->kind == SELECT || node->kind == LOAD; i < 3 && node->in[i]; i++)
        hints |= node->in[i]->hints;
    for (unsigned i = 0; node->kind == PHI && i < node->block->predecessor_count; i++)
        hints |= phi_input(node, i)->hints;
    return hints & (FROM_SP | MAYBE_STACK);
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
        id_divergence(graph, &view);
    else if (!describe(graph, &view))
        return false;
    view.hints |= stack_origin(graph, node);
    if (view.hints & FROM_SP)
        view.hints |= FROM_STACK;
    return absorb(graph, node, &view);
}

static bool note_stored_address(struct graph *graph, const struct node *store, bool leaking)
{
    bool may_leak = store->bits == 64 && !(store->in[0]->hints & (FROM_STACK | MAYBE_STACK));
    bool *flag = leaking ? &graph->leaks_stack_address : &graph->stacks_stack_address;

    if (*flag || !(store->in[1]->hints & (FROM_SP | MAYBE_STACK)) || (leaking && !may_leak))
        return false;
    return *flag = true;
}

static bool update_all(struct graph *graph)
{
    bool changed = false;

    FOR_EACH_BLOCK (block, graph) {
        FOR_EACH_NODE (node, block)
            changed |= update(graph, node);
    }
    return update_schedule(graph) || changed;
}

/* Only once the hints have settled, since a store that seems to leak may be to the stack. */
static bool note_stored_addresses(struct graph *graph, bool leaking)
{
    bool changed = false;

    FOR_EACH_BLOCK (block, graph) {
        FOR_EACH_NODE (node, block)
            changed |= node->kind == STORE && note_stored_address(graph, node, leaking);
    }
    return changed;
}

void analyse_divergence(struct graph *graph)
{
    FOR_EACH_BLOCK (block, graph) {
        if (block->leaf && block->leaf->may_store_address)
            graph->stacks_stack_address = graph->leaks_stack_address = true;
    }
    while (update_all(graph) || note_stored_addresses(graph, false) ||
           note_stored_addresses(graph, true))
        continue;
}
