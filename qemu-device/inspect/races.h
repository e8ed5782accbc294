/* SPDX-License-Identifier: MIT */
/*
 * Finds data races. Two accesses are ordered if one work-item made both, if a barrier of their
 * work-group or their warp lies between them, or if a release follows the first and an acquire
 * precedes the second. Any release is taken to pair with any later acquire, which may hide a race
 * but never invents one. Only one work-group runs at any time, so the time of an access tells whose
 * it was.
 */
#ifndef HEDDLE_INSPECT_RACES_H
#define HEDDLE_INSPECT_RACES_H

#include "qemu-device/simt/simt.h"
#include "uapi/heddle_isa.h"

#include <stdbool.h>
#include <stdint.h>

#define RACES_CACHED_PAGES 256

/* When a barrier last ordered each kind of memory. */
struct fence_times {
    uint32_t global;
    uint32_t local;
};

/* A release takes effect at an atomic write after it, and an acquire at an atomic read before it.
 */
struct item_times {
    uint32_t releasing;
    uint32_t released;
    uint32_t acquiring;
    uint32_t acquired;
    /* The address of its last atomic read, and of the lock that it may hold. */
    uint64_t polled;
    uint64_t lock;
};

/* A stretch of time in which one work-group ran. Most have only one. */
struct race_turn {
    uint32_t start;
    uint32_t group;
    /* The work-group's first turn, which has the latest that any of its work-items has released. */
    uint32_t first;
    uint32_t released;
};

/* A work-group's state. It starts zeroed, and may serve a later work-group as it is. */
struct race_group {
    struct fence_times fences;
    struct fence_times warp_fences[SIMT_MAX_GROUP_SIZE / HEDDLE_WARP_SIZE];
    struct item_times items[SIMT_MAX_GROUP_SIZE];
    /* The latest that any work-item has acquired, and what a barrier has passed on to all. */
    uint32_t last_acquired;
    uint32_t all_acquired;
    /* When it began, and its first turn. */
    uint32_t start;
    uint32_t first_turn;
    /* Keeps its local memory apart from that of other work-groups. */
    uint32_t local_space;
};

/* It starts zeroed. */
struct races {
    /* Time moves on with each turn, barrier and release. */
    uint32_t now;
    struct race_group *group;
    struct race_turn *turns;
    uint32_t turn_count;
    uint32_t turn_capacity;
    uint32_t local_spaces;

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
void races_begin_group(struct races *races, struct race_group *group, uint64_t number);
void races_resume_group(struct races *races, struct race_group *group);
/* All of the work-group has passed a barrier with these HEDDLE_FENCE_* flags. */
void races_pass_barrier(struct races *races, unsigned fences);

/* A work-item announces these HEDDLE_ORDER_* bits. */
void races_order(struct races *races, uint32_t item, unsigned order);

/* The bytes of an access, or some of them. */
struct race_range {
    uint64_t address;
    uint32_t size;
    /* What it writes, or NULL; and a bit for each byte of that which is only padding. */
    const uint8_t *value;
    const uint8_t *padding;
    /* It is part of an asynchronous copy, which any work-item might have been given to do. */
    bool is_shared_out;
};

/* Notes an access of the current work-group. True if it races with an earlier one. */
bool races_note(struct races *races, const struct race_range *range,
                const struct race_access *access, struct race_access *other);

#endif
