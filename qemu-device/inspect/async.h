/* SPDX-License-Identifier: MIT */
/*
 * Finds misuse of asynchronous copies. On this card they are done at once, so a misuse does no harm
 * and must be found by the rules: every work-item makes the same copies and waits, in the same
 * order and with the same arguments; and a copy owns its memory until it has been waited for.
 */
#ifndef HEDDLE_INSPECT_ASYNC_H
#define HEDDLE_INSPECT_ASYNC_H

#include "qemu-device/inspect/findings.h"

#define ASYNC_MAX_CALLS 4096

/* A copy or a wait, as the first work-item to reach it made it. */
struct async_call {
    struct race_access deed;
    /* A wait has only the event, which is a digest of its list. */
    uint64_t operands[HEDDLE_COPY_OPERAND_COUNT];
    /* Those of a copy. */
    uint64_t event;
    bool is_awaited;
    bool is_wait;
    /* How many work-items have made it. */
    uint16_t callers;
};

struct async_listener {
    void (*report)(void *opaque, struct suspicion suspicion);
    void *opaque;
};

/* The state of one work-group. */
struct async_copies {
    struct async_listener listener;
    /* In order: the copies that are not complete, and the wait that some work-items are in. */
    struct async_call calls[ASYNC_MAX_CALLS];
    unsigned count;
    /* How many of those each work-item has made, and whether it is doing its share of the last. */
    uint16_t made[SIMT_MAX_GROUP_SIZE];
    bool is_copying[SIMT_MAX_GROUP_SIZE];
    uint64_t last_event;
    /* The work-items are out of step, or made too many calls, and nothing more can be told. */
    bool has_lost_track;
};

/* The state must start zeroed. */
void async_begin_group(struct async_copies *copies, struct async_listener listener);
/* For when no work-item can catch up: each has ended, or waits at a barrier. */
void async_report_missed(struct async_copies *copies, unsigned items);
void async_end_group(struct async_copies *copies, unsigned items);

/* The operands' pointers are plain. Returns the copy's event. */
uint64_t async_copy(struct async_copies *copies, const struct race_access *deed,
                    const uint64_t operands[HEDDLE_COPY_OPERAND_COUNT]);
void async_wait(struct async_copies *copies, const struct race_access *deed, const uint64_t *events,
                unsigned count, unsigned items);

/* A copy that the work-item has begun and not waited for, which its access disturbs; or NULL. */
const struct race_access *async_find_user(const struct async_copies *copies,
                                          const struct race_access *deed, uint64_t address);

#endif
