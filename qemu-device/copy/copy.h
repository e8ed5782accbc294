/* SPDX-License-Identifier: MIT */
/* A copy engine: it copies and fills boxes of bytes, a chunk at a time. */
#ifndef HEDDLE_COPY_H
#define HEDDLE_COPY_H

#include "qemu-device/copy/crew.h"
#include "qemu-device/engine/engine.h"

/* A copy or a fill in progress. */
struct transfer {
    bool is_fill;
    bool is_large;
    struct heddle_surface dst;
    struct heddle_surface src;
    uint64_t dst_last;
    uint64_t src_last;
    uint64_t size[3];
    /* The next byte, row and slice. */
    uint64_t at[3];
};

struct copy_engine {
    struct engine *engine;
    struct crew crew;
    struct transfer transfers[HEDDLE_MAX_QUEUES];
};

bool copy_engine_init(struct copy_engine *copier, unsigned kind, struct mmu *mmu,
                      struct engine_listener listener);
void copy_engine_finish(struct copy_engine *copier);

/*
 * Takes the slot's packet. HEDDLE_STATUS_PENDING means that it is ready for engine_start(). One
 * that takes less time than waking a thread is done on the spot, through the caller's port.
 */
struct outcome copy_engine_prepare(struct copy_engine *copier, struct slot *slot, bool is_fill,
                                   struct port *port);

#endif
