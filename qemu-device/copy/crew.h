/* SPDX-License-Identifier: MIT */
/*
 * Moves the bytes of a large copy. One core cannot fill the host's memory bus, so a second thread
 * takes a share; and what is larger than the caches goes around them.
 */
#ifndef HEDDLE_COPY_CREW_H
#define HEDDLE_COPY_CREW_H

#include "qemu-device/host/host.h"

#define CREW_GRAINS 256
/* From this size on, a copy is worth giving to a crew. */
#define CREW_LARGE_SIZE (UINT64_C(16) << 20)

/* For one engine's thread. It starts its helper at the first need. */
struct crew {
    struct host_thread helper;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct grain {
        uint8_t *to;
        const uint8_t *from;
        size_t size;
    } grains[CREW_GRAINS];
    /* Grains that have been added, that may be taken, that have been, and that are being moved. */
    unsigned added, offered, taken, moving;
    bool exiting;
};

void crew_init(struct crew *crew);
void crew_finish(struct crew *crew);

/* Both sides must stay mapped until crew_flush(), and the bytes are moved by then. */
void crew_add(struct crew *crew, const struct heddle_model_host *host, uint8_t *to,
              const uint8_t *from, size_t size);
void crew_flush(struct crew *crew, const struct heddle_model_host *host);

#endif
