// SPDX-License-Identifier: MIT
/* The integer instructions. One that works on a word is its 64-bit kin between extensions. */
#include "qemu-device/jit/translator/lower.h"

/* How to take the first operand; for a division, the second too. */
enum operand {
    WHOLE,
    SIGNED_WORD,
    UNSIGNED_WORD,
};

static const struct recipe {
    enum node_kind kind;
    enum operand operand;
    bool word_result;
    /* For the first operand. */
    uint8_t shift;
    bool invert_second;
} recipes[ISA_OP_COUNT] = {
    [ISA_ADD] = {.kind = ADD},
    [ISA_ADDI] = {.kind = ADD},
    [ISA_SUB] = {.kind = SUB},
    [ISA_MUL] = {.kind = MUL},
    [ISA_AND] = {.kind = AND},
    [ISA_ANDI] = {.kind = AND},
    [ISA_OR] = {.kind = OR},
    [ISA_ORI] = {.kind = OR},
    [ISA_XOR] = {.kind = XOR},
    [ISA_XORI] = {.kind = XOR},
    [ISA_ANDN] = {.kind = AND, .invert_second = true},
    [ISA_ORN] = {.kind = OR, .invert_second = true},
    [ISA_XNOR] = {.kind = XOR, .invert_second = true},
    [ISA_SLT] = {.kind = LESS},
    [ISA_SLTI] = {.kind = LESS},
    [ISA_SLTU] = {.kind = BELOW},
    [ISA_SLTIU] = {.kind = BELOW},
    [ISA_MIN] = {.kind = MIN},
    [ISA_MAX] = {.kind = MAX},
    [ISA_MINU] = {.kind = MINU},
    [ISA_MAXU] = {.kind = MAXU},
    [ISA_SLL] = {.kind = SHL},
    [ISA_SLLI] = {.kind = SHL},
    [ISA_SRL] = {.kind = LSHR},
    [ISA_SRLI] = {.kind = LSHR},
    [ISA_SRA] = {.kind = ASHR},
    [ISA_SRAI] = {.kind = ASHR},
    [ISA_DIV] = {.kind = DIV},
    [ISA_DIVU] = {.kind = DIVU},
    [ISA_REM] = {.kind = REM},
    [ISA_REMU] = {.kind = REMU},
    [ISA_ADDW] = {.kind = ADD, .word_result = true},
    [ISA_ADDIW] = {.kind = ADD, .word_result = true},
    [ISA_SUBW] = {.kind = SUB, .word_result = true},
    [ISA_MULW] = {.kind = MUL, .word_result = true},
    [ISA_SLLW] = {.kind = SHL, .word_result = true},
    [ISA_SLLIW] = {.kind = SHL, .word_result = true},
    [ISA_SRLW] = {.kind = LSHR, .operand = UNSIGNED_WORD, .word_result = true},
    [ISA_SRLIW] = {.kind = LSHR, .operand = UNSIGNED_WORD, .word_result = true},
    [ISA_SRAW] = {.kind = ASHR, .operand = SIGNED_WORD, .word_result = true},
    [ISA_SRAIW] = {.kind = ASHR, .operand = SIGNED_WORD, .word_result = true},
    [ISA_DIVW] = {.kind = DIV, .operand = SIGNED_WORD, .word_result = true},
    [ISA_DIVUW] = {.kind = DIVU, .operand = UNSIGNED_WORD, .word_result = true},
    [ISA_REMW] = {.kind = REM, .operand = SIGNED_WORD, .word_result = true},
    [ISA_REMUW] = {.kind = REMU, .operand = UNSIGNED_WORD, .word_result = true},
    [ISA_SH1ADD] = {.kind = ADD, .shift = 1},
    [ISA_SH2ADD] = {.kind = ADD, .shift = 2},
    [ISA_SH3ADD] = {.kind = ADD, .shift = 3},
    [ISA_ADD_UW] = {.kind = ADD, .operand = UNSIGNED_WORD},
    [ISA_SH1ADD_UW] = {.kind = ADD, .operand = UNSIGNED_WORD, .shift = 1},
    [ISA_SH2ADD_UW] = {.kind = ADD, .operand = UNSIGNED_WORD, .shift = 2},
    [ISA_SH3ADD_UW] = {.kind = ADD, .operand = UNSIGNED_WORD, .shift = 3},
    [ISA_SLLI_UW] = {.kind = SHL, .operand = UNSIGNED_WORD},
};

static struct node *take(struct cursor *at, struct node *value, enum operand operand)
{
    return operand == WHOLE ? value
                            : make_sized(at, operand == SIGNED_WORD ? SEXT : ZEXT, value, 32);
}

static struct node *second_operand(struct cursor *at)
{
    return isa_info(at->op->code)->format == ISA_FORMAT_R ? read_x(at, at->op->rs2)
                                                          : make_constant(at, at->op->imm);
}

/* LLVM moves a word to the top of a register and back in order to extend it. */
static struct node *shift_right(struct cursor *at, enum node_kind kind, struct node *value,
                                int64_t count)
{
    if (value->kind != SHL || value->in[1]->kind != CONSTANT || value->in[1]->number < 32)
        return make_with(at, kind, value, count);

    /* The interpreter may take over between the two shifts. */
    value->demand = 64;
    struct node *word = make_with(at, SHL, value->in[0], value->in[1]->number - 32);
    word = make_sized(at, kind == ASHR ? SEXT : ZEXT, word, 32);
    return count < 32 ? make_with(at, SHL, word, 32 - count)
                      : make_with(at, kind, word, count - 32);
}

static struct node *combine(struct cursor *at, const struct recipe *recipe, struct node *a,
                            struct node *b)
{
    bool shifts = recipe->kind >= SHL && recipe->kind <= ASHR;
    unsigned count_mask = recipe->word_result ? 31 : 63;

    if (shifts && b->kind != CONSTANT)
        return make_pair(at, recipe->kind, a, make_with(at, AND, b, count_mask));
    if (shifts && recipe->kind == SHL)
        return make_with(at, SHL, a, b->number & count_mask);
    if (shifts)
        return shift_right(at, recipe->kind, a, b->number & count_mask);
    if (recipe->kind == ADD && b->kind == CONSTANT && !b->number)
        return a;
    return make_pair(at, recipe->kind, a, b);
}

static struct node *follow(struct cursor *at, const struct recipe *recipe)
{
    struct node *a = take(at, read_x(at, at->op->rs1), recipe->operand);
    struct node *b = second_operand(at);

    if (recipe->shift)
        a = make_with(at, SHL, a, recipe->shift);
    if (recipe->invert_second)
        b = make_with(at, XOR, b, UINT64_MAX);
    if (recipe->kind >= DIV)
        b = take(at, b, recipe->operand);
    return take(at, combine(at, recipe, a, b), recipe->word_result ? SIGNED_WORD : WHOLE);
}

/* By halves, which the host can multiply as vectors, and most of which are usually zero. */
static struct node *multiply_high(struct cursor *at, bool a_signed, bool b_signed)
{
    struct node *a = read_x(at, at->op->rs1), *b = read_x(at, at->op->rs2);
    struct node *a_low = take(at, a, UNSIGNED_WORD), *a_high = shift_right(at, LSHR, a, 32);
    struct node *b_low = take(at, b, UNSIGNED_WORD), *b_high = shift_right(at, LSHR, b, 32);

    struct node *carry = make_with(at, LSHR, make_pair(at, MUL, a_low, b_low), 32);
    struct node *first = make_pair(at, ADD, make_pair(at, MUL, a_high, b_low), carry);
    struct node *second =
        make_pair(at, ADD, make_pair(at, MUL, a_low, b_high), take(at, first, UNSIGNED_WORD));
    struct node *high = make_pair(at, MUL, a_high, b_high);

    high = make_pair(at, ADD, high, make_with(at, LSHR, first, 32));
    high = make_pair(at, ADD, high, make_with(at, LSHR, second, 32));
    if (a_signed)
        high = make_pair(at, SUB, high, make_pair(at, AND, make_with(at, ASHR, a, 63), b));
    if (b_signed)
        high = make_pair(at, SUB, high, make_pair(at, AND, make_with(at, ASHR, b, 63), a));
    return high;
}

static struct node *rotate(struct cursor *at, unsigned bits, bool left)
{
    struct node *count = second_operand(at);

    if (left)
        count = make_pair(at, SUB, make_constant(at, 0), count);

    struct node node = {.kind = ROTATE, .in = {read_x(at, at->op->rs1), count}, .bits = bits};
    return make_sized(at, SEXT, make(at, node), bits);
}

static struct node *unary(struct cursor *at, enum node_kind kind, unsigned bits)
{
    return make_sized(at, kind, read_x(at, at->op->rs1), bits);
}

static struct node *zero_if(struct cursor *at, bool if_zero)
{
    struct node *value = read_x(at, at->op->rs1), *zero = make_constant(at, 0);

    return make_select(at, read_x(at, at->op->rs2), if_zero ? value : zero, if_zero ? zero : value);
}

struct node *lower_integer(struct cursor *at)
{
    enum isa_op code = at->op->code;

    switch (code) {
    case ISA_LUI:
        return make_constant(at, at->op->imm);
    case ISA_MULH:
    case ISA_MULHSU:
    case ISA_MULHU:
        return multiply_high(at, code != ISA_MULHU, code == ISA_MULH);
    case ISA_ROL:
    case ISA_ROR:
    case ISA_RORI:
        return rotate(at, 64, code == ISA_ROL);
    case ISA_ROLW:
    case ISA_RORW:
    case ISA_RORIW:
        return rotate(at, 32, code == ISA_ROLW);
    case ISA_CLZ:
    case ISA_CLZW:
        return unary(at, CLZ, code == ISA_CLZ ? 64 : 32);
    case ISA_CTZ:
    case ISA_CTZW:
        return unary(at, CTZ, code == ISA_CTZ ? 64 : 32);
    case ISA_CPOP:
    case ISA_CPOPW:
        return unary(at, POPCOUNT, code == ISA_CPOP ? 64 : 32);
    case ISA_REV8:
        return unary(at, BYTE_SWAP, 64);
    case ISA_SEXT_B:
    case ISA_SEXT_H:
        return unary(at, SEXT, code == ISA_SEXT_B ? 8 : 16);
    case ISA_ZEXT_H:
        return unary(at, ZEXT, 16);
    case ISA_CZERO_EQZ:
    case ISA_CZERO_NEZ:
        return zero_if(at, code == ISA_CZERO_EQZ);
    default:
        return recipes[code].kind == CONSTANT ? NULL : follow(at, &recipes[code]);
    }
}
