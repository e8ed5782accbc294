/* SPDX-License-Identifier: MIT */
/* Hands out contiguous ranges of VRAM, so that the CPU can reach a buffer by a plain pointer. */
#ifndef HEDDLE_HOSTED_VRAM_H
#define HEDDLE_HOSTED_VRAM_H

#include <stdint.h>

struct vram {
    /* A byte a page, nonzero if it is taken: memchr() then does the searching. */
    uint8_t *taken;
    uint64_t pages;
    uint64_t free_pages;
    /* No page below this one is free. */
    uint64_t first_free;
};

/* Sizes are whole pages. Both return 0 or -ENOMEM. */
int vram_init(struct vram *vram, uint64_t size);
int vram_allocate(struct vram *vram, uint64_t size, uint64_t *offset);
void vram_free(struct vram *vram, uint64_t offset, uint64_t size);

#endif
