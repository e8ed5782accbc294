// SPDX-License-Identifier: MIT
/*
 * Cuts the interpreter's operations into blocks. Each call gets a copy of its function, placed
 * straight after it: that is when the interpreter would run it, as a callee ranks first.
 */
#include "qemu-device/jit/translator/graph.h"
#include "qemu-device/jit/translator/task.h"

#include <stdlib.h>

/* LLVM takes about a second for each 2,000. */
#define MAX_OPS        12000
#define MAX_CALL_DEPTH 16

/* One copy of a function. */
struct instance {
    struct graph *graph;
    /* Its blocks, and the one that it returns to; NULL if lanes exit there. */
    struct block **blocks;
    size_t count;
    struct block *after;
    uint32_t return_pc;
    unsigned depth;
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
    struct graph *graph = instance->graph;

    if (position == SIMT_NOWHERE)
        task_refuse("it jumps through a pointer, or out of its code");
    if (graph->code->ops[position].code == ISA_HD_EXIT)
        return NULL;
    for (size_t i = 0; i < instance->count; i++) {
        if (instance->blocks[i]->position == position)
            return instance->blocks[i];
    }

    struct block *block = task_allocate(1, sizeof(*block));
    block->position = position;
    for (block->length = 1; !ends_block(last_op(graph, block));)
        block->length++;
    graph->op_count += block->length;
    if (graph->op_count > MAX_OPS || instance->count == MAX_BLOCKS)
        task_refuse("it is too large");
    instance->blocks = (struct block **)task_grow((void *)instance->blocks, instance->count,
                                                  sizeof(struct block *));
    return instance->blocks[instance->count++] = block;
}

static struct block *block_after(struct instance *instance, const struct block *block)
{
    uint32_t position = block->position + block->length;
    const struct simt_op *op = &instance->graph->code->ops[position];

    return block_at(instance, op->code == SIMT_GOTO ? op->target : position);
}

static void join(struct instance *instance, struct block *block)
{
    const struct simt_op *op = last_op(instance->graph, block);

    if (op->code == ISA_HD_EXIT)
        return;
    if (op->target != SIMT_NOWHERE)
        block->expected_pc = instance->graph->code->ops[op->target].pc;
    if (op->code == ISA_HD_BARRIER || op->code == ISA_HD_WBARRIER) {
        block->ending = op->code == ISA_HD_BARRIER ? BARRIER : WARP_BARRIER;
        block->next[0] = block_after(instance, block);
    } else if (op->code == ISA_ILLEGAL || simt_op_class(op) == ISA_CLASS_SYSTEM) {
        block->ending = SIDE_EXIT;
    } else if (simt_op_is_call(op)) {
        block->next[0] = block_after(instance, block);
    } else if (simt_op_is_return(op) && instance->depth) {
        block->next[0] = instance->after;
        block->expected_pc = instance->return_pc;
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
    if (graph->block_count == MAX_BLOCKS)
        task_refuse("it is too large");
    block->index = graph->block_count;
    graph->blocks[graph->block_count++] = block;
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

/* Places a copy of the function at a position, and returns its first block. */
static struct block *expand(struct instance instance, uint32_t position)
{
    struct graph *graph = instance.graph;
    struct block *entry = block_at(&instance, position);

    if (instance.depth > MAX_CALL_DEPTH)
        task_refuse("its calls go too deep");
    for (size_t i = 0; i < instance.count; i++)
        join(&instance, instance.blocks[i]);
    if (entry)
        qsort((void *)instance.blocks, instance.count, sizeof(struct block *), compare_positions);

    for (size_t i = 0; i < instance.count; i++) {
        struct block *block = instance.blocks[i];
        const struct simt_op *op = last_op(graph, block);

        place(graph, block);
        if (simt_op_is_call(op)) {
            struct instance callee = {.graph = graph,
                                      .after = block->next[0],
                                      .return_pc = op->pc + ISA_INSTRUCTION_SIZE,
                                      .depth = instance.depth + 1};

            block->next[0] = expand(callee, op->target);
        } else if (block->ending == BARRIER || block->ending == WARP_BARRIER) {
            block->next[0] = place_empty(graph, block->position + block->length, block->next[0]);
        }
    }
    return entry;
}

static void add_predecessor(struct block *block, struct block *from)
{
    if ((block->index <= from->index) != (from->ending == LATCH))
        task_refuse("its blocks have no order");
    block->predecessors = (struct block **)task_grow(
        (void *)block->predecessors, block->predecessor_count, sizeof(struct block *));
    block->predecessors[block->predecessor_count++] = from;
}

/* Inner latches come first. */
static void mark_loop(struct graph *graph, struct block *latch)
{
    if (!latch->next[0])
        task_refuse("its blocks have no order");
    for (uint32_t i = latch->next[0]->index; i <= latch->index; i++) {
        struct block *inner = graph->blocks[i]->loop;

        if (!inner)
            graph->blocks[i]->loop = latch;
        else if (!loop_contains(latch, inner->next[0]))
            task_refuse("its loops overlap");
    }
}

uint64_t live_before(const struct graph *graph, const struct block *block, uint32_t position)
{
    uint64_t live = 0;

    for (unsigned i = 0; i < edge_count(block); i++)
        live |= block->next[i] ? block->next[i]->live_in : 0;
    for (uint32_t at = block->position + block->length; at-- > position;) {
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

/* The code after a call that never returns. */
static void check_reachable(const struct graph *graph)
{
    FOR_EACH_BLOCK (block, graph) {
        if (block->index && !block->predecessor_count)
            task_refuse("it calls a function that never returns");
    }
}

void find_blocks(struct graph *graph)
{
    struct block *start = place_empty(graph, graph->code->entry, NULL);

    start->next[0] = expand((struct instance){.graph = graph}, graph->code->entry);
    FOR_EACH_BLOCK (block, graph) {
        for (unsigned i = 0; i < edge_count(block); i++) {
            if (block->next[i])
                add_predecessor(block->next[i], block);
        }
        if (block->ending == LATCH)
            mark_loop(graph, block);
    }
    check_reachable(graph);
    find_liveness(graph);
}
