// SPDX-License-Identifier: MIT
/* Floating point. It has no fast-math flags: results are the interpreter's, but for NaNs' bits. */
#include "qemu-device/jit/translator/emit.h"

static LLVMTypeRef real_type(LLVMValueRef like, unsigned bits)
{
    return shaped_like(like, bits == 16   ? LLVMHalfTypeInContext(ir.context)
                             : bits == 32 ? LLVMFloatTypeInContext(ir.context)
                                          : LLVMDoubleTypeInContext(ir.context));
}

static LLVMValueRef to_real(LLVMValueRef value, unsigned bits)
{
    return BUILD(BitCast, resize(value, bits, false), real_type(value, bits));
}

static LLVMValueRef real_like(LLVMValueRef like, unsigned bits, double number)
{
    LLVMValueRef integers = LLVMConstNull(shaped_like(like, integer_type(bits)));

    return to_real(number_like(integers, bits == 32 ? __builtin_bit_cast(int32_t, (float)number)
                                                    : __builtin_bit_cast(int64_t, number)),
                   bits);
}

static LLVMValueRef round_to_whole(LLVMValueRef value, enum isa_rounding mode)
{
    static const char *const names[] = {"llvm.roundeven", "llvm.trunc", "llvm.floor", "llvm.ceil",
                                        "llvm.round"};

    return call_intrinsic(names[mode], (LLVMTypeRef[]){LLVMTypeOf(value), NULL},
                          (LLVMValueRef[]){value, NULL});
}

/* It saturates, and a NaN counts as too large. */
static LLVMValueRef to_integer(const struct node *node, LLVMValueRef value)
{
    bool is_signed = node->number == FLOAT_TO_SIGNED;
    unsigned magnitude_bits = node->result_bits - is_signed;
    double limit = 2.0 * (double)(UINT64_C(1) << (magnitude_bits - 1));
    LLVMValueRef least = real_like(value, node->bits, is_signed ? -limit : 0);

    if (node->op.rounding != ISA_ROUND_TO_ZERO)
        value = round_to_whole(value, node->op.rounding);

    LLVMValueRef fits = BUILD(FCmp, LLVMRealOLT, value, real_like(value, node->bits, limit));
    LLVMValueRef safe = BUILD(Select, BUILD(FCmp, LLVMRealOGT, value, least), value, least);
    LLVMValueRef whole = BUILD(Cast, is_signed ? LLVMFPToSI : LLVMFPToUI, safe,
                               shaped_like(value, integer_type(node->result_bits)));
    return BUILD(Select, fits, whole,
                 number_like(whole, (int64_t)(UINT64_MAX >> (64 - magnitude_bits))));
}

static LLVMValueRef from_integer(const struct node *node, LLVMValueRef value)
{
    const struct node *input = node->in[0];
    bool is_signed = node->number == FLOAT_FROM_SIGNED || fits_unsigned(input, 31);
    bool is_word = node->bits == 32 || (is_signed && fits_signed(input, 32));

    if (!is_word && fits_unsigned(input, 32)) {
        is_word = true;
        is_signed = false;
    }
    return BUILD(Cast, is_signed ? LLVMSIToFP : LLVMUIToFP, resize(value, is_word ? 32 : 64, false),
                 real_type(value, node->result_bits));
}

static LLVMValueRef multiply_add(enum float_operation operation, LLVMValueRef *in)
{
    bool negates_product = operation == FLOAT_NMSUB || operation == FLOAT_NMADD;
    bool negates_addend = operation == FLOAT_MSUB || operation == FLOAT_NMADD;

    return INTRINSIC("fma", (LLVMTypeOf(in[0])), negates_product ? BUILD(FNeg, in[0]) : in[0],
                     in[1], negates_addend ? BUILD(FNeg, in[2]) : in[2]);
}

static LLVMValueRef on_reals(const struct node *node, LLVMValueRef *in)
{
    static const LLVMOpcode opcodes[] = {LLVMFAdd, LLVMFSub, LLVMFMul, LLVMFDiv};
    static const LLVMRealPredicate predicates[] = {LLVMRealOEQ, LLVMRealOLT, LLVMRealOLE};
    LLVMTypeRef type = LLVMTypeOf(in[0]);

    switch (node->number) {
    case FLOAT_ADD ... FLOAT_DIVIDE:
        return BUILD(BinOp, opcodes[node->number], in[0], in[1]);
    case FLOAT_ROOT:
        return INTRINSIC("sqrt", (type), in[0]);
    case FLOAT_MADD ... FLOAT_NMADD:
        return multiply_add(node->number, in);
    case FLOAT_MIN:
        return INTRINSIC("minimumnum", (type), in[0], in[1]);
    case FLOAT_MAX:
        return INTRINSIC("maximumnum", (type), in[0], in[1]);
    case FLOAT_MINIMUM:
        return INTRINSIC("minimum", (type), in[0], in[1]);
    case FLOAT_MAXIMUM:
        return INTRINSIC("maximum", (type), in[0], in[1]);
    case FLOAT_EQUAL ... FLOAT_AT_MOST:
        return BUILD(FCmp, predicates[node->number - FLOAT_EQUAL], in[0], in[1]);
    case FLOAT_ROUND:
        return round_to_whole(in[0], node->op.rounding);
    case FLOAT_RESIZE:
        return BUILD(FPCast, in[0], real_type(in[0], node->result_bits));
    default:
        return to_integer(node, in[0]);
    }
}

static LLVMValueRef operate(const struct node *node, LLVMValueRef *in, unsigned bits)
{
    LLVMValueRef result;

    if (node->number >= FLOAT_FROM_SIGNED) {
        result = from_integer(node, in[0]);
    } else {
        for (unsigned i = 0; i < 3 && in[i]; i++)
            in[i] = to_real(in[i], node->bits);
        result = on_reals(node, in);
    }
    result = BUILD(BitCast, result, shaped_like(result, integer_type(node->result_bits)));
    return resize(result, bits, false);
}

struct parts emit_float(struct emitter *emitter, struct node *node)
{
    bool varying = node->divergence == VARYING;
    struct parts value = {0};

    for (unsigned row = 0; row < part_count(emitter, node); row++) {
        LLVMValueRef in[3] = {0};

        for (unsigned i = 0; i < 3 && node->in[i]; i++)
            in[i] = varying ? as_vector(emitter, node->in[i], greater(node->bits, 32))
                            : as_scalar(emitter, node->in[i], row);
        value.of[row] = operate(node, in, varying ? lane_bits(node) : 64);
    }
    return value;
}
