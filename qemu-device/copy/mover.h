/* SPDX-License-Identifier: MIT */
/*
 * The mover copies pages between VRAM and the bus, for a driver that evicts a buffer or brings it
 * back. It uses neither the firmware nor the MMU, so it works whatever state the queues are in.
 */
#ifndef HEDDLE_COPY_MOVER_H
#define HEDDLE_COPY_MOVER_H

#include "qemu-device/copy/crew.h"
#include "qemu-device/link/link.h"
#include "qemu-device/mmu/walk.h"

struct mover {
    const struct link *link;
    struct vram vram;
    struct host_thread thread;

    /* The registers. */
    _Atomic uint64_t list;
    _Atomic uint64_t count;
    _Atomic uint64_t state;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    /* What it is moving; the registers may change meanwhile. */
    uint64_t busy_list;
    uint64_t busy_count;
    bool exiting;

    /* The thread's own: host memory that stays open until the crew has moved its bytes. */
    struct crew crew;
    struct link_window windows[CREW_GRAINS];
    unsigned window_count;
};

/* The mover must be zeroed memory. False if there is no thread to be had. */
bool mover_init(struct mover *mover, const struct link *link, struct vram vram);
void mover_finish(struct mover *mover);

/* False, and nothing changes, if it is still busy. */
bool mover_start(struct mover *mover, uint64_t count);
/* Restores the registers, but for the state. A move in progress runs to its end. */
void mover_reset(struct mover *mover);
bool mover_is_busy(const struct mover *mover);
void mover_wait(struct mover *mover);

#endif
