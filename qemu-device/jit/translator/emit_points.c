// SPDX-License-Identifier: MIT
/* Saves a warp at a point, describes where its registers went, and brings it back. */
#include "qemu-device/jit/translator/emit.h"
#include "qemu-device/jit/translator/task.h"

#include <string.h>

#define APPEND(array, count, ...)                                                                  \
    ((array) = task_grow(array, count, sizeof(*(array))), (array)[(count)++] = (__VA_ARGS__))

static uint32_t add_point(struct emitter *emitter, enum jit_safepoint_kind kind,
                          const struct block *block)
{
    struct tables *tables = &emitter->tables;
    uint32_t index = tables->reply.point_count;

    APPEND(tables->points, tables->reply.point_count,
           (struct jit_safepoint){kind, !block->may_lack_lanes, tables->reply.path_count, 0});
    store_at(number32(index), emitter->state, 0);
    if (emitter->quantum_left) {
        LLVMValueRef warp = warp_pointer(emitter, FRAME(warps));

        store_at(get(emitter->quantum_left), warp, WARP(quantum.left));
        store_at(get(emitter->quantum_ran), warp, WARP(quantum.ran));
    }
    return index;
}

static enum jit_form form_of(const struct node *node)
{
    if (node->divergence != VARYING)
        return is_constant(node)            ? JIT_CONSTANT
               : node->divergence == AFFINE ? JIT_AFFINE
                                            : JIT_UNIFORM;
    return lane_bits(node) == 64 ? JIT_WIDE : fits_signed(node, 32) ? JIT_SIGNED : JIT_UNSIGNED;
}

static void add_register(struct emitter *emitter, unsigned name, struct node *node)
{
    struct tables *tables = &emitter->tables;

    APPEND(tables->registers, tables->reply.register_count,
           (struct jit_register){
               .name = name,
               .form = form_of(node),
               .bits = node->demand,
               .slot = is_constant(node) ? JIT_NO_SLOT : slot_of(emitter, node),
               .number = is_constant(node) ? node->range.min : node->stride,
           });
}

/* Lanes that wait for a block have left the values of its phis in their variables. */
static bool is_incoming(const struct node *node, const struct block *awaited)
{
    return node->kind == PHI && node->block == awaited;
}

static void save_path(struct emitter *emitter, struct block *block, uint32_t position,
                      struct node *const *registers, uint64_t live, const struct block *awaited)
{
    struct tables *tables = &emitter->tables;
    struct jit_path path = {position, JIT_NO_SLOT, tables->reply.register_count,
                            __builtin_popcountll(live)};

    if (tables->points[tables->reply.point_count - 1].path_count ||
        !runs_whole_warp(emitter->graph, block)) {
        if (block->mask_slot == JIT_NO_SLOT)
            block->mask_slot = new_slot(emitter, sizeof(uint32_t));
        path.mask_slot = block->mask_slot;
        store_at(awaited ? get(block->lanes) : emitter->mask, emitter->state, path.mask_slot);
    }
    FOR_EACH_REGISTER (name, live) {
        struct node *node = registers[name];

        add_register(emitter, name, node);
        if (is_constant(node))
            continue;
        if (is_incoming(node, awaited))
            write_slot(emitter, node, read_variable(emitter, node));
        else if (!node->is_spilled)
            write_slot(emitter, node, fetch(emitter, node));
    }
    APPEND(tables->paths, tables->reply.path_count, path);
    tables->points[tables->reply.point_count - 1].path_count++;
}

static void save_waiting(struct emitter *emitter, struct block_set places)
{
    for (struct block *block; (block = set_take(emitter->graph, &places));)
        save_path(emitter, block, block->position, block->entry, block->live_in, block);
}

void leave_for_interpreter(struct emitter *emitter, uint32_t position, enum jit_safepoint_kind kind)
{
    struct block *block = emitter->block;
    struct node *registers[REGISTERS];

    memcpy((void *)registers, (void *)block->entry, sizeof(registers));
    for (uint32_t at = block->position; at < position; at++) {
        if (block->results[at - block->position])
            registers[emitter->graph->code->ops[at].written] = block->results[at - block->position];
    }
    add_point(emitter, kind, block);
    save_path(emitter, block, position, registers, live_before(emitter->graph, block, position),
              NULL);
    save_waiting(emitter, block->waiting);
    go_to(emitter->stopped);
}

void guard(struct emitter *emitter, LLVMValueRef failed, uint32_t position,
           enum jit_safepoint_kind kind)
{
    LLVMBasicBlockRef usual = rarely_if(failed);

    leave_for_interpreter(emitter, position, kind);
    begin(usual);
}

static void restore(struct emitter *emitter, uint32_t point, struct block_set places,
                    const struct block *next)
{
    LLVMBasicBlockRef entrance = new_block();

    LLVMAddCase(emitter->resume, number32(point), entrance);
    begin(entrance);
    for (struct block *block; (block = set_take(emitter->graph, &places));) {
        if (!runs_whole_warp(emitter->graph, next))
            put(block->lanes, load_at(integer_type(32), emitter->state, block->mask_slot));
        FOR_EACH_REGISTER (name, block->live_in) {
            struct node *node = block->entry[name];

            if (!node->recompute_depth && (!node->is_spilled || is_incoming(node, block)))
                write_variable(emitter, node, read_slot(emitter, node));
        }
    }
    go_to(next->body);
}

static void pause_before(struct emitter *emitter, struct block *next, enum jit_safepoint_kind kind,
                         LLVMBasicBlockRef exit)
{
    struct block_set places = next->waiting;
    uint32_t point = add_point(emitter, kind, next);

    set_add(&places, next);
    save_waiting(emitter, places);
    go_to(exit);
    restore(emitter, point, places, next);
}

void leave_at_barrier(struct emitter *emitter)
{
    pause_before(emitter, emitter->block->next[0], JIT_AT_BARRIER, emitter->arrived);
}

void leave_at_loop(struct emitter *emitter, struct block *header)
{
    bool preemptible = is_preemptible(emitter->graph, emitter->block);

    pause_before(emitter, header, preemptible ? JIT_AT_PREEMPTIBLE_LOOP : JIT_AT_LOOP,
                 emitter->stopped);
}
