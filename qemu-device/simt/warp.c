// SPDX-License-Identifier: MIT
/* Decides which lanes run, and carries out the operations that move them. */
#include "qemu-device/simt/warp.h"

#include "qemu-device/simt/lanes.h"
#include "uapi/heddle_mmu.h"

#include <string.h>

/* Lanes that were set aside wake early no more often than this, lest they starve a third party. */
#define MAX_EARLY_WAKES 1024

static enum simt_wait wait_of(const struct simt_path *path)
{
    return path->key >> 32;
}

void simt_warp_reset(struct simt_warp *warp, uint32_t first_item)
{
    for (uint64_t set = warp->written & ~UINT64_C(1); set; set &= set - 1) {
        unsigned bit = __builtin_ctzll(set);

        if (bit < SIMT_FLOAT_BIT)
            memset(warp->x[bit], 0, sizeof(warp->x[bit]));
        else
            warp->f[bit - SIMT_FLOAT_BIT] = (struct simt_float_row){0};
    }
    warp->first_item = first_item;
    warp->live = simt_lanes_from(&warp->context->batch, first_item);
    warp->written = warp->path_count = warp->reserved = 0;
    warp->turn_cost = warp->impatience = warp->early_wakes = 0;
    warp->polled_address = 0;
}

void simt_warp_enter(struct simt_warp *warp)
{
    const struct heddle_packet_launch *launch = &warp->context->batch.launch;
    uint64_t arguments = launch->arguments;
    uint64_t stack_top = HEDDLE_VA_PRIVATE + launch->private_size;

    for (unsigned lane = 0; lane < HEDDLE_WARP_SIZE; lane++) {
        warp->x[ISA_A0][lane] = arguments;
        warp->x[ISA_SP][lane] = stack_top;
    }
    warp->written |= 1U << ISA_A0 | 1U << ISA_SP;
    simt_warp_park(warp, SIMT_READY, warp->context->code->entry, warp->live);
}

/* No lane is on two paths and no path is empty, so there is always room. */
void simt_warp_park(struct simt_warp *warp, enum simt_wait wait, uint32_t position, uint32_t mask)
{
    uint64_t key = (uint64_t)wait << 32 | position;
    unsigned place = warp->path_count;

    while (place && warp->paths[place - 1].key < key)
        place--;
    if (place && warp->paths[place - 1].key == key) {
        warp->paths[place - 1].mask |= mask;
        return;
    }
    for (unsigned i = warp->path_count++; i > place; i--)
        warp->paths[i] = warp->paths[i - 1];
    warp->paths[place] = (struct simt_path){key, mask};
}

void simt_warp_release(struct simt_warp *warp, enum simt_wait wait)
{
    struct simt_path paths[HEDDLE_WARP_SIZE];
    unsigned count = warp->path_count;

    memcpy(paths, warp->paths, count * sizeof(*paths));
    warp->path_count = 0;
    for (unsigned i = 0; i < count; i++)
        simt_warp_park(warp, wait_of(&paths[i]) == wait ? SIMT_READY : wait_of(&paths[i]),
                       (uint32_t)paths[i].key, paths[i].mask);
    warp->impatience = 0;
}

uint32_t simt_warp_fault(struct simt_warp *warp, const struct simt_op *op, unsigned lane,
                         enum heddle_status status, uint64_t address)
{
    struct simt_context *context = warp->context;

    context->status = status;
    context->fault = (struct heddle_fault){.address = address, .pc = op->pc};
    for (unsigned axis = 0; axis < 3; axis++)
        context->fault.global_id[axis] =
            simt_global_id(&context->batch, axis, warp->first_item, lane);
    return 1U << lane;
}

static uint64_t address_of(const struct simt_warp *warp, const struct simt_op *op)
{
    return warp->context->batch.launch.code + op->pc;
}

static void jump(struct simt_warp *warp, const struct simt_op *op, uint32_t mask)
{
    if (op->target == SIMT_NOWHERE)
        simt_warp_fault(warp, op, simt_first_lane(mask), HEDDLE_STATUS_FETCH_FAULT,
                        address_of(warp, op) + op->imm);
    else
        simt_warp_park(warp, SIMT_READY, op->target, mask);
}

static void jump_indirectly(struct simt_warp *warp, const struct simt_op *op, uint32_t mask)
{
    const struct simt_context *context = warp->context;

    while (mask) {
        unsigned lane = simt_first_lane(mask);
        uint64_t base = warp->x[op->rs1][lane];
        uint32_t together = mask & context->lanes->equal(warp->x[op->rs1], base);
        uint64_t address = (base + op->imm) & ~UINT64_C(1);
        uint64_t offset = address - context->batch.launch.code;

        if (offset >= context->code->size || offset % ISA_INSTRUCTION_SIZE) {
            simt_warp_fault(warp, op, lane, HEDDLE_STATUS_FETCH_FAULT, address);
            return;
        }
        simt_warp_park(warp, SIMT_READY, context->code->positions[offset / ISA_INSTRUCTION_SIZE],
                       together);
        mask &= ~together;
    }
}

static void link_return(struct simt_warp *warp, const struct simt_op *op, uint32_t mask)
{
    struct simt_op link = {.rd = op->rd, .imm = ISA_INSTRUCTION_SIZE, .pc = op->pc};

    if (op->rd != ISA_ZERO)
        warp->context->lanes->handlers[ISA_AUIPC](warp, &link, mask);
}

bool simt_warp_loses_patience(struct simt_warp *warp, const struct simt_op *latch)
{
    warp->impatience += latch->imm ? SIMT_IDLE_TURN : warp->turn_cost;
    warp->turn_cost = 0;
    if (warp->impatience < SIMT_PATIENCE)
        return false;
    warp->impatience = 0;
    warp->changed_memory = false;
    return true;
}

/* True if the lanes have been set aside. */
static bool turn_loop(struct simt_warp *warp, const struct simt_op *latch, uint32_t mask)
{
    bool spinning = simt_warp_loses_patience(warp, latch);

    simt_warp_park(warp, spinning ? SIMT_SET_ASIDE : SIMT_READY, latch->target, mask);
    return spinning;
}

/* Moves the lanes that an operation took off the straight path. True if they were set aside. */
static bool divert(struct simt_warp *warp, const struct simt_op *op, uint32_t mask, uint32_t taken)
{
    uint32_t next = op + 1 - warp->context->code->ops;

    switch (op->code) {
    case SIMT_LATCH:
        return turn_loop(warp, op, mask);
    case ISA_JAL:
        jump(warp, op, mask);
        link_return(warp, op, mask);
        break;
    case ISA_JALR:
        jump_indirectly(warp, op, mask);
        link_return(warp, op, mask);
        break;
    case ISA_HD_EXIT:
        warp->live &= ~mask;
        break;
    case ISA_HD_BARRIER:
        simt_warp_park(warp, SIMT_AT_BARRIER, next, mask);
        break;
    case ISA_HD_WBARRIER:
        simt_warp_park(warp, SIMT_AT_WARP_BARRIER, next, mask);
        break;
    default:
        if (taken != mask)
            simt_warp_park(warp, SIMT_READY, next, mask & ~taken);
        jump(warp, op, taken);
    }
    return false;
}

/* A lock may have been freed. Its waiters rank first, so they catch up and the warp reconverges. */
static void wake_early(struct simt_warp *warp)
{
    warp->changed_memory = false;
    for (unsigned i = 0; i < warp->path_count; i++) {
        if (wait_of(&warp->paths[i]) == SIMT_SET_ASIDE && warp->early_wakes < MAX_EARLY_WAKES) {
            warp->early_wakes++;
            simt_warp_release(warp, SIMT_SET_ASIDE);
            return;
        }
    }
}

/* Runs straight code, and returns the operation that took some lanes off it, or was refused. */
static inline const struct simt_op *run_straight(struct simt_warp *warp, const struct simt_op *op,
                                                 uint32_t mask, bool is_observed, uint32_t *taken)
{
    const struct simt_observer *observer = &warp->context->observer;
    const simt_handler *handlers = warp->context->lanes->handlers;
    uint64_t written = 0;

    for (;; op++) {
        if (is_observed && !observer->before(observer->opaque, warp, op, mask)) {
            *taken = 0;
            break;
        }
        written |= UINT64_C(1) << op->written;
        *taken = handlers[op->code](warp, op, mask);
        if (*taken)
            break;
    }
    warp->written |= written;
    return op;
}

enum simt_stop simt_warp_run(struct simt_warp *warp)
{
    struct simt_context *context = warp->context;

    while (warp->path_count) {
        const struct simt_path *path = &warp->paths[warp->path_count - 1];

        if (wait_of(path) == SIMT_AT_BARRIER)
            return SIMT_WAITING;
        if (wait_of(path) != SIMT_READY) {
            warp->early_wakes = 0;
            simt_warp_release(warp, wait_of(path));
            continue;
        }
        if (context->fuel <= 0)
            return SIMT_OUT_OF_FUEL;

        const struct simt_op *first = &context->code->ops[path->key];
        uint32_t mask = path->mask, taken;

        warp->path_count--;
        /* Two copies of the loop, so that the usual one pays nothing for observers. */
        const struct simt_op *op = context->observer.before
                                       ? run_straight(warp, first, mask, true, &taken)
                                       : run_straight(warp, first, mask, false, &taken);
        context->fuel -= op + 1 - first;
        if (!taken) {
            simt_warp_park(warp, SIMT_READY, op - context->code->ops, mask);
            context->is_halted = true;
            return SIMT_OUT_OF_FUEL;
        }

        if (context->status == HEDDLE_STATUS_PENDING && divert(warp, op, mask, taken))
            return SIMT_SPINNING;
        if (context->status != HEDDLE_STATUS_PENDING)
            return SIMT_FAULTED;
        if (warp->changed_memory)
            wake_early(warp);
    }
    return SIMT_FINISHED;
}
