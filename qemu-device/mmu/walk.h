/* SPDX-License-Identifier: MIT */
/* The page-table walker. The tables are the guest's, and may change or lie at any moment. */
#ifndef HEDDLE_MMU_WALK_H
#define HEDDLE_MMU_WALK_H

#include "qemu-device/host/host.h"
#include "uapi/heddle_mmu.h"

#include <stdbool.h>
#include <stdint.h>

struct vram {
    uint8_t *memory;
    uint64_t size;
};

/* Device addresses from first to last, both included. */
struct address_range {
    uint64_t first;
    uint64_t last;
};

/* Pages that follow one another in both address spaces, and have the same rights. */
struct extent {
    uint64_t start;
    uint64_t size;
    /* A bus address if flags has HEDDLE_PTE_HOST, or else an offset that lies within VRAM. */
    uint64_t target;
    uint64_t flags;
};

/*
 * Finds the page at an address, and joins to it those of its neighbours in the same table that
 * are wanted. False if the address is not mapped; a malformed entry also gets a complaint.
 */
bool walk_tables(const struct heddle_model_host *host, const struct vram *vram, uint64_t root,
                 uint64_t address, struct address_range wanted, struct extent *extent);

#endif
