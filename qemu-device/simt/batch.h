/* SPDX-License-Identifier: MIT */
/*
 * The work-items that a compute unit has in hand: one work-group, or as many small ones as share a
 * warp. They are numbered from 0, and each warp takes the next 32.
 */
#ifndef HEDDLE_SIMT_BATCH_H
#define HEDDLE_SIMT_BATCH_H

#include "qemu-device/simt/simt.h"
#include "uapi/heddle_isa.h"

struct simt_batch {
    struct heddle_packet_launch launch;
    uint64_t group_counts[3];
    /* How many work-groups may share the warp; 1 if they do not. */
    uint32_t packing;

    uint32_t groups;
    uint32_t items;
    /* The first work-group's id, and the size of each. */
    uint64_t group[3];
    uint32_t size[3];
    /* What each lane adds to that id. */
    uint64_t group_steps[3][HEDDLE_WARP_SIZE];
    uint16_t local_ids[3][SIMT_MAX_GROUP_SIZE];
};

uint32_t simt_packing(const struct heddle_packet_launch *launch, bool packable);
/* Of a whole work-group. */
unsigned simt_warp_count(const struct heddle_packet_launch *launch);

/* Makes the first batch of a run, and the next; given how many work-groups are left, not zero. */
void simt_batch_start(struct simt_batch *batch, const struct heddle_packet_launch *launch,
                      bool packable, uint64_t first_group, uint64_t groups_left);
void simt_batch_advance(struct simt_batch *batch, uint64_t groups_left);

static inline uint64_t simt_group_id(const struct simt_batch *batch, unsigned axis, unsigned lane)
{
    return batch->group[axis] + batch->group_steps[axis][lane];
}

static inline uint64_t simt_global_id(const struct simt_batch *batch, unsigned axis,
                                      size_t first_item, size_t lane)
{
    return batch->launch.global_offset[axis] +
           simt_group_id(batch, axis, lane) * batch->launch.group_size[axis] +
           batch->local_ids[axis][first_item + lane];
}

/* One of the HEDDLE_ID_* values that are the same for a whole warp. */
uint64_t simt_uniform_id(const struct simt_batch *batch, unsigned id, uint32_t first_item);

#endif
