// SPDX-License-Identifier: MIT
/*
 * Control flow. Each block has a variable for the lanes that wait for it, and is skipped if there
 * are none. Instructions write every lane; the values of lanes that wait are safe in the phis of
 * their block, into which an edge blends its own.
 */
#include "qemu-device/jit/translator/emit.h"
#include "qemu-device/jit/translator/task.h"

#define MAX_TURN_FUEL 1024

/* All of an edge's values are read before any phi is written. */
static struct parts *read_inputs(struct emitter *emitter, const struct block *to)
{
    struct parts *inputs = task_allocate((size_t)REGISTERS, sizeof(*inputs));

    for (struct node *phi = to ? to->first : NULL; phi && phi->kind == PHI; phi = phi->next) {
        if (!is_constant(phi))
            inputs[phi->number] = as_form_of(emitter, emitter->block->exit[phi->number], phi);
    }
    return inputs;
}

static void send(struct emitter *emitter, const struct block *to, LLVMValueRef lanes,
                 struct parts *inputs)
{
    if (!to)
        return;

    bool merges = set_has(&emitter->block->waiting, to);
    for (struct node *phi = to->first; phi && phi->kind == PHI; phi = phi->next) {
        struct parts *input = &inputs[phi->number];

        if (is_constant(phi))
            continue;
        if (merges)
            input->of[0] =
                BUILD(Select, from_mask(lanes), input->of[0], read_variable(emitter, phi).of[0]);
        write_variable(emitter, phi, *input);
    }
    put(to->lanes, merges ? BUILD(Or, get(to->lanes), lanes) : lanes);
}

/* The block that is next if lanes may be at these places. It may expect some at others too. */
static struct block *prepare_next(struct emitter *emitter, struct block_set places)
{
    struct block *next = set_take(emitter->graph, &places);
    struct block_set expected = next ? next->waiting : (struct block_set){0};

    for (struct block *block; (block = set_take(emitter->graph, &expected));) {
        if (!set_has(&places, block))
            put(block->lanes, number32(0));
    }
    return next;
}

static void hand_over(struct emitter *emitter, struct block_set places,
                      const struct block *occupied)
{
    const struct block *next = prepare_next(emitter, places);

    go_to(!next ? emitter->ended : next == occupied ? next->body : next->check);
}

static struct block_set jump_to(struct emitter *emitter, const struct block *to)
{
    struct block_set places = emitter->block->waiting;

    send(emitter, to, emitter->mask, read_inputs(emitter, to));
    set_add(&places, to);
    return places;
}

static void branch_together(struct emitter *emitter)
{
    const struct block *block = emitter->block;
    LLVMBasicBlockRef edges[] = {new_block(), new_block()};

    branch(is_nonzero(as_scalar(emitter, block->condition, 0)), edges[0], edges[1]);
    for (unsigned i = 0; i < 2; i++) {
        begin(edges[i]);
        hand_over(emitter, jump_to(emitter, block->next[i]), block->next[i]);
    }
}

static void branch_apart(struct emitter *emitter)
{
    const struct block *block = emitter->block;
    struct block_set places = block->waiting;
    LLVMValueRef taken = lanes_where(emitter, block->condition);
    LLVMValueRef lanes[] = {taken, BUILD(Xor, taken, emitter->mask)};
    struct parts *inputs[] = {read_inputs(emitter, block->next[0]),
                              read_inputs(emitter, block->next[1])};

    for (unsigned i = 0; i < 2; i++) {
        const struct block *to = block->next[i];
        bool leaves_loop = to && block->loop && !loop_contains(block->loop, to);
        LLVMBasicBlockRef after = NULL;

        /* Without masks a blend is dear, and in most turns no lane leaves. */
        if (leaves_loop && !emitter->has_masks && set_has(&block->waiting, to)) {
            LLVMBasicBlockRef some = new_block();

            branch(is_nonzero(lanes[i]), some, after = new_block());
            begin(some);
        }
        send(emitter, to, lanes[i], inputs[i]);
        if (after)
            rejoin(after);
        set_add(&places, to);
    }
    hand_over(emitter, places, NULL);
}

/* Unlike the latch's own cost, this has the functions that the loop calls. */
static int64_t fuel_for_turn(const struct graph *graph, const struct block *latch)
{
    int64_t length = 0;

    for (uint32_t i = latch->next[0]->index; i <= latch->index; i++)
        length += graph->blocks[i]->loop == latch ? graph->blocks[i]->length : 0;
    return greater(lesser(length, MAX_TURN_FUEL), latch_op(graph, latch)->imm);
}

static void turn_loop(struct emitter *emitter)
{
    const struct simt_op *latch = latch_op(emitter->graph, emitter->block);
    struct block *header = emitter->block->next[0];

    prepare_next(emitter, jump_to(emitter, header));
    put(emitter->fuel,
        BUILD(Sub, get(emitter->fuel), number32(fuel_for_turn(emitter->graph, emitter->block))));

    LLVMValueRef pauses = BUILD(ICmp, LLVMIntSLT, get(emitter->fuel), number32(0));
    if (emitter->quantum_left && latch->loop != SIMT_LOOP_FREE) {
        LLVMValueRef left = BUILD(Sub, get(emitter->quantum_left), number64(latch->imm));

        put(emitter->quantum_left, left);
        put(emitter->quantum_ran, BUILD(Or, get(emitter->quantum_ran), emitter->mask));
        if (latch->loop == SIMT_LOOP_PREEMPTIBLE)
            pauses = BUILD(Or, pauses, BUILD(ICmp, LLVMIntSLT, left, number64(0)));
    }

    LLVMBasicBlockRef usual = rarely_if(pauses);
    leave_at_loop(emitter, header);
    begin(usual);
    go_to(header->body);
}

static void meet(struct emitter *emitter)
{
    const struct block *block = emitter->block;
    struct block_set places = block->waiting;
    LLVMValueRef absent = NULL;

    for (const struct block *other; (other = set_take(emitter->graph, &places));)
        absent = absent ? BUILD(Or, absent, get(other->lanes)) : get(other->lanes);
    if (absent)
        guard(emitter, is_nonzero(absent), block->position + block->length - 1, JIT_AT_SIDE_EXIT);
    put(block->next[0]->lanes, emitter->mask);
    if (block->ending == BARRIER)
        leave_at_barrier(emitter);
    else
        go_to(block->next[0]->body);
}

static void end_block(struct emitter *emitter)
{
    const struct block *block = emitter->block;

    switch (block->ending) {
    case JUMP:
        hand_over(emitter, jump_to(emitter, block->next[0]), block->next[0]);
        break;
    case BRANCH:
        if (block->condition->divergence == UNIFORM)
            branch_together(emitter);
        else
            branch_apart(emitter);
        break;
    case LATCH:
        turn_loop(emitter);
        break;
    case BARRIER:
    case WARP_BARRIER:
        meet(emitter);
        break;
    case SIDE_EXIT:
        leave_for_interpreter(emitter, block->position + block->length - 1, JIT_AT_SIDE_EXIT);
    }
}

static void emit_block(struct emitter *emitter, struct block *block)
{
    emitter->block = block;
    emitter->whole = runs_whole_warp(emitter->graph, block);
    begin(block->check);
    if (block->may_be_empty && !emitter->whole) {
        LLVMBasicBlockRef empty = new_block();

        branch(is_nonzero(get(block->lanes)), block->body, empty);
        begin(empty);
        hand_over(emitter, block->waiting, NULL);
    } else {
        go_to(block->body);
    }

    begin(block->body);
    emitter->mask = emitter->whole ? number32(-1) : get(block->lanes);
    FOR_EACH_NODE (node, block)
        emit_node(emitter, node);
    end_block(emitter);
}

void emit_blocks(struct emitter *emitter)
{
    FOR_EACH_BLOCK (block, emitter->graph)
        emit_block(emitter, block);
}
