// SPDX-License-Identifier: MIT
/*
 * Cuts the interpreter's operations into blocks. Each call gets a copy of its function, placed
 * straight after it: that is when the interpreter would run it, as a callee ranks first.
 */
#include "qemu-device/jit/translator/graph.h"
#include "qemu-device/jit/translator/task.h"

#include <stdlib.h>

/* After inlining. Calls that would go beyond either are left to the interpreter. */
#define MAX_OPS        500000
#define MAX_CALL_DEPTH 64
/* Beyond this, which takes some seconds to translate, sparse leaves are not inlined. */
#define MANY_OPS 20000

struct finder {
    struct graph *graph;
    /* By position: the newest block that starts there, and the number of its instance. */
    struct start {
        struct block *block;
        uint32_t instance;
        bool is_examined;
        const struct leaf *leaf;
    } *starts;
    uint32_t instance_count;
    bool spares_leaves;
};

/* One copy of a function. */
struct instance {
    struct finder *finder;
    const struct instance *caller;
    uint32_t number;
    uint32_t entry;
    /* Its blocks, and the one that it returns to; NULL if lanes exit there. */
    struct block **blocks;
    size_t count;
    struct block *after;
    uint32_t return_pc;
};

unsigned edge_count(const struct block *block)
{
    return block->ending == BRANCH ? 2 : block->ending != SIDE_EXIT;
}

bool loop_contains(const struct block *latch, const struct block *block)
{
    return latch->next[0]->index <= block->index && block->index <= latch->index;
}

static const struct simt_op *last_op(const struct graph *graph, const struct block *block)
{
    return &graph->code->ops[block->position + block->length - 1];
}

static bool ends_block(const struct simt_op *op)
{
    enum isa_class class = simt_op_class(op);

    return class == ISA_CLASS_BRANCH || class == ISA_CLASS_SYSTEM || op->code == ISA_ILLEGAL ||
           op->code == ISA_HD_BARRIER || op->code == ISA_HD_WBARRIER;
}

static struct block *block_at(struct instance *instance, uint32_t position)
{
    struct graph *graph = instance->finder->graph;
    struct start *start = &instance->finder->starts[position];

    if (graph->code->ops[position].code == ISA_HD_EXIT)
        return NULL;
    if (start->instance == instance->number)
        return start->block;

    struct block *block = task_allocate(1, sizeof(*block));
    block->position = position;
    for (block->length = 1; !ends_block(last_op(graph, block));)
        block->length++;
    graph->op_count += block->length;
    start->block = block;
    start->instance = instance->number;
    return TASK_APPEND(instance->blocks, instance->count, block);
}

static struct block *block_after(struct instance *instance, const struct block *block)
{
    uint32_t position = block->position + block->length;
    const struct simt_op *op = &instance->finder->graph->code->ops[position];

    return block_at(instance,
                    op->code == SIMT_GOTO && op->target != SIMT_NOWHERE ? op->target : position);
}

static void leave_jump(struct block *block)
{
    block->ending = SIDE_EXIT;
    block->goes_anywhere = true;
}

static void join(struct instance *instance, struct block *block)
{
    const struct graph *graph = instance->finder->graph;
    const struct simt_op *op = last_op(graph, block);

    if (op->code == ISA_HD_EXIT)
        return;
    if (op->target != SIMT_NOWHERE)
        block->expected_pc = graph->code->ops[op->target].pc;
    if (op->code == ISA_HD_BARRIER || op->code == ISA_HD_WBARRIER) {
        block->ending = op->code == ISA_HD_BARRIER ? BARRIER : WARP_BARRIER;
        block->next[0] = block_after(instance, block);
    } else if (op->code == ISA_ILLEGAL || simt_op_class(op) == ISA_CLASS_SYSTEM) {
        block->ending = SIDE_EXIT;
    } else if (simt_op_is_return(op) && instance->caller) {
        block->next[0] = instance->after;
        block->expected_pc = instance->return_pc;
    } else if (op->target == SIMT_NOWHERE) {
        leave_jump(block);
    } else if (simt_op_is_call(op)) {
        block->next[0] = block_after(instance, block);
    } else {
        block->ending = op->code == SIMT_LATCH ? LATCH : JUMP;
        block->next[0] = block_at(instance, op->target);
        if (op->code < ISA_OP_COUNT && isa_info(op->code)->format == ISA_FORMAT_BRANCH) {
            block->next[1] = block_after(instance, block);
            block->ending = block->next[0] == block->next[1] ? JUMP : BRANCH;
        }
    }
}

static void place(struct graph *graph, struct block *block)
{
    TASK_APPEND(graph->blocks, graph->block_count, block);
}

/* A block with no operations, which has one predecessor and so no phis. */
static struct block *place_empty(struct graph *graph, uint32_t position, struct block *next)
{
    struct block *block = task_allocate(1, sizeof(*block));

    block->position = position;
    block->next[0] = next;
    place(graph, block);
    return block;
}

static int compare_positions(const void *left, const void *right)
{
    return (int)((*(struct block *const *)left)->position -
                 (*(struct block *const *)right)->position);
}

static bool may_inline(const struct instance *instance, uint32_t entry)
{
    unsigned depth = 0;

    for (const struct instance *outer = instance; outer; outer = outer->caller, depth++) {
        if (outer->entry == entry)
            return false;
    }
    return depth < MAX_CALL_DEPTH && instance->finder->graph->op_count < MAX_OPS;
}

static const struct leaf *leaf_at(struct finder *finder, uint32_t entry)
{
    struct start *start = &finder->starts[entry];

    if (finder->spares_leaves && !start->is_examined) {
        start->leaf = find_sparse_leaf(finder->graph, entry);
        start->is_examined = true;
    }
    return start->leaf;
}

/* Places a copy of a function, and returns its first block. */
static struct block *expand(struct instance instance)
{
    struct graph *graph = instance.finder->graph;

    instance.number = ++instance.finder->instance_count;

    struct block *entry = block_at(&instance, instance.entry);
    for (size_t i = 0; i < instance.count; i++)
        join(&instance, instance.blocks[i]);
    if (instance.count)
        qsort((void *)instance.blocks, instance.count, sizeof(struct block *), compare_positions);

    for (size_t i = 0; i < instance.count; i++) {
        struct block *block = instance.blocks[i];
        const struct simt_op *op = last_op(graph, block);

        place(graph, block);
        if (block->ending == BARRIER || block->ending == WARP_BARRIER)
            block->next[0] = place_empty(graph, block->position + block->length, block->next[0]);
        if (block->ending != JUMP || !simt_op_is_call(op))
            continue;
        block->leaf = op->rd == ISA_RA ? leaf_at(instance.finder, op->target) : NULL;
        if (block->leaf)
            continue;
        if (may_inline(&instance, op->target))
            block->next[0] = expand((struct instance){.finder = instance.finder,
                                                      .caller = &instance,
                                                      .entry = op->target,
                                                      .after = block->next[0],
                                                      .return_pc = op->pc + ISA_INSTRUCTION_SIZE});
        else
            leave_jump(block);
    }
    return entry;
}

/* Drops what follows a call that never returns, or one that is left to the interpreter. */
static void number_reachable(struct graph *graph)
{
    struct block **stack = (struct block **)task_allocate(graph->block_count, sizeof(void *));
    struct block **kept = (struct block **)task_allocate(graph->block_count + 1, sizeof(void *));
    uint32_t count = 0;

    /* For now, an index only says that the block has been seen. */
    for (stack[count++] = graph->blocks[0], stack[0]->index = 1; count;) {
        const struct block *block = stack[--count];

        for (unsigned i = 0; i < edge_count(block); i++) {
            if (block->next[i] && !block->next[i]->index) {
                block->next[i]->index = 1;
                stack[count++] = block->next[i];
            }
        }
    }
    for (uint32_t i = 0; i < graph->block_count; i++) {
        if (graph->blocks[i]->index) {
            graph->blocks[i]->index = count;
            kept[count++] = graph->blocks[i];
        }
    }
    graph->blocks = kept;
    graph->block_count = count;
}

static void add_predecessor(struct block *block, struct block *from)
{
    if ((block->index <= from->index) != (from->ending == LATCH))
        task_refuse(HEDDLE_REASON_FLOW, "its blocks have no order");
    TASK_APPEND(block->predecessors, block->predecessor_count, from);
}

/* Inner latches come first. */
static void mark_loop(struct graph *graph, struct block *latch)
{
    if (!latch->next[0])
        task_refuse(HEDDLE_REASON_FLOW, "its blocks have no order");
    for (uint32_t i = latch->next[0]->index; i <= latch->index; i++) {
        struct block *block = graph->blocks[i];

        if (!block->loop)
            block->loop = latch;
        else if (!loop_contains(latch, block->loop->next[0]))
            task_refuse(HEDDLE_REASON_FLOW, "its loops overlap");
        else if (block->ending == LATCH && !block->outer)
            block->outer = latch;
        for (unsigned p = 0; block != latch->next[0] && p < block->predecessor_count; p++)
            latch->has_side_door |= !loop_contains(latch, block->predecessors[p]);
    }
}

uint64_t live_after(const struct block *block)
{
    uint64_t live = 0;

    for (unsigned i = 0; i < edge_count(block); i++)
        live |= block->next[i] ? block->next[i]->live_in : 0;
    return live;
}

uint64_t live_before(const struct graph *graph, const struct block *block, uint32_t position)
{
    uint32_t end = block->position + block->length;
    uint64_t live = live_after(block);

    if (block->goes_anywhere) {
        live = ~(UINT64_C(1) << ISA_ZERO);
        end--;
    }
    if (block->leaf)
        live = (live & block->leaf->keeps) | block->leaf->reads;
    for (uint32_t at = end; at-- > position;) {
        const struct simt_op *op = &graph->code->ops[at];

        live = (live & ~simt_op_writes(op)) | simt_op_reads(op);
    }
    return live;
}

static void find_liveness(struct graph *graph)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = graph->block_count; i--;) {
            struct block *block = graph->blocks[i];
            uint64_t live = live_before(graph, block, block->position);

            changed |= live != block->live_in;
            block->live_in = live;
        }
    }
}

static void expand_kernel(struct finder *finder)
{
    struct graph *graph = finder->graph;

    graph->blocks = NULL;
    graph->block_count = graph->op_count = 0;

    struct block *start = place_empty(graph, graph->code->entry, NULL);
    start->next[0] = expand((struct instance){.finder = finder, .entry = graph->code->entry});
}

void find_blocks(struct graph *graph)
{
    struct finder finder = {.graph = graph,
                            .starts = task_allocate(graph->code->op_count, sizeof(struct start))};

    expand_kernel(&finder);
    finder.spares_leaves = graph->op_count > MANY_OPS;
    if (finder.spares_leaves)
        expand_kernel(&finder);
    number_reachable(graph);
    FOR_EACH_BLOCK (block, graph) {
        for (unsigned i = 0; i < edge_count(block); i++) {
            if (block->next[i])
                add_predecessor(block->next[i], block);
        }
        if (block->ending == LATCH)
            mark_loop(graph, block);
        graph->is_partial |= block->goes_anywhere;
    }
    find_liveness(graph);
}
