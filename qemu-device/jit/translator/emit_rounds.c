// SPDX-License-Identifier: MIT
/*
 * The loop around the kernel. A round runs each ready warp until it ends or reaches a barrier. When
 * a round leaves none at a barrier, the next batch starts.
 *
 * That loop and the first region are one function. It calls those of the other regions, which
 * resume a warp at a point and say how it left them.
 */
#include "qemu-device/jit/translator/emit.h"
#include "qemu-device/jit/translator/task.h"

#include <stdio.h>
#include <string.h>

#define MAX_WARP_COST 256

/* A compute unit holds a state for each warp, and the scratch memory. */
#define MAX_STATE_SIZE   (1U << 20)
#define MAX_SCRATCH_SIZE (4U << 20)

enum way_out {
    ENDED,
    ARRIVED,
    TRANSFERRED,
    STOPPED,
    WAYS_OUT,
};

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

void call_helper_rarely(struct emitter *emitter, enum jit_helper_name name, LLVMValueRef what)
{
    static const char registers[] = "{di},{si},{dx},{cx},{ax},~{memory},~{flags}";
    LLVMTypeRef parameters[] = {pointer_type(), integer_type(32), pointer_type(), integer_type(32),
                                pointer_type()};
    LLVMValueRef arguments[] = {
        emitter->frame, emitter->warp, what, emitter->mask,
        frame_pointer(emitter, FRAME(helpers) + name * (int64_t)sizeof(jit_helper))};
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(ir.context), parameters, 5, false);
    char text[32];

    snprintf(text, sizeof(text), "call *%d(%%rdi)", (int)FRAME(trampoline));
    BUILD(Call2, type,
          LLVMGetInlineAsm(type, text, strlen(text), registers, strlen(registers), true, false,
                           LLVMInlineAsmDialectATT, false),
          arguments, 5);
    put(emitter->fuel, BUILD(And, get(emitter->fuel), frame_word(emitter, FRAME(fuel_mask))));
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
        if (is_preemptible(graph, block) && block->waiting)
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
    LLVMValueRef is_last = BUILD(ICmp, LLVMIntEQ, number32(1),
                                 BUILD(LShr, frame_word(emitter, FRAME(all_warps)), emitter->warp));

    put(lanes_of(emitter->graph->blocks[0]),
        BUILD(Select, is_last, frame_word(emitter, FRAME(last_lanes)), number32(-1)));
    /* Code that was not translated may have either. */
    if (emitter->graph->is_partial || has_atomics(emitter->graph))
        store_at(number32(0), warp_pointer(emitter, FRAME(warps)), WARP(reserved));
    if (emitter->graph->is_partial || has_preemptible_loops(emitter->graph)) {
        LLVMValueRef quantum = constant_data(&SIMT_FIRST_QUANTUM, sizeof(struct simt_quantum));

        store_at(load_at(vector_type(8, sizeof(struct simt_quantum)), quantum, 0),
                 warp_pointer(emitter, FRAME(warps)), WARP(quantum));
    }
    load_quantum(emitter);
}

static void start_next_batch(struct emitter *emitter, LLVMBasicBlockRef go_on,
                             LLVMBasicBlockRef leave)
{
    const struct graph *graph = emitter->graph;
    LLVMValueRef batch = frame_pointer(emitter, FRAME(batch));
    LLVMValueRef left = load_at(integer_type(64), emitter->frame, FRAME(batches));
    LLVMValueRef all = frame_word(emitter, FRAME(all_warps));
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

/* Every function takes the frame and the fuel. Those of later regions also take the warp. */
static void declare_function(struct region *region, bool is_first)
{
    LLVMTypeRef parameters[] = {pointer_type(), integer_type(32), integer_type(32)};

    region->function = LLVMAddFunction(
        ir.module, "run", LLVMFunctionType(integer_type(32), parameters, is_first ? 2 : 3, false));
    if (!is_first)
        LLVMSetLinkage(region->function, LLVMInternalLinkage);

    /* Earlier regions add cases to its switch, so that is made now and reached later. */
    ir.function = region->function;
    new_block();

    LLVMBasicBlockRef choice = new_block(), nowhere = new_block();
    begin(nowhere);
    LLVMBuildUnreachable(ir.builder);
    begin(choice);
    region->resume = LLVMBuildSwitch(ir.builder, LLVMGetPoison(integer_type(32)), nowhere, 0);
}

static void open_function(struct emitter *emitter, uint32_t region, bool counts_quantum)
{
    ir.function = emitter->regions[region].function;

    LLVMBasicBlockRef start = new_block();
    begin(LLVMGetEntryBasicBlock(ir.function));
    LLVMPositionBuilderBefore(ir.prologue, LLVMBuildBr(ir.builder, start));

    begin(start);
    emitter->region = region;
    emitter->frame = LLVMGetParam(ir.function, 0);
    emitter->fuel = new_variable(integer_type(32));
    put(emitter->fuel, LLVMGetParam(ir.function, 1));
    if (counts_quantum) {
        emitter->quantum_left = new_variable(integer_type(64));
        emitter->quantum_ran = new_variable(integer_type(32));
    }
    emitter->ended = new_block();
    emitter->arrived = new_block();
    emitter->transferred = new_block();
    emitter->stopped = new_block();
}

static void begin_turn(struct emitter *emitter, LLVMValueRef warp)
{
    emitter->warp =
        BUILD(And, warp, number32((1 << bit_length(warp_count(emitter->graph) - 1)) - 1));
    emitter->state = warp_pointer(emitter, FRAME(states));
    LLVMPositionBuilderBefore(ir.turn_start, emitter->state);
}

static void resume(struct emitter *emitter)
{
    LLVMValueRef choice = emitter->regions[emitter->region].resume;

    load_quantum(emitter);
    LLVMSetOperand(choice, 0, load_at(integer_type(32), emitter->state, 0));
    go_to(LLVMGetInstructionParent(choice));
}

static LLVMBasicBlockRef block_for(const struct emitter *emitter, enum way_out way)
{
    return (LLVMBasicBlockRef[]){emitter->ended, emitter->arrived, emitter->transferred,
                                 emitter->stopped}[way];
}

static void call_region(struct emitter *emitter, struct region *region)
{
    LLVMValueRef arguments[] = {emitter->frame, NULL, emitter->warp};

    begin(region->call = new_block());
    arguments[1] = get(emitter->fuel);

    LLVMValueRef way =
        BUILD(Call2, LLVMGlobalGetValueType(region->function), region->function, arguments, 3);
    put(emitter->fuel, frame_word(emitter, FRAME(fuel)));

    LLVMValueRef choice = LLVMBuildSwitch(ir.builder, way, emitter->ended, WAYS_OUT);
    for (enum way_out out = ARRIVED; out < WAYS_OUT; out++)
        LLVMAddCase(choice, number32(out), block_for(emitter, out));
}

static void emit_rounds(struct emitter *emitter)
{
    LLVMBasicBlockRef fresh = new_block(), paused = new_block(), over = new_block();

    rejoin(emitter->transferred);
    begin_turn(emitter, INTRINSIC("cttz", (integer_type(32)), frame_word(emitter, FRAME(ready)),
                                  LLVMConstAllOnes(integer_type(1))));

    LLVMValueRef bit = BUILD(Shl, number32(1), emitter->warp);
    LLVMValueRef unstarted = frame_word(emitter, FRAME(fresh));
    branch(is_nonzero(BUILD(And, unstarted, bit)), fresh, paused);

    begin(paused);
    resume(emitter);
    for (uint32_t i = 1; i < emitter->graph->region_count; i++)
        call_region(emitter, &emitter->regions[i]);

    begin(fresh);
    store_at(BUILD(Xor, unstarted, bit), emitter->frame, FRAME(fresh));
    start_warp(emitter);
    emit_blocks(emitter);

    begin(emitter->stopped);
    LLVMBuildRet(ir.builder, number32(true));

    begin(emitter->arrived);
    store_at(BUILD(Or, frame_word(emitter, FRAME(arrived)), bit), emitter->frame, FRAME(arrived));
    rejoin(emitter->ended);

    LLVMValueRef ready = frame_word(emitter, FRAME(ready));
    ready = BUILD(And, ready, BUILD(Sub, ready, number32(1)));
    store_at(ready, emitter->frame, FRAME(ready));
    branch(is_nonzero(ready), emitter->transferred, over);
    begin(over);
    end_round(emitter, emitter->transferred);
}

static void emit_later_region(struct emitter *emitter)
{
    begin_turn(emitter, LLVMGetParam(ir.function, 2));
    resume(emitter);
    emit_blocks(emitter);
    for (enum way_out way = ENDED; way < WAYS_OUT; way++) {
        begin(block_for(emitter, way));
        store_at(get(emitter->fuel), emitter->frame, FRAME(fuel));
        LLVMBuildRet(ir.builder, number32(way));
    }
}

/* The state starts with the point's index, and then has the values that are spilled. */
static void place_spills(struct emitter *emitter)
{
    new_slot(emitter, sizeof(uint32_t));
    FOR_EACH_BLOCK (block, emitter->graph) {
        FOR_EACH_NODE (node, block) {
            if (node->is_spilled && !is_constant(node))
                slot_of(emitter, node);
        }
    }
    emitter->layout.spilled_size = emitter->layout.size;
}

void emit_functions(struct emitter *emitter)
{
    const struct graph *graph = emitter->graph;
    bool counts_quantum = may_starve_lanes(graph);

    place_spills(emitter);
    emitter->regions = task_allocate(graph->region_count, sizeof(*emitter->regions));
    FOR_EACH_BLOCK (block, graph) {
        struct region *region = &emitter->regions[block->region];

        if (!region->function) {
            region->first_block = block->index;
            declare_function(region, !block->region);
        }
    }
    for (uint32_t region = 0; region < graph->region_count; region++) {
        open_function(emitter, region, counts_quantum);
        if (region)
            emit_later_region(emitter);
        else
            emit_rounds(emitter);
    }
    if (emitter->tables.reply.state_size > MAX_STATE_SIZE || graph->scratch_size > MAX_SCRATCH_SIZE)
        task_refuse(HEDDLE_REASON_SIZE, "it keeps too many values");
}
