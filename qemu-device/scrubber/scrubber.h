/* SPDX-License-Identifier: MIT */
/* The scrubber zeroes VRAM for the driver, with or without firmware. */
#ifndef HEDDLE_SCRUBBER_H
#define HEDDLE_SCRUBBER_H

#include "qemu-device/host/host.h"

#include <stdatomic.h>

struct scrubber {
    const struct heddle_model_host *host;
    uint64_t vram_size;
    struct host_thread thread;

    /* The registers. */
    _Atomic uint64_t offset;
    _Atomic uint64_t size;
    _Atomic uint64_t state;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    /* What it is zeroing; the registers may change meanwhile. */
    uint64_t busy_offset;
    uint64_t busy_size;
    bool exiting;
};

bool scrubber_init(struct scrubber *scrubber, const struct heddle_model_host *host,
                   uint64_t vram_size);
void scrubber_finish(struct scrubber *scrubber);

/* False, and nothing changes, if it is still busy. */
bool scrubber_start(struct scrubber *scrubber, uint64_t size);
/* Restores the registers. A scrub in progress runs to its end; false if there is one. */
bool scrubber_reset(struct scrubber *scrubber);
void scrubber_wait(struct scrubber *scrubber);

#endif
