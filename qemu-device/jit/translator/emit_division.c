// SPDX-License-Identifier: MIT
/* Division, which never traps. The host cannot divide vectors of integers, but doubles will do. */
#include "qemu-device/jit/translator/emit.h"

/* Added to a number of up to 51 bits, this leaves it in the low bits of a double. */
#define ROUNDER        0x1.8p52
#define MAX_EXACT_BITS 50

static bool is_signed(const struct node *node)
{
    return node->kind == DIV || node->kind == REM;
}

static LLVMValueRef finish(const struct node *node, LLVMValueRef a, LLVMValueRef b,
                           LLVMValueRef quotient)
{
    if (node->kind == REM || node->kind == REMU)
        return BUILD(Sub, a, BUILD(Mul, quotient, b));
    return BUILD(Select, is_zero(b), number_like(b, -1), quotient);
}

static LLVMValueRef divide_scalars(const struct node *node, LLVMValueRef a, LLVMValueRef b)
{
    b = BUILD(Freeze, b);

    LLVMValueRef negates =
        is_signed(node) ? BUILD(ICmp, LLVMIntEQ, b, number64(-1)) : LLVMConstNull(integer_type(1));
    LLVMValueRef divisor = BUILD(Select, BUILD(Or, negates, is_zero(b)), number64(1), b);
    LLVMValueRef quotient = BUILD(BinOp, is_signed(node) ? LLVMSDiv : LLVMUDiv, a, divisor);
    return finish(node, a, b, BUILD(Select, negates, BUILD(Neg, quotient), quotient));
}

static LLVMValueRef divide_small(const struct node *node, LLVMValueRef a, LLVMValueRef b)
{
    LLVMTypeRef reals = LLVMVectorType(LLVMDoubleTypeInContext(ir.context), LANES);
    LLVMValueRef bits = number_like(a, __builtin_bit_cast(int64_t, ROUNDER));
    LLVMValueRef rounder = BUILD(BitCast, bits, reals);
    LLVMValueRef x = BUILD(FSub, BUILD(BitCast, BUILD(Add, a, bits), reals), rounder);
    LLVMValueRef y = BUILD(FSub, BUILD(BitCast, BUILD(Add, b, bits), reals), rounder);
    LLVMValueRef whole = BUILD(FAdd, INTRINSIC("trunc", (reals), BUILD(FDiv, x, y)), rounder);
    LLVMValueRef quotient = BUILD(Sub, BUILD(BitCast, whole, LLVMTypeOf(a)), bits);
    unsigned width = lane_bits(node);

    if (node->kind == REM || node->kind == REMU)
        return finish(node, resize(a, width, false), resize(b, width, false),
                      resize(quotient, width, false));
    return resize(finish(node, a, b, quotient), width, false);
}

static bool is_small(const struct node *node, const struct node *input)
{
    return is_signed(node) ? fits_signed(input, MAX_EXACT_BITS)
                           : fits_unsigned(input, MAX_EXACT_BITS);
}

static LLVMValueRef divide_vectors(struct emitter *emitter, struct node *node)
{
    static const uint16_t instructions[] = {
        [DIV] = ISA_DIV, [DIVU] = ISA_DIVU, [REM] = ISA_REM, [REMU] = ISA_REMU};
    LLVMValueRef a = as_vector(emitter, node->in[0], 64), b = as_vector(emitter, node->in[1], 64);

    if (is_small(node, node->in[0]) && is_small(node, node->in[1]))
        return divide_small(node, a, b);

    LLVMValueRef result = new_variable(part_type(node));
    LLVMValueRef large = is_nonzero(BUILD(LShr, BUILD(Or, a, b), number_like(a, MAX_EXACT_BITS)));
    put(result, divide_small(node, a, b));

    LLVMBasicBlockRef usual =
        rarely_if(is_nonzero(BUILD(And, BUILD(Freeze, to_mask(large)), emitter->mask)));
    struct simt_op op = {.code = instructions[node->kind], .rd = 1};
    put(result,
        resize(interpret(emitter, op, (LLVMValueRef[]){a, b, NULL}), lane_bits(node), false));
    rejoin(usual);
    return get(result);
}

struct parts emit_division(struct emitter *emitter, struct node *node)
{
    struct parts value = {0};

    if (node->divergence == VARYING)
        return (struct parts){{divide_vectors(emitter, node)}};
    for (unsigned row = 0; row < part_count(emitter, node); row++)
        value.of[row] = divide_scalars(node, as_scalar(emitter, node->in[0], row),
                                       as_scalar(emitter, node->in[1], row));
    return value;
}
