// SPDX-License-Identifier: MIT
/*
 * The loop around the kernel. A round runs each ready warp until it ends or reaches a barrier. When
 * a round leaves none at a barrier, the next batch starts.
 */
#include "qemu-device/jit/translator/emit.h"

#define MAX_WARP_COST 256

LLVMValueRef frame_pointer(const struct emitter *emitter, int64_t field)
{
    return load_at(pointer_type(), emitter->frame, field);
}

LLVMValueRef warp_pointer(const struct emitter *emitter, int64_t array)
{
    return load_at(pointer_type(), index_by(emitter->frame, emitter->warp, sizeof(void *)), array);
}

static LLVMValueRef frame_word(const struct emitter *emitter, int64_t field)
{
    return load_at(integer_type(32), emitter->frame, field);
}

LLVMValueRef call_helper(struct emitter *emitter, enum jit_helper_name name, LLVMValueRef what)
{
    LLVMTypeRef parameters[] = {pointer_type(), integer_type(32), pointer_type(), integer_type(32)};
    LLVMValueRef arguments[] = {emitter->frame, emitter->warp, what, emitter->mask};
    LLVMValueRef result = BUILD(
        Call2, LLVMFunctionType(integer_type(32), parameters, 4, false),
        frame_pointer(emitter, FRAME(helpers) + name * (int64_t)sizeof(jit_helper)), arguments, 4);

    put(emitter->fuel, BUILD(And, get(emitter->fuel), frame_word(emitter, FRAME(fuel_mask))));
    return result;
}

static unsigned warp_count(const struct graph *graph)
{
    const uint32_t *size = graph->request->shape.group_size;

    return (size[0] * size[1] * size[2] + LANES - 1) / LANES;
}

static bool has_atomics(const struct graph *graph)
{
    FOR_EACH_BLOCK (block, graph) {
        FOR_EACH_NODE (node, block) {
            if (node->kind == INTERPRET && simt_op_class(&node->op) == ISA_CLASS_ATOMIC)
                return true;
        }
    }
    return false;
}

static bool has_preemptible_loops(const struct graph *graph)
{
    FOR_EACH_BLOCK (block, graph) {
        if (is_preemptible(graph, block))
            return true;
    }
    return false;
}

/* If not, the quantum would never switch lanes, and need not be counted. */
static bool may_starve_lanes(const struct graph *graph)
{
    FOR_EACH_BLOCK (block, graph) {
        struct block_set waiting = block->waiting;

        if (is_preemptible(graph, block) && set_take(graph, &waiting))
            return true;
    }
    return false;
}

static void load_quantum(struct emitter *emitter)
{
    if (!emitter->quantum_left)
        return;

    LLVMValueRef warp = warp_pointer(emitter, FRAME(warps));
    put(emitter->quantum_left, load_at(integer_type(64), warp, WARP(quantum.left)));
    put(emitter->quantum_ran, load_at(integer_type(32), warp, WARP(quantum.ran)));
}

static void start_warp(struct emitter *emitter)
{
    const struct block *first = emitter->graph->blocks[0];
    LLVMValueRef is_last =
        BUILD(ICmp, LLVMIntEQ, emitter->warp, number32(warp_count(emitter->graph) - 1));

    put(first->lanes, BUILD(Select, is_last, frame_word(emitter, FRAME(last_lanes)), number32(-1)));
    if (has_atomics(emitter->graph))
        store_at(number32(0), warp_pointer(emitter, FRAME(warps)), WARP(reserved));
    if (has_preemptible_loops(emitter->graph)) {
        LLVMValueRef quantum = constant_data(&SIMT_FIRST_QUANTUM, sizeof(struct simt_quantum));

        store_at(load_at(vector_type(8, sizeof(struct simt_quantum)), quantum, 0),
                 warp_pointer(emitter, FRAME(warps)), WARP(quantum));
    }
    load_quantum(emitter);
    go_to(first->body);
}

static void run_first_ready(struct emitter *emitter, LLVMBasicBlockRef turn_over)
{
    LLVMBasicBlockRef fresh = new_block(), paused = new_block(), nowhere = new_block();
    LLVMValueRef number = INTRINSIC("cttz", (integer_type(32)), frame_word(emitter, FRAME(ready)),
                                    LLVMConstAllOnes(integer_type(1)));
    unsigned count = warp_count(emitter->graph);

    emitter->warp = BUILD(And, number, number32((1 << bit_length(count - 1)) - 1));
    emitter->state = warp_pointer(emitter, FRAME(states));

    LLVMValueRef bit = BUILD(Shl, number32(1), emitter->warp);
    LLVMValueRef unstarted = frame_word(emitter, FRAME(fresh));
    branch(is_nonzero(BUILD(And, unstarted, bit)), fresh, paused);

    begin(fresh);
    store_at(BUILD(Xor, unstarted, bit), emitter->frame, FRAME(fresh));
    start_warp(emitter);

    begin(paused);
    load_quantum(emitter);
    emitter->resume =
        LLVMBuildSwitch(ir.builder, load_at(integer_type(32), emitter->state, 0), nowhere, 0);
    begin(nowhere);
    LLVMBuildUnreachable(ir.builder);

    begin(emitter->arrived);
    store_at(BUILD(Or, frame_word(emitter, FRAME(arrived)), bit), emitter->frame, FRAME(arrived));
    go_to(turn_over);
}

static void start_next_batch(struct emitter *emitter, LLVMBasicBlockRef go_on,
                             LLVMBasicBlockRef leave)
{
    const struct graph *graph = emitter->graph;
    LLVMValueRef batch = frame_pointer(emitter, FRAME(batch));
    LLVMValueRef left = load_at(integer_type(64), emitter->frame, FRAME(batches));
    LLVMValueRef all = number32(UINT32_MAX >> (SIMT_MAX_WARPS - warp_count(graph)));
    LLVMBasicBlockRef more = new_block();
    int64_t group = offsetof(struct simt_batch, group);

    left = BUILD(Sub, left, number64(1));
    store_at(left, emitter->frame, FRAME(batches));
    branch(is_zero(left), leave, more);

    begin(more);
    store_at(BUILD(Add, load_at(integer_type(64), batch, group),
                   number64(graph->request->shape.packing)),
             batch, group);
    store_at(all, emitter->frame, FRAME(ready));
    store_at(all, emitter->frame, FRAME(fresh));
    go_to(go_on);
}

static void end_round(struct emitter *emitter, LLVMBasicBlockRef turn)
{
    const struct graph *graph = emitter->graph;
    LLVMBasicBlockRef release = new_block(), finished = new_block(), go_on = new_block();
    LLVMBasicBlockRef leave = new_block();
    int64_t cost = warp_count(graph) * lesser(graph->op_count + 1, MAX_WARP_COST);

    LLVMBasicBlockRef usual = rarely_if(is_nonzero(frame_word(emitter, FRAME(deferred))));
    rejoin(leave);
    LLVMBuildRet(ir.builder, number32(false));

    begin(usual);
    LLVMValueRef arrived = frame_word(emitter, FRAME(arrived));
    branch(is_nonzero(arrived), release, finished);

    begin(release);
    store_at(arrived, emitter->frame, FRAME(ready));
    store_at(number32(0), emitter->frame, FRAME(arrived));
    go_to(go_on);

    begin(finished);
    start_next_batch(emitter, go_on, leave);

    begin(go_on);
    put(emitter->fuel, BUILD(Sub, get(emitter->fuel), number32(cost)));
    branch(BUILD(ICmp, LLVMIntSLT, get(emitter->fuel), number32(0)), leave, turn);
}

static void open_function(struct emitter *emitter, LLVMBasicBlockRef *turn)
{
    LLVMTypeRef parameters[] = {pointer_type(), integer_type(32)};

    ir.function =
        LLVMAddFunction(ir.module, "run", LLVMFunctionType(integer_type(32), parameters, 2, false));
    LLVMBasicBlockRef variables = new_block(), start = new_block();
    begin(variables);
    LLVMPositionBuilderBefore(ir.prologue, LLVMBuildBr(ir.builder, start));

    begin(start);
    emitter->frame = LLVMGetParam(ir.function, 0);
    emitter->fuel = new_variable(integer_type(32));
    put(emitter->fuel, LLVMGetParam(ir.function, 1));
    if (may_starve_lanes(emitter->graph)) {
        emitter->quantum_left = new_variable(integer_type(64));
        emitter->quantum_ran = new_variable(integer_type(32));
    }
    rejoin(*turn = new_block());

    FOR_EACH_BLOCK (block, emitter->graph) {
        block->check = new_block();
        block->body = new_block();
        block->lanes = new_variable(integer_type(32));
    }
    emitter->arrived = new_block();
    emitter->ended = new_block();
    emitter->stopped = new_block();
}

void emit_function(struct emitter *emitter)
{
    LLVMBasicBlockRef turn;

    /* The state starts with the point's index. */
    new_slot(emitter, sizeof(uint32_t));
    open_function(emitter, &turn);
    run_first_ready(emitter, emitter->ended);
    emit_blocks(emitter);

    begin(emitter->stopped);
    LLVMBuildRet(ir.builder, number32(true));

    begin(emitter->ended);
    LLVMBasicBlockRef over = new_block();
    LLVMValueRef ready = frame_word(emitter, FRAME(ready));
    ready = BUILD(And, ready, BUILD(Sub, ready, number32(1)));
    store_at(ready, emitter->frame, FRAME(ready));
    branch(is_nonzero(ready), turn, over);
    begin(over);
    end_round(emitter, turn);
}
