/* SPDX-License-Identifier: MIT */
/*
 * Finds data races. Two accesses are ordered if one work-item made both, or if a barrier of their
 * work-group lies between them. Work-groups must run one at a time, in order.
 */
#ifndef HEDDLE_INSPECT_RACES_H
#define HEDDLE_INSPECT_RACES_H

#include <stdbool.h>
#include <stdint.h>

#define RACES_CACHED_PAGES 256

/* It starts zeroed. */
struct races {
    /* Time moves on with each work-group and each barrier. */
    uint32_t now;
    uint32_t global_fence;
    uint32_t local_fence;
    uint32_t *group_starts;
    uint32_t group_count;
    uint32_t group_capacity;

    void *pages;
    struct history_page *cached[RACES_CACHED_PAGES];
    uint64_t memory;
    /* Memory or time ran out, and nothing is found from then on. */
    bool has_given_up;
};

struct race_access {
    uint64_t group;
    /* The linear local id. */
    uint32_t item;
    uint32_t pc;
    /* As in uapi/heddle_check.h. */
    uint64_t access;
};

void races_finish(struct races *races);
void races_begin_group(struct races *races);
/* All of the work-group has passed a barrier with these HEDDLE_FENCE_* flags. */
void races_pass_barrier(struct races *races, unsigned fences);

/* Notes an access of the current work-group. True if it races with an earlier one. */
bool races_note(struct races *races, uint64_t address, const struct race_access *access,
                struct race_access *other);

#endif
