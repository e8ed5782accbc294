/* SPDX-License-Identifier: MIT */
/* Decoded kernels, found by their text, and bounded in number and size. Thread-safe. */
#ifndef HEDDLE_SIMT_CACHE_H
#define HEDDLE_SIMT_CACHE_H

#include "qemu-device/simt/lanes.h"

#include <sys/queue.h>

#define SIMT_MAX_KERNELS 8192

/* Finds a kernel again for as long as it is cached, and does not keep it there. */
struct simt_kernel_id {
    uint64_t hash;
    /* No other kernel of this cache ever has the same, and none has zero. */
    uint64_t serial;
};

struct simt_kernel {
    struct simt_kernel_id id;
    struct simt_code code;
    const struct simt_lanes *lanes;

    /* The rest is the cache's. It holds one of the references while the kernel is listed. */
    atomic_uint references;
    TAILQ_ENTRY(simt_kernel) node;
};

struct simt_cache;

struct simt_cache *simt_cache_create(void);
/* Takes NULL. */
void simt_cache_destroy(struct simt_cache *cache);

/* These two give a reference. The first takes the text over, and gives NULL if memory ran out. */
struct simt_kernel *simt_kernel_get(struct simt_cache *cache, struct simt_text *text);
struct simt_kernel *simt_kernel_find(struct simt_cache *cache, struct simt_kernel_id id);
/* Takes NULL. */
void simt_kernel_put(struct simt_kernel *kernel);

#endif
