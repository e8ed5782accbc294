// SPDX-License-Identifier: MIT
/* Integer operations: on each row's first lane, or on vectors as narrow as the ranges allow. */
#include "qemu-device/jit/translator/emit.h"

static bool both(bool (*fits)(const struct node *, unsigned), const struct node *node)
{
    return fits(node->in[0], 32) && fits(node->in[1], 32);
}

/* Whether the low 32 bits of the inputs settle all that matters of the result. */
static bool works_on_words(const struct node *node)
{
    const struct node *a = node->in[0], *b = node->in[1];

    switch (node->kind) {
    case SHL:
        return b->range.max < 32 && lane_bits(node) == 32;
    case LSHR:
        return b->range.max < 32 && (fits_unsigned(a, 32) || node->demand + b->range.max <= 32 ||
                                     (fits_signed(a, 32) && node->demand <= 32));
    case ASHR:
        return b->range.max < 32 &&
               (fits_unsigned(a, 32) || node->demand + b->range.max <= 32 || fits_signed(a, 32));
    case MIN ... BELOW:
        return both(fits_signed, node) || both(fits_unsigned, node);
    case ROTATE ... BYTE_SWAP:
        return node->bits == 32;
    default:
        return lane_bits(node) == 32;
    }
}

/* The operation that does on words what the node does on 64 bits. */
static enum node_kind kind_for_words(const struct node *node)
{
    switch (node->kind) {
    case LSHR:
    case ASHR:
        return fits_signed(node->in[0], 32) ? ASHR : LSHR;
    case MIN:
    case MAX:
        return both(fits_signed, node) ? node->kind : node->kind == MIN ? MINU : MAXU;
    case LESS:
        return both(fits_signed, node) ? LESS : BELOW;
    default:
        return node->kind;
    }
}

static LLVMValueRef on_bits(enum node_kind kind, unsigned bits, LLVMValueRef *in)
{
    LLVMValueRef a = resize(in[0], bits, false);
    LLVMTypeRef type = LLVMTypeOf(a);
    LLVMValueRef defined_at_zero = LLVMConstNull(integer_type(1));

    switch (kind) {
    case ROTATE:
        return INTRINSIC("fshr", (type), a, a, resize(in[1], bits, false));
    case CLZ:
        return INTRINSIC("ctlz", (type), a, defined_at_zero);
    case CTZ:
        return INTRINSIC("cttz", (type), a, defined_at_zero);
    case POPCOUNT:
        return INTRINSIC("ctpop", (type), a);
    case BYTE_SWAP:
        return INTRINSIC("bswap", (type), a);
    default:
        return a;
    }
}

static LLVMValueRef operate(const struct node *node, enum node_kind kind, LLVMValueRef *in)
{
    /* NOLINTBEGIN(bugprone-invalid-enum-default-initialization): the gaps are never read. */
    static const LLVMOpcode opcodes[] = {[ADD] = LLVMAdd, [SUB] = LLVMSub,   [MUL] = LLVMMul,
                                         [AND] = LLVMAnd, [OR] = LLVMOr,     [XOR] = LLVMXor,
                                         [SHL] = LLVMShl, [LSHR] = LLVMLShr, [ASHR] = LLVMAShr};
    static const LLVMIntPredicate predicates[] = {
        [MIN] = LLVMIntSLT,  [MAX] = LLVMIntSGT,  [MINU] = LLVMIntULT, [MAXU] = LLVMIntUGT,
        [EQUAL] = LLVMIntEQ, [LESS] = LLVMIntSLT, [BELOW] = LLVMIntULT};
    /* NOLINTEND(bugprone-invalid-enum-default-initialization) */
    LLVMValueRef a = in[0], b = in[1];

    switch (kind) {
    case ADD ... XOR:
        return BUILD(BinOp, opcodes[kind], a, b);
    case SHL ... ASHR:
        return BUILD(BinOp, opcodes[kind], a, BUILD(And, b, number_like(b, bits_of(b) - 1)));
    case SEXT:
    case ZEXT:
        if (extension_is_idle(node) || node->bits >= node->demand)
            return a;
        return resize(resize(a, node->bits, false), bits_of(a), kind == SEXT);
    case MIN ... MAXU:
        return BUILD(Select, BUILD(ICmp, predicates[kind], a, b), a, b);
    case EQUAL ... BELOW:
        return BUILD(ICmp, predicates[kind], a, b);
    case SELECT:
        return BUILD(Select, is_nonzero(a), b, in[2]);
    default:
        return on_bits(kind, node->bits, in);
    }
}

static LLVMValueRef on_vectors(struct emitter *emitter, struct node *node)
{
    bool words = works_on_words(node);
    LLVMValueRef in[3] = {0};

    for (unsigned i = 0; i < 3 && node->in[i]; i++) {
        if (node->kind == SELECT && i == 0 && node->in[0]->divergence == UNIFORM)
            in[i] = as_scalar(emitter, node->in[0], 0);
        else if (node->kind == SELECT && i == 0)
            in[i] = as_vector(emitter, node->in[0], lane_bits(node->in[0]));
        else
            in[i] = as_vector(emitter, node->in[i], words ? 32 : 64);
    }

    LLVMValueRef result = operate(node, words ? kind_for_words(node) : node->kind, in);
    return resize(result, lane_bits(node), node->range.min < 0 && bits_of(result) > 1);
}

/*
 * Extends a row's words, on the bet that they do not wrap within it. It is the highest lane that
 * comes out right in any case: idle lanes are often below zero, as in `if (i > 0) a[i - 1]`.
 */
static LLVMValueRef extend_row(const struct emitter *emitter, const struct node *node,
                               LLVMValueRef first, LLVMValueRef *wrapped)
{
    int64_t reach = node->stride * (emitter->graph->row_lanes - 1);
    LLVMValueRef rise = number64(greater(reach, 0));
    LLVMValueRef highest = resize(BUILD(Add, first, rise), 32, false);
    int64_t floor = node->kind == SEXT ? INT32_MIN : 0;

    highest = resize(highest, 64, node->kind == SEXT);
    *wrapped = BUILD(Or, *wrapped,
                     BUILD(ICmp, LLVMIntSLT, highest, number64(floor + greater(reach, -reach))));
    return BUILD(Sub, highest, rise);
}

static struct parts extend_rows(struct emitter *emitter, struct node *node)
{
    LLVMValueRef wrapped = LLVMConstNull(integer_type(1));

    for (unsigned row = 0; row < part_count(emitter, node); row++)
        node->value.of[row] =
            extend_row(emitter, node, as_scalar(emitter, node->in[0], row), &wrapped);
    wrapped = BUILD(Freeze, wrapped);
    if (emitter->whole || node->kind == SEXT) {
        guard(emitter, wrapped, node->position, JIT_AT_FAILED_GUARD);
        return node->value;
    }

    LLVMBasicBlockRef usual = rarely_if(wrapped);
    LLVMValueRef lanes = as_vector(emitter, node, 64);
    LLVMValueRef below = to_mask(BUILD(ICmp, LLVMIntSLT, lanes, number_like(lanes, 0)));
    guard(emitter, is_nonzero(BUILD(And, BUILD(Freeze, below), emitter->mask)), node->position,
          JIT_AT_FAILED_GUARD);
    rejoin(usual);
    return node->value;
}

struct parts emit_integer(struct emitter *emitter, struct node *node)
{
    struct parts value = {0}, inputs[3] = {0};

    if (node->divergence == VARYING)
        return (struct parts){{on_vectors(emitter, node)}};
    if (has_guard(node))
        return extend_rows(emitter, node);

    bool has_stride = node->in[0]->stride || (node->in[1] && node->in[1]->stride);
    enum node_kind kind = node->kind == OR && has_stride ? ADD : node->kind;
    for (unsigned i = 0; i < 3 && node->in[i]; i++)
        inputs[i] = as_form_of(emitter, node->in[i], node);
    for (unsigned row = 0; row < part_count(emitter, node); row++) {
        LLVMValueRef in[] = {inputs[0].of[row], inputs[1].of[row], inputs[2].of[row]};

        value.of[row] = resize(operate(node, kind, in), 64, false);
    }
    return value;
}
