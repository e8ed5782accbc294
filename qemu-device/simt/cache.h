/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_SIMT_CACHE_H
#define HEDDLE_SIMT_CACHE_H

#include "qemu-device/simt/lanes.h"

#include <sys/queue.h>

struct simt_program {
    struct simt_code code;
    const struct simt_lanes *lanes;
    /* No other program of this cache ever has the same. */
    uint64_t serial;

    /* The rest is the cache's. It holds one of the references while the program is listed. */
    atomic_uint references;
    TAILQ_ENTRY(simt_program) node;
    uint64_t hash;
    uint32_t entry;
    uint32_t words[];
};

#endif
