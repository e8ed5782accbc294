// SPDX-License-Identifier: MIT
#include "qemu-device/inspect/peek.h"

#include <string.h>

/* NULL if the work-item's warp has not begun, or has ended. */
static struct simt_warp *warp_of(const struct simt_unit *unit, uint32_t item)
{
    for (unsigned i = 0; i < unit->live_count; i++) {
        if (item - unit->warps[i]->first_item < HEDDLE_WARP_SIZE)
            return unit->warps[i];
    }
    return NULL;
}

static void place_lanes(const struct simt_context *context, const struct simt_op *op, uint32_t mask,
                        struct heddle_debug_warp *state)
{
    /* An operation that no instruction stands for leads to one that does. */
    for (unsigned hops = 0;
         op->code >= ISA_OP_COUNT && op->target != SIMT_NOWHERE && hops < context->code->op_count;
         hops++)
        op = &context->code->ops[op->target];
    for (; mask; mask &= mask - 1)
        state->lanes[simt_first_lane(mask)].pc = context->batch.launch.code + op->pc;
}

static void read_lane(const struct simt_warp *warp, unsigned lane, struct heddle_debug_lane *state)
{
    const struct simt_batch *batch = &warp->context->batch;

    for (unsigned i = 0; i < ISA_REGISTERS; i++) {
        state->registers[i] = i == ISA_ZERO ? 0 : warp->x[i][lane];
        state->registers[ISA_REGISTERS + i] =
            (uint64_t)warp->f[i].high[lane] << 32 | warp->f[i].low[lane];
    }
    for (unsigned axis = 0; axis < 3; axis++) {
        state->global_id[axis] = simt_global_id(batch, axis, warp->first_item, lane);
        state->local_id[axis] = batch->local_ids[axis][warp->first_item + lane];
    }
}

void peek_warp(const struct simt_unit *unit, uint32_t item, struct lanes_at stopped,
               struct heddle_debug_warp *state)
{
    const struct simt_warp *warp = warp_of(unit, item);

    memset(state, 0, sizeof(*state));
    if (!warp)
        return;
    state->live = warp->live;
    for (uint32_t mask = warp->live; mask; mask &= mask - 1)
        read_lane(warp, simt_first_lane(mask), &state->lanes[simt_first_lane(mask)]);
    for (unsigned i = 0; i < warp->path_count; i++) {
        state->active = warp->paths[i].mask;
        place_lanes(&unit->context, &unit->context.code->ops[(uint32_t)warp->paths[i].key],
                    state->active, state);
    }
    if (warp == stopped.warp) {
        state->active = stopped.mask;
        place_lanes(&unit->context, stopped.op, stopped.mask, state);
    }
}

void poke_register(struct simt_unit *unit, uint32_t item, uint64_t number, uint64_t value)
{
    struct simt_warp *warp = warp_of(unit, item);
    unsigned lane = item % HEDDLE_WARP_SIZE;

    if (!warp || number == ISA_ZERO || number >= HEDDLE_DEBUG_REGISTERS)
        return;
    warp->written |= UINT64_C(1) << number;
    if (number < ISA_REGISTERS) {
        warp->x[number][lane] = value;
    } else {
        warp->f[number - ISA_REGISTERS].low[lane] = value;
        warp->f[number - ISA_REGISTERS].high[lane] = value >> 32;
    }
}

/* Without a warp, there is only local memory. */
static uint8_t *byte_in_window(const struct simt_context *context, const struct simt_warp *warp,
                               unsigned lane, uint64_t address)
{
    if (simt_span_holds(&context->local, address, 1))
        return context->local.host + (address - context->local.start);
    if (warp && address - HEDDLE_VA_PRIVATE < context->batch.launch.private_size)
        return simt_stack_byte(warp, address - HEDDLE_VA_PRIVATE, lane);
    return NULL;
}

bool peek_bytes(struct simt_asker asker, uint64_t address, uint8_t *bytes, size_t size)
{
    if (address < HEDDLE_VA_DEVICE_END)
        return simt_copy_global(asker, &(struct simt_span){0}, address, false, bytes, size)
                   .status == HEDDLE_STATUS_OK;
    for (size_t i = 0; i < size; i++) {
        const uint8_t *byte =
            byte_in_window(asker.warp->context, asker.warp, asker.lane, address + i);

        if (!byte)
            return false;
        bytes[i] = *byte;
    }
    return true;
}

void peek_memory(struct simt_unit *unit, struct port *port, struct heddle_debug_request *request)
{
    bool writes = request->command == HEDDLE_DEBUG_WRITE_MEMORY;
    uint64_t size = min_u64(request->size, sizeof(request->data));

    if (request->address < HEDDLE_VA_DEVICE_END) {
        request->size = port_copy(port, request->address, writes ? ACCESS_WRITE : ACCESS_READ,
                                  request->data, size);
        return;
    }
    for (request->size = 0; request->size < size; request->size++) {
        uint8_t *byte =
            byte_in_window(&unit->context, warp_of(unit, request->item),
                           request->item % HEDDLE_WARP_SIZE, request->address + request->size);

        if (!byte)
            return;
        if (writes)
            *byte = request->data[request->size];
        else
            request->data[request->size] = *byte;
    }
}
