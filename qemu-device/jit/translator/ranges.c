// SPDX-License-Identifier: MIT
/* Bounds each value in the active lanes. Most turn out to fit 32 bits, which doubles a vector. */
#include "qemu-device/jit/translator/graph.h"

/* A phi that has grown this often jumps to the next of a few round limits. */
#define MAX_EXACT_GROWTH 2

static const struct range anything = {INT64_MIN, INT64_MAX};

static struct range between(__int128 min, __int128 max)
{
    return min < INT64_MIN || max > INT64_MAX ? anything
                                              : (struct range){(int64_t)min, (int64_t)max};
}

static struct range hull(struct range a, struct range b)
{
    return (struct range){lesser(a.min, b.min), greater(a.max, b.max)};
}

static struct range signed_bits(unsigned bits)
{
    return between(-((__int128)1 << (bits - 1)), ((__int128)1 << (bits - 1)) - 1);
}

static struct range unsigned_bits(unsigned bits)
{
    return between(0, ((__int128)1 << bits) - 1);
}

static struct range product(struct range a, struct range b)
{
    __int128 corners[] = {(__int128)a.min * b.min, (__int128)a.min * b.max, (__int128)a.max * b.min,
                          (__int128)a.max * b.max};
    __int128 min = corners[0], max = corners[0];

    for (unsigned i = 1; i < 4; i++) {
        min = corners[i] < min ? corners[i] : min;
        max = corners[i] > max ? corners[i] : max;
    }
    return between(min, max);
}

static struct range bitwise(enum node_kind kind, struct range a, struct range b)
{
    struct range both = hull(a, b);

    if (a.min == a.max && b.min == b.max) {
        int64_t value = kind == AND ? a.min & b.min : kind == OR ? a.min | b.min : a.min ^ b.min;

        return (struct range){value, value};
    }
    if (kind == AND && (a.min >= 0 || b.min >= 0))
        return (struct range){0,
                              lesser(a.min < 0 ? INT64_MAX : a.max, b.min < 0 ? INT64_MAX : b.max)};
    if (both.min >= 0)
        return unsigned_bits(bit_length(both.max));
    return signed_bits(1 + bit_length(greater(both.max, ~both.min)));
}

static struct range shifted(enum node_kind kind, struct range a, struct range count)
{
    if (count.min < 0 || count.max > 63)
        return anything;
    if (kind == SHL)
        return product(a, between((__int128)1 << count.min, (__int128)1 << count.max));
    if (kind == LSHR && a.min < 0)
        return between(0, UINT64_MAX >> count.min);
    return hull((struct range){a.min >> count.min, a.max >> count.min},
                (struct range){a.min >> count.max, a.max >> count.max});
}

static struct range extended(const struct node *node, struct range a)
{
    unsigned unused = 64 - node->bits;
    uint64_t top = (uint64_t)a.min << unused;
    int64_t value = node->kind == SEXT ? (int64_t)top >> unused : (int64_t)(top >> unused);

    if (extension_is_idle(node))
        return a;
    if (a.min == a.max)
        return (struct range){value, value};
    return node->kind == SEXT ? signed_bits(node->bits) : unsigned_bits(node->bits);
}

/* By zero, a quotient is -1 and a remainder is the dividend. */
static struct range divided(enum node_kind kind, struct range a, struct range b)
{
    if (a.min < 0 && (kind == DIVU || kind == REMU))
        return anything;
    if (kind == REM || kind == REMU)
        return (struct range){lesser(a.min, 0),
                              b.min > 0 ? lesser(greater(a.max, 0), b.max) : greater(a.max, 0)};
    if (a.min >= 0 && (b.min >= 0 || kind == DIVU))
        return (struct range){b.min > 0 ? 0 : -1, a.max};

    __int128 reach = (__int128)greater(a.max, ~a.min) + 1;
    return between(-reach, reach);
}

static struct range of_result(const struct node *node)
{
    if (node->kind == FLOAT)
        return unsigned_bits(node->result_bits);
    if (node->kind == INTERPRET)
        return node->op.code >= ISA_LR_W && node->op.code < ISA_LR_D ? signed_bits(32) : anything;
    if (node->kind == TEXTURE_OUTPUT)
        return unsigned_bits(32);
    if (node->kind == LOAD && node->in[1] && holds_whole(node))
        return node->in[1]->range;
    if (node->kind >= CLZ && node->kind <= POPCOUNT)
        return (struct range){0, node->bits};
    return node->kind == LOAD || node->kind == ROTATE ? unsigned_bits(node->bits) : anything;
}

static struct range evaluate(const struct graph *graph, const struct node *node)
{
    struct range a = node->in[0] ? node->in[0]->range : anything;
    struct range b = node->in[1] ? node->in[1]->range : anything;

    switch (node->kind) {
    case CONSTANT:
        return (struct range){node->number, node->number};
    case ID:
        return id_range(graph, node->number);
    case ADD:
        return between((__int128)a.min + b.min, (__int128)a.max + b.max);
    case SUB:
        return between((__int128)a.min - b.max, (__int128)a.max - b.min);
    case MUL:
        return product(a, b);
    case AND ... XOR:
        return bitwise(node->kind, a, b);
    case SHL ... ASHR:
        return shifted(node->kind, a, b);
    case SEXT:
    case ZEXT:
        return extended(node, a);
    case MIN:
        return (struct range){lesser(a.min, b.min), lesser(a.max, b.max)};
    case MAX:
        return (struct range){greater(a.min, b.min), greater(a.max, b.max)};
    case MINU:
        return a.min >= 0 || b.min >= 0 ? (struct range){0, lesser(a.min < 0 ? INT64_MAX : a.max,
                                                                   b.min < 0 ? INT64_MAX : b.max)}
                                        : hull(a, b);
    case MAXU:
        return hull(a, b);
    case EQUAL ... BELOW:
        return (struct range){0, 1};
    case SELECT:
        return node->in[2] ? hull(b, node->in[2]->range) : anything;
    case DIV ... REMU:
        return divided(node->kind, a, b);
    default:
        return of_result(node);
    }
}

static struct range widen(struct range old, struct range new)
{
    if (new.min < old.min)
        new.min = new.min >= 0 ? 0 : new.min >= INT32_MIN ? INT32_MIN : INT64_MIN;
    if (new.max > old.max)
        new.max = new.max <= INT32_MAX ? INT32_MAX : new.max <= UINT32_MAX ? UINT32_MAX : INT64_MAX;
    return new;
}

/* Growth is zero until a node has a range. */
static bool grow(struct node *node, struct range range)
{
    if (node->growth) {
        range = hull(range, node->range);
        if (range.min == node->range.min && range.max == node->range.max)
            return false;
        if (node->kind == PHI && node->growth > MAX_EXACT_GROWTH)
            range = widen(node->range, range);
    }
    node->range = range;
    node->growth++;
    return true;
}

static bool update_phi(struct node *phi)
{
    struct range range = {INT64_MAX, INT64_MIN};

    for (unsigned i = 0; i < phi->block->predecessor_count; i++) {
        const struct node *input = phi_input(phi, i);

        if (input->growth)
            range = hull(range, input->range);
    }
    return range.min <= range.max && grow(phi, range);
}

static bool update(const struct graph *graph, struct node *node)
{
    for (unsigned i = 0; i < 3; i++) {
        if (node->in[i] && !node->in[i]->growth)
            return false;
    }
    return node->kind == PHI ? update_phi(node) : grow(node, evaluate(graph, node));
}

void find_ranges(struct graph *graph)
{
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH_BLOCK (block, graph) {
            FOR_EACH_NODE (node, block)
                changed |= update(graph, node);
        }
    }
}
