// SPDX-License-Identifier: MIT
/*
 * Atomics act a lane at a time, from the lowest, and are all sequentially consistent. A reservation
 * holds as long as the memory has the value that was read.
 */
#include "qemu-device/isa/integer.h"
#include "qemu-device/simt/lanes.h"

/* The table lists the doubleword forms after the word forms, in the same order. */
#define DOUBLEWORD_FORM (ISA_LR_D - ISA_LR_W)

/* Words are held sign-extended, which keeps their order both as signed and as unsigned. */
struct cell {
    void *memory;
    bool wide;
    /* Other host threads can reach it. */
    bool shared;
};

static inline uint64_t read_cell(struct cell cell)
{
    if (cell.wide)
        return __atomic_load_n((uint64_t *)cell.memory, __ATOMIC_SEQ_CST);
    return isa_word(__atomic_load_n((uint32_t *)cell.memory, __ATOMIC_SEQ_CST));
}

static inline bool replace(struct cell cell, uint64_t old, uint64_t new)
{
    if (cell.shared)
        return cell.wide ? __sync_bool_compare_and_swap((uint64_t *)cell.memory, old, new)
                         : __sync_bool_compare_and_swap((uint32_t *)cell.memory, old, new);
    if (read_cell(cell) != old)
        return false;
    if (cell.wide)
        *(uint64_t *)cell.memory = new;
    else
        *(uint32_t *)cell.memory = new;
    return true;
}

static inline uint64_t combine(enum isa_op form, uint64_t old, uint64_t operand)
{
    switch (form) {
    case ISA_AMOADD_W:
        return old + operand;
    case ISA_AMOXOR_W:
        return old ^ operand;
    case ISA_AMOAND_W:
        return old & operand;
    case ISA_AMOOR_W:
        return old | operand;
    case ISA_AMOMIN_W:
        return (int64_t)old < (int64_t)operand ? old : operand;
    case ISA_AMOMAX_W:
        return (int64_t)old > (int64_t)operand ? old : operand;
    case ISA_AMOMINU_W:
        return old < operand ? old : operand;
    case ISA_AMOMAXU_W:
        return old > operand ? old : operand;
    default:
        return operand;
    }
}

static inline uint64_t add(struct cell cell, uint64_t operand)
{
    if (cell.wide)
        return __atomic_fetch_add((uint64_t *)cell.memory, operand, __ATOMIC_SEQ_CST);
    return isa_word(__atomic_fetch_add((uint32_t *)cell.memory, operand, __ATOMIC_SEQ_CST));
}

/* Returns what goes to rd. */
static inline uint64_t operate(struct simt_warp *warp, enum isa_op form, unsigned lane,
                               struct cell cell, uint64_t address, uint64_t operand)
{
    uint64_t old;

    if (form == ISA_AMOADD_W && cell.shared)
        return add(cell, operand);
    if (form == ISA_LR_W) {
        warp->reserved |= 1U << lane;
        warp->reserved_addresses[lane] = address;
        return warp->reserved_values[lane] = read_cell(cell);
    }
    if (form == ISA_SC_W) {
        old = warp->reserved_values[lane];

        bool stored = warp->reserved >> lane & 1 && warp->reserved_addresses[lane] == address &&
                      replace(cell, old, operand);
        warp->reserved &= ~(1U << lane);
        return !stored;
    }
    do
        old = read_cell(cell);
    while (!replace(cell, old, combine(form, old, operand)));
    return old;
}

/* Lanes that all add to one counter do so at once, which spares the host's threads a fight. */
static void add_together(struct simt_warp *warp, const struct simt_op *op, uint32_t mask,
                         uint32_t *counter)
{
    uint32_t before[HEDDLE_WARP_SIZE], sum = 0;

    for (unsigned lane = 0; lane < HEDDLE_WARP_SIZE; lane++) {
        before[lane] = sum;
        sum += mask >> lane & 1 ? warp->x[op->rs2][lane] : 0;
    }

    uint32_t old = __atomic_fetch_add(counter, sum, __ATOMIC_SEQ_CST);
    for (; mask && op->rd != ISA_ZERO; mask &= mask - 1)
        warp->x[op->rd][simt_first_lane(mask)] = isa_word(old + before[simt_first_lane(mask)]);
}

/* Nearly all atomics count. This takes lanes while they are in the span, and returns the rest. */
static uint32_t add_words(struct simt_warp *warp, const struct simt_op *op, uint32_t mask,
                          struct simt_span span)
{
    const uint64_t *addresses = warp->x[op->rs1], *operands = warp->x[op->rs2];
    uint64_t *results = warp->x[op->rd];
    uint64_t words = span.size / sizeof(uint32_t);
    uint64_t first = addresses[simt_first_lane(mask)];
    bool shared = span.start < HEDDLE_VA_LOCAL;

    if (shared && __builtin_rotateright64(first - span.start, 2) < words &&
        !(mask & ~warp->context->lanes->equal(addresses, first))) {
        add_together(warp, op, mask, (uint32_t *)(span.host + (first - span.start)));
        return 0;
    }
    for (; mask; mask &= mask - 1) {
        unsigned lane = simt_first_lane(mask);
        /* A misaligned offset becomes a huge index. */
        uint64_t index = __builtin_rotateright64(addresses[lane] - span.start, 2);
        uint32_t operand = operands[lane];

        if (index >= words)
            break;

        uint32_t *word = (uint32_t *)span.host + index;
        results[lane] = isa_word(shared ? __atomic_fetch_add(word, operand, __ATOMIC_SEQ_CST)
                                        : (*word += operand) - operand);
    }
    return mask;
}

uint32_t simt_atomic(struct simt_warp *warp, const struct simt_op *op, uint32_t mask)
{
    struct simt_context *context = warp->context;
    bool wide = op->code >= ISA_LR_D;
    enum isa_op form = op->code - (wide ? DOUBLEWORD_FORM : 0);
    unsigned size = wide ? sizeof(uint64_t) : sizeof(uint32_t);
    bool write = form != ISA_LR_W;
    struct simt_span *site = simt_site(warp, op, write);

    if (op->code == ISA_AMOADD_W && site->start % size == 0)
        mask = add_words(warp, op, mask, *site);
    for (; mask; mask &= mask - 1) {
        unsigned lane = simt_first_lane(mask);
        uint64_t address = warp->x[op->rs1][lane];
        uint64_t operand = wide ? warp->x[op->rs2][lane] : isa_word(warp->x[op->rs2][lane]);
        enum heddle_status status = HEDDLE_STATUS_OK;

        if (address & (size - 1))
            status = HEDDLE_STATUS_MISALIGNED;
        else if (!simt_span_holds(site, address, size))
            status = simt_find_span(context, address, write, site);
        if (status == HEDDLE_STATUS_OK && !simt_span_holds(site, address, size))
            status = write ? HEDDLE_STATUS_WRITE_FAULT : HEDDLE_STATUS_READ_FAULT;
        if (status != HEDDLE_STATUS_OK)
            return simt_warp_fault(warp, op, lane, status, address);

        struct cell cell = {site->host + (address - site->start), wide, address < HEDDLE_VA_LOCAL};
        warp->x[op->rd][lane] = operate(warp, form, lane, cell, address, operand);
    }
    return 0;
}
