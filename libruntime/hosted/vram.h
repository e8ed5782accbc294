/* SPDX-License-Identifier: MIT */
/* A card's VRAM, and its allocator. Offsets and sizes are whole pages. */
#ifndef HEDDLE_HOSTED_VRAM_H
#define HEDDLE_HOSTED_VRAM_H

#include <stddef.h>
#include <stdint.h>

struct vram {
    char *memory;
    /* A byte a page, nonzero if it is taken: memchr() then does the searching. */
    uint8_t *taken;
    uint64_t pages;
    uint64_t free_pages;
    /* No page below this one is free. */
    uint64_t first_free;
};

struct vram_block {
    uint64_t offset;
    uint64_t size;
};

/* A buffer's blocks, in order. */
struct vram_blocks {
    struct vram_block *items;
    size_t count;
};

/* Those that return an int give 0 or -ENOMEM. */

/* Makes all of it free and zero. It keeps its address if it had one, as it has in a forked child.
 */
int vram_init(struct vram *vram, uint64_t size);

/* One range. It must be zero again when it is freed. */
int vram_allocate(struct vram *vram, uint64_t size, uint64_t *offset);
void vram_free(struct vram *vram, uint64_t offset, uint64_t size);

/* Takes whichever blocks are free, and makes them the same pages as some shared memory. */
int vram_overlay(struct vram *vram, char *view, uint64_t size, struct vram_blocks *blocks);
/* The blocks become zero, and the view keeps its bytes. */
void vram_free_overlay(struct vram *vram, const struct vram_blocks *blocks);

#endif
