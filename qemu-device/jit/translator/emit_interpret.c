// SPDX-License-Identifier: MIT
/* Has the interpreter run an instruction or a leaf, on the registers of its idle warp. */
#include "qemu-device/jit/translator/emit.h"

#include <string.h>

static int64_t x_row(unsigned row)
{
    return (int64_t)(offsetof(struct simt_warp, x) + row * sizeof(uint64_t[LANES]));
}

static int64_t f_row(unsigned row, bool high)
{
    return (int64_t)(offsetof(struct simt_warp, f) + row * sizeof(struct simt_float_row) +
                     (high ? offsetof(struct simt_float_row, high) : 0));
}

static void pass(LLVMValueRef warp, unsigned row, bool is_float, LLVMValueRef value)
{
    if (!is_float) {
        store_at(value, warp, x_row(row));
        return;
    }
    store_at(resize(value, 32, false), warp, f_row(row, false));
    if (bits_of(value) == 64)
        store_at(resize(BUILD(LShr, value, number_like(value, 32)), 32, false), warp,
                 f_row(row, true));
}

static LLVMValueRef take(LLVMValueRef warp, unsigned row, bool is_float)
{
    if (!is_float)
        return load_at(vector_type(64, LANES), warp, x_row(row));

    return join_words(load_at(vector_type(32, LANES), warp, f_row(row, false)),
                      load_at(vector_type(32, LANES), warp, f_row(row, true)));
}

LLVMValueRef interpret(struct emitter *emitter, struct simt_op op, const LLVMValueRef inputs[3])
{
    const char *operands = isa_info(op.code)->operands;
    LLVMValueRef warp = warp_pointer(emitter, FRAME(warps));
    bool gives_float = operands[0] == 'D';

    op.rs1 = 1;
    op.rs2 = 2;
    op.rs3 = 3;
    op.rd = op.rd || gives_float ? JIT_LAST_SCRATCH_REGISTER : ISA_ZERO;
    for (unsigned i = 0; i < 3; i++) {
        if (inputs[i])
            pass(warp, 1 + i, strchr(operands, "STR"[i]), inputs[i]);
    }
    call_helper(emitter, JIT_INTERPRET, constant_data(&op, sizeof(op)));
    return take(warp, op.rd, gives_float);
}

struct parts emit_call(struct emitter *emitter, struct node *node)
{
    LLVMValueRef warp = warp_pointer(emitter, FRAME(warps));
    unsigned row = node->number % ISA_REGISTERS;
    bool is_float = node->number >= SIMT_FLOAT_BIT;

    if (node->kind == CALL_OUTPUT)
        return (struct parts){{resize(take(warp, row, is_float), lane_bits(node), false)}};
    if (node->kind == CALL_INPUT)
        pass(warp, row, is_float, as_vector(emitter, node->in[0], 64));
    else
        call_helper(emitter, JIT_CALL, constant_data(&node->block->leaf->entry, sizeof(uint32_t)));
    return (struct parts){0};
}
