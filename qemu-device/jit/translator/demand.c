// SPDX-License-Identifier: MIT
/* Finds how many low bits of each value can matter. The others may be computed wrongly. */
#include "qemu-device/jit/translator/graph.h"
#include "qemu-device/jit/translator/task.h"

#include <string.h>

static unsigned interpreted_demand(const struct node *node, unsigned input)
{
    const struct isa_info *info = isa_info(node->op.code);

    if (node->op.code >= ISA_LR_W && node->op.code < ISA_LR_D)
        return input ? 32 : 64;
    /* A mnemonic ends with the format of its inputs. */
    if (strchr(info->operands, 'S') && info->mnemonic[strlen(info->mnemonic) - 1] != 'd')
        return 32;
    return 64;
}

static unsigned input_demand(const struct node *node, unsigned input)
{
    const struct node *other = node->in[!input];
    int64_t demand = node->demand;

    switch (node->kind) {
    case ADD:
    case SUB:
    case MUL:
    case XOR:
        return demand;
    case AND:
        /* Only a constant is sure to be clear where its range says so. */
        return is_constant(other) && other->range.min >= 0
                   ? lesser(demand, bit_length(other->range.min))
                   : demand;
    case OR:
        return is_constant(other) && other->range.min < 0
                   ? lesser(demand, bit_length(~other->range.min))
                   : demand;
    case SHL:
        return input ? 64 : greater(demand - other->range.min, 0);
    case LSHR:
    case ASHR:
        return input ? 64 : lesser(demand + other->range.max, 64);
    case SEXT:
    case ZEXT:
        return extension_is_idle(node) ? demand : lesser(demand, node->bits);
    case SELECT:
        return input ? demand : 64;
    case ROTATE ... FLOAT:
        return node->bits;
    case STORE:
        return input ? node->bits : 64;
    case TEXTURE_INPUT:
        return 32;
    case INTERPRET:
        return interpreted_demand(node, input);
    default:
        return 64;
    }
}

static bool ask(struct node *node, unsigned demand)
{
    bool changed = demand > node->demand;

    node->demand = greater(node->demand, demand);
    return changed;
}

static bool update(const struct node *node)
{
    bool changed = false;

    for (unsigned i = 0; node->kind == PHI && i < node->block->predecessor_count; i++)
        changed |= ask(node->block->predecessors[i]->exit[node->number], node->demand);
    for (unsigned i = 0; i < 3; i++) {
        if (node->in[i])
            changed |= ask(node->in[i], input_demand(node, i));
    }
    return changed;
}

void find_demands(struct graph *graph)
{
    struct node **nodes = (struct node **)task_allocate(graph->node_count, sizeof(struct node *));
    size_t count = 0;

    FOR_EACH_BLOCK (block, graph) {
        FOR_EACH_NODE (node, block)
            nodes[count++] = node;
        if (block->condition)
            block->condition->demand = 64;
        FOR_EACH_REGISTER (name, block->goes_anywhere ? ~UINT64_C(1) : 0)
            block->exit[name]->demand = 64;
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = count; i--;)
            changed |= update(nodes[i]);
    }
}
