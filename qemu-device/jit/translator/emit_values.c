// SPDX-License-Identifier: MIT
/* Values as scalars or vectors, and their spill slots. A scalar always has 64 bits. */
#include "qemu-device/jit/translator/emit.h"

unsigned part_count(const struct emitter *emitter, const struct node *node)
{
    return node->divergence == AFFINE ? emitter->graph->row_count : 1;
}

LLVMTypeRef part_type(const struct node *node)
{
    return node->divergence == VARYING ? vector_type(lane_bits(node), LANES) : integer_type(64);
}

/* A scalar that goes round a loop in a floating-point register stays in one on the host. */
static LLVMTypeRef variable_type(const struct node *node)
{
    if (node->divergence == VARYING || node->stride || node->kind != PHI ||
        node->number < SIMT_FLOAT_BIT)
        return part_type(node);
    return node->demand <= 32 ? LLVMFloatTypeInContext(ir.context)
                              : LLVMDoubleTypeInContext(ir.context);
}

/* The integers that have the bits of its variable. */
static LLVMTypeRef bits_type(const struct node *node)
{
    return LLVMGetTypeKind(variable_type(node)) == LLVMFloatTypeKind ? integer_type(32)
                                                                     : part_type(node);
}

static struct parts variable_of(struct emitter *emitter, struct node *node)
{
    for (unsigned i = 0; node->function != ir.function && i < part_count(emitter, node); i++)
        node->variable.of[i] = new_warp_variable(LLVMGetUndef(variable_type(node)));
    node->function = ir.function;
    return node->variable;
}

struct parts read_variable(struct emitter *emitter, struct node *node)
{
    struct parts value = variable_of(emitter, node);

    for (unsigned i = 0; i < part_count(emitter, node); i++)
        value.of[i] = BUILD(ZExtOrBitCast, BUILD(BitCast, get(value.of[i]), bits_type(node)),
                            part_type(node));
    return value;
}

void write_variable(struct emitter *emitter, struct node *node, struct parts value)
{
    for (unsigned i = 0; i < part_count(emitter, node); i++)
        put(variable_of(emitter, node).of[i],
            BUILD(BitCast, BUILD(TruncOrBitCast, value.of[i], bits_type(node)),
                  variable_type(node)));
}

void clear_variable(struct emitter *emitter, struct node *node)
{
    for (unsigned i = 0; i < part_count(emitter, node); i++)
        put(variable_of(emitter, node).of[i], LLVMGetUndef(variable_type(node)));
}

uint32_t new_slot(struct emitter *emitter, uint32_t size)
{
    struct jit_reply *reply = &emitter->tables.reply;
    uint32_t alignment = lesser(size, CACHE_LINE);
    uint32_t slot = (emitter->layout.size + alignment - 1) / alignment * alignment;

    emitter->layout.size = slot + size;
    reply->state_size = greater(reply->state_size, emitter->layout.size);
    return slot;
}

uint32_t slot_of(struct emitter *emitter, struct node *node)
{
    if (node->is_spilled ? node->slot == JIT_NO_SLOT : node->layout != emitter->layout.number)
        node->slot = new_slot(emitter, node->divergence == VARYING
                                           ? LANES * lane_bits(node) / 8
                                           : part_count(emitter, node) * sizeof(uint64_t));
    node->layout = emitter->layout.number;
    return node->slot;
}

struct parts read_slot(struct emitter *emitter, struct node *node)
{
    struct parts value = {0};

    for (unsigned i = 0; i < part_count(emitter, node); i++)
        value.of[i] = load_at(part_type(node), emitter->state, slot_of(emitter, node) + i * 8);
    return value;
}

void write_slot(struct emitter *emitter, struct node *node, struct parts value)
{
    for (unsigned i = 0; i < part_count(emitter, node); i++)
        store_at(value.of[i], emitter->state, slot_of(emitter, node) + i * 8);
}

static struct parts emit_interpreted(struct emitter *emitter, struct node *node)
{
    LLVMValueRef inputs[3] = {0};
    unsigned bits = simt_op_class(&node->op) == ISA_CLASS_SFU ? 32 : 64;

    for (unsigned i = 0; i < 3; i++)
        inputs[i] = node->in[i] ? as_vector(emitter, node->in[i], bits) : NULL;
    return (struct parts){{resize(interpret(emitter, node->op, inputs), lane_bits(node), false)}};
}

static struct parts emit_expectation(struct emitter *emitter, struct node *node)
{
    LLVMValueRef failed =
        node->in[0]->divergence == UNIFORM
            ? is_zero(as_scalar(emitter, node->in[0], 0))
            : BUILD(ICmp, LLVMIntNE, lanes_where(emitter, node->in[0]), emitter->mask);

    guard(emitter, failed, node->position, JIT_AT_SIDE_EXIT);
    return (struct parts){0};
}

static struct parts emit_access(struct emitter *emitter, struct node *node)
{
    drop_spent_rows(emitter, node);
    if (node->kind == STORE && node == node->group->members[0] && node->stack_offset < 0)
        empty_touched_windows(emitter, node->group);
    switch (node->group->route) {
    case BY_ROWS:
        return emit_row_access(emitter, node);
    case BY_LANES:
        return emit_lane_access(emitter, node);
    case BY_WINDOW:
        return emit_window_load(emitter, node);
    default:
        return emit_stack_access(emitter, node);
    }
}

static struct parts compute(struct emitter *emitter, struct node *node)
{
    switch (node->kind) {
    case PHI:
        return read_variable(emitter, node);
    case ID:
        return emit_id(emitter, node);
    case DIV ... REMU:
        return emit_division(emitter, node);
    case FLOAT:
        return emit_float(emitter, node);
    case LOAD:
    case STORE:
        return emit_access(emitter, node);
    case TEXTURE ... TEXTURE_OUTPUT:
        return emit_texture(emitter, node);
    case CALL ... CALL_OUTPUT:
        return emit_call(emitter, node);
    case INTERPRET:
        return is_local_atomic(node) ? emit_local_atomic(emitter, node)
                                     : emit_interpreted(emitter, node);
    case EXPECT:
        return emit_expectation(emitter, node);
    default:
        return emit_integer(emitter, node);
    }
}

void emit_node(struct emitter *emitter, struct node *node)
{
    if (is_constant(node))
        return;
    node->value = compute(emitter, node);
    if (node->is_spilled)
        write_slot(emitter, node, node->value);
    else if (node->escapes && node->kind != PHI && !node->recompute_depth)
        write_variable(emitter, node, node->value);
}

struct parts fetch(struct emitter *emitter, struct node *node)
{
    if (is_constant(node))
        return (struct parts){{number64(node->range.min)}};
    if (node->block == emitter->block)
        return node->value;
    if (node->recompute_depth)
        return compute(emitter, node);
    return node->is_spilled ? read_slot(emitter, node) : read_variable(emitter, node);
}

LLVMValueRef as_scalar(struct emitter *emitter, struct node *node, unsigned row)
{
    return fetch(emitter, node).of[node->divergence == AFFINE ? row : 0];
}

LLVMValueRef as_vector(struct emitter *emitter, struct node *node, unsigned bits)
{
    struct parts value = fetch(emitter, node);
    unsigned count = part_count(emitter, node);

    if (node->divergence == VARYING)
        return resize(value.of[0], bits, fits_signed(node, 32));
    for (unsigned i = 0; i < count; i++)
        value.of[i] = splat(resize(value.of[i], bits, false), LANES / count);

    LLVMValueRef firsts = concatenate(value.of, count);
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): every value has a part. */
    return node->stride ? BUILD(Add, firsts, steps(bits, LANES, LANES / count, node->stride))
                        : firsts;
}

struct parts as_form_of(struct emitter *emitter, struct node *node, const struct node *form)
{
    if (form->divergence == VARYING)
        return (struct parts){{as_vector(emitter, node, lane_bits(form))}};

    struct parts value = fetch(emitter, node);
    for (unsigned i = part_count(emitter, node); i < part_count(emitter, form); i++)
        value.of[i] = value.of[0];
    return value;
}

LLVMValueRef lanes_where(struct emitter *emitter, struct node *node)
{
    LLVMValueRef lanes = to_mask(is_nonzero(as_vector(emitter, node, lane_bits(node))));

    return BUILD(And, BUILD(Freeze, lanes), emitter->mask);
}
