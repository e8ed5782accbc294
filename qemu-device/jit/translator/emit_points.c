// SPDX-License-Identifier: MIT
/*
 * Saves a warp at a point, describes where its registers went, and brings it back. Points that
 * resume at the same block lay the state out alike, and share that block's entrance.
 */
#include "qemu-device/jit/translator/emit.h"
#include "qemu-device/jit/translator/task.h"

#include <string.h>

static void begin_layout(struct emitter *emitter)
{
    emitter->layout.number++;
    emitter->layout.size = emitter->layout.spilled_size;
}

/* For lanes that wait at the start of blocks. */
static void lay_out(struct emitter *emitter, const struct block_set *places)
{
    FOR_EACH_PLACE (place, places) {
        struct block *block = place->block;

        block->mask_slot = new_slot(emitter, sizeof(uint32_t));
        FOR_EACH_REGISTER (name, block->live_in) {
            if (!is_constant(block->entry[name]))
                slot_of(emitter, block->entry[name]);
        }
    }
}

static uint32_t add_point(struct emitter *emitter, enum jit_safepoint_kind kind,
                          const struct block *block)
{
    struct tables *tables = &emitter->tables;
    uint32_t index = tables->reply.point_count;

    TASK_APPEND(tables->points, tables->reply.point_count,
                (struct jit_safepoint){kind, !block->may_lack_lanes, tables->reply.path_count, 0});
    store_at(number32(index), emitter->state, 0);
    if (emitter->quantum_left) {
        LLVMValueRef warp = warp_pointer(emitter, FRAME(warps));

        store_at(get(emitter->quantum_left), warp, WARP(quantum.left));
        store_at(get(emitter->quantum_ran), warp, WARP(quantum.ran));
    }
    return index;
}

static struct jit_safepoint *newest_point(const struct emitter *emitter)
{
    return &emitter->tables.points[emitter->tables.reply.point_count - 1];
}

static enum jit_form form_of(const struct node *node)
{
    if (node->divergence != VARYING)
        return is_constant(node)            ? JIT_CONSTANT
               : node->divergence == AFFINE ? JIT_AFFINE
                                            : JIT_UNIFORM;
    return lane_bits(node) == 64 ? JIT_WIDE : fits_signed(node, 32) ? JIT_SIGNED : JIT_UNSIGNED;
}

static void add_register(struct emitter *emitter, struct jit_register description)
{
    struct tables *tables = &emitter->tables;

    if (newest_point(emitter)->kind == JIT_AT_TRANSFER)
        return;
    TASK_APPEND(tables->registers, tables->reply.register_count, description);
    tables->paths[tables->reply.path_count - 1].register_count++;
}

/* What code from a block on expects of the stack. Lanes from the interpreter must bear it out. */
static void describe_stack(struct emitter *emitter, const struct block *block)
{
    const struct graph *graph = emitter->graph;

    for (const struct stack_slot *slot = graph->stack_slots;
         slot < graph->stack_slots + graph->stack_slot_count; slot++) {
        if (block->index - slot->first_block >= slot->block_count)
            continue;

        const struct node *node = slot->values[block->index - slot->first_block];
        bool is_followed = slot->bits == 64 || !node->stride || fits_unsigned(node, 32);
        if (node->divergence != VARYING && !is_constant(node) && is_followed)
            add_register(emitter, (struct jit_register){JIT_ON_STACK, form_of(node), slot->bits,
                                                        slot->offset, node->stride});
    }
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
    struct jit_path path = {position, JIT_NO_SLOT, tables->reply.register_count, 0};

    if (newest_point(emitter)->path_count++ || !runs_whole_warp(block)) {
        path.mask_slot = awaited ? block->mask_slot : new_slot(emitter, sizeof(uint32_t));
        store_at(awaited ? get(lanes_of(block)) : emitter->mask, emitter->state, path.mask_slot);
    }
    TASK_APPEND(tables->paths, tables->reply.path_count, path);
    FOR_EACH_REGISTER (name, live) {
        struct node *node = registers[name];

        add_register(emitter, (struct jit_register){
                                  .name = name,
                                  .form = form_of(node),
                                  .bits = node->demand,
                                  .slot = is_constant(node) ? JIT_NO_SLOT : slot_of(emitter, node),
                                  .number = is_constant(node) ? node->range.min : node->stride,
                              });
        if (is_constant(node) || node->saved_at == tables->reply.point_count)
            continue;
        node->saved_at = tables->reply.point_count;
        if (is_incoming(node, awaited))
            write_slot(emitter, node, read_variable(emitter, node));
        else if (!node->is_spilled)
            write_slot(emitter, node, fetch(emitter, node));
    }
    if (newest_point(emitter)->kind <= JIT_AT_PREEMPTIBLE_LOOP)
        describe_stack(emitter, block);
}

static void save_waiting(struct emitter *emitter, const struct block_set *places)
{
    FOR_EACH_PLACE (place, places) {
        struct block *block = place->block;

        save_path(emitter, block, block->position, block->entry, block->live_in, block);
    }
}

void leave_for_interpreter(struct emitter *emitter, uint32_t position, enum jit_safepoint_kind kind)
{
    struct block *block = emitter->block;
    struct node *registers[REGISTERS];

    memcpy((void *)registers, (void *)block->entry, sizeof(registers));
    for (uint32_t i = 0; i < block->result_count && block->results[i].position < position; i++)
        registers[block->results[i].name] = block->results[i].node;
    begin_layout(emitter);
    lay_out(emitter, block->waiting);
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

void emit_entrance(struct emitter *emitter, struct block *next)
{
    const struct block_set *places = set_with(next->waiting, next);

    begin(next->entrance);
    begin_layout(emitter);
    lay_out(emitter, places);
    FOR_EACH_PLACE (place, places) {
        struct block *block = place->block;

        if (!runs_whole_warp(next))
            put(lanes_of(block), load_at(integer_type(32), emitter->state, block->mask_slot));
        FOR_EACH_REGISTER (name, block->live_in) {
            struct node *node = block->entry[name];

            if (!node->recompute_depth && (!node->is_spilled || is_incoming(node, block)))
                write_variable(emitter, node, read_slot(emitter, node));
        }
    }
    go_to(next->check);
}

static void pause_before(struct emitter *emitter, struct block *next, enum jit_safepoint_kind kind,
                         LLVMBasicBlockRef exit)
{
    const struct block_set *places = set_with(next->waiting, next);
    const struct region *region = &emitter->regions[next->region];
    LLVMValueRef point = number32(add_point(emitter, kind, next));

    begin_layout(emitter);
    lay_out(emitter, places);
    save_waiting(emitter, places);
    go_to(exit);

    if (!next->entrance)
        next->entrance = LLVMAppendBasicBlockInContext(ir.context, region->function, "");
    LLVMAddCase(region->resume, point, next->entrance);
    if (next->region)
        LLVMAddCase(emitter->regions[0].resume, point, region->call);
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

void leave_for_region(struct emitter *emitter, struct block *next)
{
    struct block *block = emitter->block;

    /* The block in hand may have been skipped, so take every value from its variable. */
    emitter->block = NULL;
    pause_before(emitter, next, JIT_AT_TRANSFER, emitter->transferred);
    emitter->block = block;
}
