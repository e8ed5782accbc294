// SPDX-License-Identifier: MIT
/* Atomics on words of local memory. No other thread can reach that, so they are plain updates. */
#include "qemu-device/jit/translator/emit.h"
#include "uapi/heddle_mmu.h"

bool is_local_atomic(const struct node *node)
{
    return node->op.code > ISA_SC_W && node->op.code < ISA_LR_D &&
           (node->in[0]->hints & (FROM_LOCAL | FROM_STACK)) == FROM_LOCAL;
}

static LLVMValueRef combine(enum isa_op code, LLVMValueRef old, LLVMValueRef operand)
{
    LLVMTypeRef type = integer_type(32);

    switch (code) {
    case ISA_AMOADD_W:
        return BUILD(Add, old, operand);
    case ISA_AMOXOR_W:
        return BUILD(Xor, old, operand);
    case ISA_AMOAND_W:
        return BUILD(And, old, operand);
    case ISA_AMOOR_W:
        return BUILD(Or, old, operand);
    case ISA_AMOMIN_W:
        return INTRINSIC("smin", (type), old, operand);
    case ISA_AMOMAX_W:
        return INTRINSIC("smax", (type), old, operand);
    case ISA_AMOMINU_W:
        return INTRINSIC("umin", (type), old, operand);
    case ISA_AMOMAXU_W:
        return INTRINSIC("umax", (type), old, operand);
    default:
        return operand;
    }
}

static LLVMValueRef update_lanes(struct emitter *emitter, struct node *node, LLVMValueRef offsets)
{
    LLVMValueRef places = offset_by(emitter->frame, FRAME(indexes));
    LLVMValueRef words = offset_by(emitter->frame, FRAME(data));
    LLVMValueRef local = frame_pointer(emitter, FRAME(local));
    bool is_uniform = node->in[1]->divergence == UNIFORM;
    struct lane_loop loop;

    store_at(resize(offsets, 32, false), places, 0);
    if (!is_uniform)
        store_at(as_vector(emitter, node->in[1], 32), words, 0);
    for (LLVMValueRef lane = first_lane(emitter, &loop); lane; lane = next_lane(&loop)) {
        LLVMValueRef cell = index_by(local, spilled(places, integer_type(32), lane, 4), 1);
        LLVMValueRef old = load_at(integer_type(32), cell, 0);
        LLVMValueRef operand = is_uniform ? resize(as_scalar(emitter, node->in[1], 0), 32, false)
                                          : spilled(words, integer_type(32), lane, 4);

        store_at(combine(node->op.code, old, operand), cell, 0);
        if (node->demand)
            store_at(old, index_by(words, lane, 4), 0);
    }
    return load_at(vector_type(32, LANES), words, 0);
}

struct parts emit_local_atomic(struct emitter *emitter, struct node *node)
{
    LLVMValueRef offsets = as_vector(emitter, node->in[0], fits_signed(node->in[0], 32) ? 32 : 64);
    LLVMValueRef result = new_variable(vector_type(32, LANES));
    LLVMBasicBlockRef done = new_block();

    offsets = BUILD(Freeze, BUILD(Sub, offsets, number_like(offsets, (int64_t)HEDDLE_VA_LOCAL)));

    /* A misaligned offset becomes a huge index. */
    LLVMValueRef indexes =
        INTRINSIC("fshr", (LLVMTypeOf(offsets)), offsets, offsets, number_like(offsets, 2));
    LLVMValueRef outside =
        BUILD(ICmp, LLVMIntUGE, indexes,
              number_like(indexes, emitter->graph->request->shape.local_size / 4));
    LLVMBasicBlockRef usual = rarely_if(is_nonzero(BUILD(And, to_mask(outside), emitter->mask)));
    LLVMValueRef inputs[] = {as_vector(emitter, node->in[0], 64),
                             as_vector(emitter, node->in[1], 64), NULL};
    put(result, resize(interpret(emitter, node->op, inputs), 32, false));
    go_to(done);

    begin(usual);
    put(result, update_lanes(emitter, node, offsets));
    rejoin(done);
    return (struct parts){{get(result)}};
}
