// SPDX-License-Identifier: MIT
/*
 * The floating-point instructions that kernels spend their time in. Arithmetic on halves and in
 * directed rounding modes is left to the interpreter.
 */
#include "qemu-device/jit/translator/lower.h"

#include <float.h>
#include <string.h>

enum method {
    NOT_LOWERED,
    COMPUTE,
    COPY_SIGN,
    COPY_OPPOSITE_SIGN,
    MULTIPLY_SIGN,
    CLASSIFY,
    LOAD_CONSTANT,
    MOVE_TO_INTEGER,
    MOVE_FROM_INTEGER,
};

/* clang-format off */
#define BIT_WORK(F, bits)                                                                          \
    [ISA_FSGNJ_##F] = {COPY_SIGN, 0, bits, bits},                                                  \
    [ISA_FSGNJN_##F] = {COPY_OPPOSITE_SIGN, 0, bits, bits},                                        \
    [ISA_FSGNJX_##F] = {MULTIPLY_SIGN, 0, bits, bits},                                             \
    [ISA_FCLASS_##F] = {CLASSIFY, 0, bits, 64},

#define ARITHMETIC(F, bits)                                                                        \
    [ISA_FADD_##F] = {COMPUTE, FLOAT_ADD, bits, bits},                                             \
    [ISA_FSUB_##F] = {COMPUTE, FLOAT_SUBTRACT, bits, bits},                                        \
    [ISA_FMUL_##F] = {COMPUTE, FLOAT_MULTIPLY, bits, bits},                                        \
    [ISA_FDIV_##F] = {COMPUTE, FLOAT_DIVIDE, bits, bits},                                          \
    [ISA_FSQRT_##F] = {COMPUTE, FLOAT_ROOT, bits, bits},                                           \
    [ISA_FMADD_##F] = {COMPUTE, FLOAT_MADD, bits, bits},                                           \
    [ISA_FMSUB_##F] = {COMPUTE, FLOAT_MSUB, bits, bits},                                           \
    [ISA_FNMSUB_##F] = {COMPUTE, FLOAT_NMSUB, bits, bits},                                         \
    [ISA_FNMADD_##F] = {COMPUTE, FLOAT_NMADD, bits, bits},                                         \
    [ISA_FMIN_##F] = {COMPUTE, FLOAT_MIN, bits, bits},                                             \
    [ISA_FMAX_##F] = {COMPUTE, FLOAT_MAX, bits, bits},                                             \
    [ISA_FMINM_##F] = {COMPUTE, FLOAT_MINIMUM, bits, bits},                                        \
    [ISA_FMAXM_##F] = {COMPUTE, FLOAT_MAXIMUM, bits, bits},                                        \
    [ISA_FEQ_##F] = {COMPUTE, FLOAT_EQUAL, bits, 1},                                               \
    [ISA_FLT_##F] = {COMPUTE, FLOAT_LESS, bits, 1},                                                \
    [ISA_FLTQ_##F] = {COMPUTE, FLOAT_LESS, bits, 1},                                               \
    [ISA_FLE_##F] = {COMPUTE, FLOAT_AT_MOST, bits, 1},                                             \
    [ISA_FLEQ_##F] = {COMPUTE, FLOAT_AT_MOST, bits, 1},                                            \
    [ISA_FROUND_##F] = {COMPUTE, FLOAT_ROUND, bits, bits},                                         \
    [ISA_FROUNDNX_##F] = {COMPUTE, FLOAT_ROUND, bits, bits},                                       \
    [ISA_FCVT_W_##F] = {COMPUTE, FLOAT_TO_SIGNED, bits, 32},                                       \
    [ISA_FCVT_WU_##F] = {COMPUTE, FLOAT_TO_UNSIGNED, bits, 32},                                    \
    [ISA_FCVT_L_##F] = {COMPUTE, FLOAT_TO_SIGNED, bits, 64},                                       \
    [ISA_FCVT_LU_##F] = {COMPUTE, FLOAT_TO_UNSIGNED, bits, 64},                                    \
    [ISA_FCVT_##F##_W] = {COMPUTE, FLOAT_FROM_SIGNED, 32, bits},                                   \
    [ISA_FCVT_##F##_WU] = {COMPUTE, FLOAT_FROM_UNSIGNED, 32, bits},                                \
    [ISA_FCVT_##F##_L] = {COMPUTE, FLOAT_FROM_SIGNED, 64, bits},                                   \
    [ISA_FCVT_##F##_LU] = {COMPUTE, FLOAT_FROM_UNSIGNED, 64, bits},                                \
    [ISA_FLI_##F] = {LOAD_CONSTANT, 0, bits, bits},

static const struct recipe {
    enum method method;
    enum float_operation operation;
    unsigned bits;
    unsigned result_bits;
} recipes[ISA_OP_COUNT] = {
    BIT_WORK(H, 16) BIT_WORK(S, 32) BIT_WORK(D, 64)
    ARITHMETIC(S, 32) ARITHMETIC(D, 64)
    [ISA_FCVT_S_H] = {COMPUTE, FLOAT_RESIZE, 16, 32},
    [ISA_FCVT_H_S] = {COMPUTE, FLOAT_RESIZE, 32, 16},
    [ISA_FCVT_D_S] = {COMPUTE, FLOAT_RESIZE, 32, 64},
    [ISA_FCVT_S_D] = {COMPUTE, FLOAT_RESIZE, 64, 32},
    [ISA_FMV_X_H] = {MOVE_TO_INTEGER, 0, 16, 16},
    [ISA_FMV_X_W] = {MOVE_TO_INTEGER, 0, 32, 32},
    [ISA_FMV_X_D] = {MOVE_TO_INTEGER, 0, 64, 64},
    [ISA_FMV_H_X] = {MOVE_FROM_INTEGER, 0, 16, 16},
    [ISA_FMV_W_X] = {MOVE_FROM_INTEGER, 0, 32, 32},
    [ISA_FMV_D_X] = {MOVE_FROM_INTEGER, 0, 64, 64},
};
/* clang-format on */

struct node *box(struct cursor *at, struct node *value, unsigned bits)
{
    return bits == 64 ? value : make_with(at, OR, value, UINT64_MAX << bits);
}

static struct node *compute(struct cursor *at, const struct recipe *recipe)
{
    const struct simt_op *op = at->op;
    const char *operands = isa_info(op->code)->operands;
    bool takes_any_mode = recipe->operation == FLOAT_ROUND ||
                          recipe->operation == FLOAT_TO_SIGNED ||
                          recipe->operation == FLOAT_TO_UNSIGNED;

    if (op->rounding != ISA_ROUND_NEAREST_EVEN && !takes_any_mode)
        return NULL;

    struct node *result =
        make(at, (struct node){
                     .kind = FLOAT,
                     .in = {strchr(operands, 'S') ? read_f(at, op->rs1) : read_x(at, op->rs1),
                            strchr(operands, 'T') ? read_f(at, op->rs2) : NULL,
                            strchr(operands, 'R') ? read_f(at, op->rs3) : NULL},
                     .number = recipe->operation,
                     .bits = recipe->bits,
                     .result_bits = recipe->result_bits,
                     .op = *op,
                 });
    if (operands[0] == 'D')
        return box(at, result, recipe->result_bits);
    return recipe->result_bits == 32 ? make_sized(at, SEXT, result, 32) : result;
}

static struct node *give_sign(struct cursor *at, const struct recipe *recipe)
{
    struct node *a = read_f(at, at->op->rs1), *b = read_f(at, at->op->rs2);
    uint64_t sign = UINT64_C(1) << (recipe->bits - 1);

    if (a == b && recipe->method == COPY_SIGN)
        return a;
    if (a == b)
        return recipe->method == MULTIPLY_SIGN ? make_with(at, AND, a, ~sign)
                                               : make_with(at, XOR, a, sign);
    if (recipe->method == COPY_OPPOSITE_SIGN)
        b = make_with(at, XOR, b, sign);
    if (recipe->method != MULTIPLY_SIGN)
        a = make_with(at, AND, a, ~sign);
    return make_pair(at, XOR, a, make_with(at, AND, b, sign));
}

static struct node *classify(struct cursor *at, unsigned bits)
{
    uint64_t sign = UINT64_C(1) << (bits - 1);
    uint64_t least_normal = UINT64_C(1) << (bits == 16 ? 10 : bits == 32 ? 23 : 52);
    uint64_t infinity = sign - least_normal;
    struct node *value = read_f(at, at->op->rs1);
    struct node *negative = make_with(at, AND, value, sign);
    struct node *magnitude = make_with(at, AND, value, sign - 1);
    const uint64_t limits[] = {1, least_normal, infinity, infinity + 1};

    struct node *class =
        make_select(at, make_with(at, LESS, magnitude, infinity + least_normal / 2),
                    make_constant(at, 0x100), make_constant(at, 0x200));
    for (unsigned size = 4; size--;) {
        struct node *own = make_select(at, negative, make_constant(at, 0x8U >> size),
                                       make_constant(at, 0x10U << size));

        class = make_select(at, make_with(at, LESS, magnitude, limits[size]), own, class);
    }
    return class;
}

static uint64_t constant_bits(unsigned index, unsigned bits)
{
    if (bits == 32)
        return __builtin_bit_cast(uint32_t, (float)isa_float_constant(index, FLT_MIN));
    return __builtin_bit_cast(uint64_t, isa_float_constant(index, DBL_MIN));
}

static struct node *reciprocal_root(struct cursor *at)
{
    struct node node = {.kind = FLOAT, .number = FLOAT_ROOT, .bits = 32, .result_bits = 32};

    node.in[0] = read_f(at, at->op->rs1);
    node.in[1] = make(at, node);
    node.in[0] = make_constant(at, __builtin_bit_cast(uint32_t, 1.0F));
    node.number = FLOAT_DIVIDE;
    return box(at, make(at, node), 32);
}

struct node *lower_float(struct cursor *at)
{
    const struct recipe *recipe = &recipes[at->op->code];

    switch (recipe->method) {
    case NOT_LOWERED:
        return at->op->code == ISA_HD_RSQRT ? reciprocal_root(at) : NULL;
    case COMPUTE:
        return compute(at, recipe);
    case CLASSIFY:
        return classify(at, recipe->bits);
    case LOAD_CONSTANT:
        return box(at, make_constant(at, constant_bits(at->op->imm, recipe->bits)), recipe->bits);
    case MOVE_TO_INTEGER:
        return make_sized(at, SEXT, read_f(at, at->op->rs1), recipe->bits);
    case MOVE_FROM_INTEGER:
        return box(at, read_x(at, at->op->rs1), recipe->bits);
    default:
        return box(at, give_sign(at, recipe), recipe->bits);
    }
}
