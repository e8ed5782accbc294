// SPDX-License-Identifier: MIT
/*
 * Builds SSA form: a phi for each live register of each block, and then no more than are needed.
 * A value that leaves a loop keeps its phi, because lanes may leave in different turns.
 */
#include "qemu-device/jit/translator/lower.h"
#include "qemu-device/jit/translator/task.h"

struct node *make(struct cursor *at, struct node node)
{
    struct node *made = task_allocate(1, sizeof(*made));
    struct block *block = at->block;

    *made = node;
    made->block = block;
    made->position = at->position;
    made->order = at->graph->node_count++;
    *(block->last ? &block->last->next : &block->first) = made;
    return block->last = made;
}

struct node *make_constant(struct cursor *at, uint64_t number)
{
    return make(at, (struct node){.kind = CONSTANT, .number = (int64_t)number});
}

struct node *make_pair(struct cursor *at, enum node_kind kind, struct node *a, struct node *b)
{
    return make(at, (struct node){.kind = kind, .in = {a, b}});
}

struct node *make_with(struct cursor *at, enum node_kind kind, struct node *a, uint64_t number)
{
    return make_pair(at, kind, a, make_constant(at, number));
}

struct node *make_sized(struct cursor *at, enum node_kind kind, struct node *a, unsigned bits)
{
    if (bits == 64 && (kind == SEXT || kind == ZEXT))
        return a;
    return make(at, (struct node){.kind = kind, .in = {a}, .bits = bits});
}

struct node *make_select(struct cursor *at, struct node *test, struct node *a, struct node *b)
{
    return make(at, (struct node){.kind = SELECT, .in = {test, a, b}});
}

struct node *read_x(struct cursor *at, unsigned row)
{
    return row == SIMT_ZERO_ROW ? make_constant(at, 0) : at->block->exit[row];
}

struct node *read_f(struct cursor *at, unsigned row)
{
    return at->block->exit[SIMT_FLOAT_BIT + row];
}

static struct node *code_address(struct cursor *at, int64_t offset)
{
    return make_with(at, ADD, make(at, (struct node){.kind = ID, .number = ID_CODE}), offset);
}

/* The access of a load or store: its funct3 holds the size, and whether to zero-extend. */
static struct node *lower_access(struct cursor *at, enum node_kind kind)
{
    const struct simt_op *op = at->op;
    const struct isa_info *info = isa_info(op->code);
    unsigned bits = 8U << (info->match >> 12 & 3);
    struct node node = {
        .kind = kind, .in = {read_x(at, op->rs1)}, .number = op->imm, .bits = bits, .op = *op};

    if (kind == STORE)
        node.in[1] = info->format == ISA_FORMAT_F_STORE ? read_f(at, op->rs2) : read_x(at, op->rs2);

    struct node *access = make(at, node);
    if (info->format == ISA_FORMAT_F_LOAD)
        return box(at, access, bits);
    return kind == STORE || info->match >> 14 & 1 ? access : make_sized(at, SEXT, access, bits);
}

static struct node *lower_condition(struct cursor *at)
{
    uint16_t code = at->op->code;
    enum node_kind kind = code <= ISA_BNE ? EQUAL : code <= ISA_BGE ? LESS : BELOW;
    struct node *test = make_pair(at, kind, read_x(at, at->op->rs1), read_x(at, at->op->rs2));

    return code == ISA_BNE || code == ISA_BGE || code == ISA_BGEU ? make_with(at, XOR, test, 1)
                                                                  : test;
}

/* The graph has a target for it, which the register has to bear out. */
static void check_jump(struct cursor *at)
{
    struct node *address = make_with(at, ADD, read_x(at, at->op->rs1), at->op->imm);
    struct node *expected = code_address(at, at->block->expected_pc);

    make_pair(at, EXPECT, make_pair(at, EQUAL, address, expected), NULL);
}

static struct node *lower_control(struct cursor *at)
{
    const struct simt_op *op = at->op;

    if (at->block->ending == SIDE_EXIT)
        return NULL;
    if (at->block->ending == BRANCH)
        at->block->condition = lower_condition(at);
    if (op->code == ISA_JALR)
        check_jump(at);
    return simt_op_writes(op) ? code_address(at, op->pc + ISA_INSTRUCTION_SIZE) : NULL;
}

/* Its inputs are in the order of its operands. */
static struct node *leave_to_interpreter(struct cursor *at)
{
    const struct simt_op *op = at->op;
    struct node node = {.kind = INTERPRET, .op = *op};

    for (const char *letter = isa_info(op->code)->operands; *letter; letter++) {
        if (*letter == 's' || *letter == 'S')
            node.in[0] = *letter == 's' ? read_x(at, op->rs1) : read_f(at, op->rs1);
        else if (*letter == 't' || *letter == 'T')
            node.in[1] = *letter == 't' ? read_x(at, op->rs2) : read_f(at, op->rs2);
        else if (*letter == 'R')
            node.in[2] = read_f(at, op->rs3);
    }
    return make(at, node);
}

static void write_register(struct cursor *at, unsigned name, struct node *node)
{
    struct block *block = at->block;

    block->exit[name] = node;
    TASK_APPEND(block->results, block->result_count, (struct result){at->position, name, node});
}

static struct node *lower_texture(struct cursor *at)
{
    const struct simt_op *op = at->op;

    for (unsigned i = 0; i < simt_texture_inputs(op); i++)
        make(at, (struct node){.kind = TEXTURE_INPUT, .in = {read_f(at, op->rd + i)}, .number = i});
    make(at, (struct node){
                 .kind = TEXTURE, .in = {read_x(at, op->rs1), read_x(at, op->rs2)}, .op = *op});
    for (unsigned i = 0; i < simt_texture_outputs(op); i++) {
        struct node *word = make(at, (struct node){.kind = TEXTURE_OUTPUT, .number = i});

        write_register(at, op->written + i, box(at, word, 32));
    }
    return NULL;
}

/* Returns what goes to rd, if anything still has to. */
static struct node *lower(struct cursor *at)
{
    const struct simt_op *op = at->op;
    enum isa_class class = simt_op_class(op);

    if (at->position + 1 == at->block->position + at->block->length)
        return lower_control(at);
    if (class == ISA_CLASS_LOAD || class == ISA_CLASS_STORE)
        return lower_access(at, class == ISA_CLASS_LOAD ? LOAD : STORE);
    if (class == ISA_CLASS_TEXTURE)
        return lower_texture(at);
    if (op->code == ISA_AUIPC)
        return code_address(at, (int64_t)op->pc + op->imm);
    if (op->code == ISA_HD_ID)
        return make(at, (struct node){.kind = ID, .number = op->imm});

    struct node *result = lower_integer(at);
    if (!result)
        result = lower_float(at);
    return result ? result : leave_to_interpreter(at);
}

static struct node *first_value(struct cursor *at, unsigned name)
{
    if (name == ISA_A0)
        return make(at, (struct node){.kind = ID, .number = ID_ARGUMENTS});
    if (name != ISA_SP)
        return make_constant(at, 0);
    return make(at, (struct node){.kind = ID, .number = ID_STACK_TOP});
}

/* Most would be replaced anyway, and a large kernel has many blocks. */
static struct node *entry_value(struct cursor *at, unsigned name)
{
    const struct block *block = at->block;

    if (!block->index)
        return first_value(at, name);

    struct node *first = block->predecessors[0]->exit[name];
    bool is_plain = first && is_in_scope(first, block);
    for (unsigned i = 0; is_plain && i < block->predecessor_count; i++)
        is_plain =
            block->predecessors[i]->ending != LATCH && block->predecessors[i]->exit[name] == first;
    return is_plain ? first : make(at, (struct node){.kind = PHI, .number = name});
}

/* A register that the leaf may or may not change goes in, so that it comes out either way. */
static void lower_call(struct cursor *at, const struct leaf *leaf)
{
    uint64_t outputs = live_after(at->block) & leaf->writes;

    FOR_EACH_REGISTER (name, leaf->reads | (outputs & leaf->keeps))
        make(at, (struct node){
                     .kind = CALL_INPUT, .in = {at->block->exit[name]}, .number = (int64_t)name});
    make(at, (struct node){.kind = CALL, .stack_offset = ANYWHERE_ON_STACK});
    FOR_EACH_REGISTER (name, outputs)
        write_register(at, name,
                       make(at, (struct node){.kind = CALL_OUTPUT, .number = (int64_t)name}));
}

static void lower_block(struct graph *graph, struct block *block)
{
    struct cursor at = {graph, block, block->position, NULL};

    FOR_EACH_REGISTER (name, block->live_in)
        block->entry[name] = block->exit[name] = entry_value(&at, name);
    for (uint32_t i = 0; i < block->length; i++, at.position++) {
        at.op = &graph->code->ops[at.position];

        struct node *result = lower(&at);
        if (result && simt_op_writes(at.op))
            write_register(&at, at.op->written, result);
        if (block->leaf && i + 1 == block->length)
            lower_call(&at, block->leaf);
    }
}

static struct node *resolve(struct node *node)
{
    while (node && node->replacement)
        node = node->replacement;
    return node;
}

/* The one value that a phi can have, if it may stand in for the phi. */
static struct node *only_input(const struct node *phi)
{
    const struct block *block = phi->block;
    struct node *only = NULL;

    for (unsigned i = 0; i < block->predecessor_count; i++) {
        struct node *input = resolve(block->predecessors[i]->exit[phi->number]);

        if (input != phi && only && input != only)
            return NULL;
        only = input == phi ? only : input;
    }
    return only && is_in_scope(only, block) ? only : NULL;
}

static bool replace_phis(struct graph *graph)
{
    bool changed = false;

    FOR_EACH_BLOCK (block, graph) {
        FOR_EACH_NODE (node, block) {
            if (node->kind == PHI && !node->replacement) {
                node->replacement = only_input(node);
                changed |= node->replacement != NULL;
            }
        }
    }
    return changed;
}

static void resolve_all(struct node **nodes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        nodes[i] = resolve(nodes[i]);
}

static void drop_replaced(struct block *block)
{
    resolve_all(block->entry, (size_t)REGISTERS);
    resolve_all(block->exit, (size_t)REGISTERS);
    for (uint32_t i = 0; i < block->result_count; i++)
        resolve_all(&block->results[i].node, 1);
    for (struct node **link = &block->first; *link;) {
        resolve_all((*link)->in, 3);
        if ((*link)->replacement)
            *link = (*link)->next;
        else
            link = &(*link)->next;
    }
}

void build_values(struct graph *graph)
{
    FOR_EACH_BLOCK (block, graph)
        lower_block(graph, block);
    while (replace_phis(graph))
        continue;
    FOR_EACH_BLOCK (block, graph)
        drop_replaced(block);
}
