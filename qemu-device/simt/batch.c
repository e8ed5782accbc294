// SPDX-License-Identifier: MIT
#include "qemu-device/simt/batch.h"

#include <string.h>

static uint32_t group_items(const uint32_t size[3])
{
    return size[0] * size[1] * size[2];
}

static void number_items(struct simt_batch *batch)
{
    uint32_t warps = (group_items(batch->size) + HEDDLE_WARP_SIZE - 1) / HEDDLE_WARP_SIZE;
    uint32_t id[3] = {0};

    for (uint32_t item = 0; item < warps * HEDDLE_WARP_SIZE; item++) {
        for (unsigned axis = 0; axis < 3; axis++)
            batch->local_ids[axis][item] = id[axis];
        for (unsigned axis = 0; axis < 3 && ++id[axis] == batch->size[axis]; axis++)
            id[axis] = 0;
    }
}

static void step_group(const struct simt_batch *batch, uint64_t id[3], uint32_t steps)
{
    id[0] += steps;
    for (unsigned axis = 0; axis < 2 && id[axis] >= batch->group_counts[axis]; axis++) {
        id[axis + 1] += id[axis] / batch->group_counts[axis];
        id[axis] %= batch->group_counts[axis];
    }
}

static void number_groups(struct simt_batch *batch)
{
    uint32_t items = group_items(batch->size);
    uint64_t id[3] = {batch->group[0], batch->group[1], batch->group[2]};

    for (unsigned group = 0, lane = 0; group < batch->packing; group++) {
        for (unsigned item = 0; item < items; item++, lane++) {
            for (unsigned axis = 0; axis < 3; axis++)
                batch->group_steps[axis][lane] = id[axis] - batch->group[axis];
        }
        step_group(batch, id, 1);
    }
}

static void measure(struct simt_batch *batch, uint64_t groups_left)
{
    bool resized = false;

    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t whole = batch->launch.group_size[axis];
        uint64_t left = batch->launch.global_size[axis] - batch->group[axis] * whole;
        uint32_t size = left < whole ? left : whole;

        resized |= size != batch->size[axis];
        batch->size[axis] = size;
    }
    if (resized)
        number_items(batch);
    /* In a single row of work-groups the steps never change. */
    if (batch->packing > 1 && (resized || batch->group_counts[1] * batch->group_counts[2] > 1))
        number_groups(batch);
    batch->groups = groups_left < batch->packing ? groups_left : batch->packing;
    batch->items = batch->groups * group_items(batch->size);
}

uint32_t simt_packing(const struct heddle_packet_launch *launch, bool packable)
{
    uint32_t items = group_items(launch->group_size);

    for (unsigned axis = 0; axis < 3; axis++)
        packable &= launch->global_size[axis] % launch->group_size[axis] == 0;
    return packable && !launch->local_size && items < HEDDLE_WARP_SIZE ? HEDDLE_WARP_SIZE / items
                                                                       : 1;
}

unsigned simt_warp_count(const struct heddle_packet_launch *launch)
{
    return (group_items(launch->group_size) + HEDDLE_WARP_SIZE - 1) / HEDDLE_WARP_SIZE;
}

void simt_batch_start(struct simt_batch *batch, const struct heddle_packet_launch *launch,
                      bool packable, uint64_t first_group, uint64_t groups_left)
{
    batch->launch = *launch;
    for (unsigned axis = 0; axis < 3; axis++) {
        batch->group_counts[axis] = 1 + (launch->global_size[axis] - 1) / launch->group_size[axis];
        batch->group[axis] = first_group % batch->group_counts[axis];
        first_group /= batch->group_counts[axis];
        batch->size[axis] = 0;
    }
    batch->packing = simt_packing(launch, packable);
    memset(batch->group_steps, 0, sizeof(batch->group_steps));
    measure(batch, groups_left);
}

void simt_batch_advance(struct simt_batch *batch, uint64_t groups_left)
{
    step_group(batch, batch->group, batch->groups);
    measure(batch, groups_left);
}

uint64_t simt_uniform_id(const struct simt_batch *batch, unsigned id, uint32_t first_item)
{
    const struct heddle_packet_launch *launch = &batch->launch;
    unsigned axis = id < HEDDLE_ID_DIMENSIONS ? id % 4 : 0;

    switch (id - axis) {
    case HEDDLE_ID_GLOBAL_SIZE:
        return launch->global_size[axis];
    case HEDDLE_ID_LOCAL_SIZE:
        return batch->size[axis];
    case HEDDLE_ID_ENQUEUED_SIZE:
        return launch->group_size[axis];
    case HEDDLE_ID_GROUP_COUNT:
        return batch->group_counts[axis];
    case HEDDLE_ID_GLOBAL_OFFSET:
        return launch->global_offset[axis];
    case HEDDLE_ID_DIMENSIONS:
        return launch->dimensions;
    case HEDDLE_ID_WARP:
        return first_item / HEDDLE_WARP_SIZE;
    default:
        return launch->printf_buffer;
    }
}
