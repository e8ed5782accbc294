// SPDX-License-Identifier: MIT
#include "tools/hosted/vram.h"

#include "uapi/heddle_mmu.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

int vram_init(struct vram *vram, uint64_t size)
{
    uint64_t pages = size / HEDDLE_PAGE_SIZE;

    *vram = (struct vram){.taken = calloc(pages, 1), .pages = pages, .free_pages = pages};
    return vram->taken ? 0 : -ENOMEM;
}

static uint64_t next_free(const struct vram *vram, uint64_t page)
{
    const uint8_t *found = memchr(vram->taken + page, 0, vram->pages - page);

    return found ? (uint64_t)(found - vram->taken) : vram->pages;
}

int vram_allocate(struct vram *vram, uint64_t size, uint64_t *offset)
{
    uint64_t count = size / HEDDLE_PAGE_SIZE;
    /* An aligned buffer can be mapped with large pages. */
    uint64_t step = size < HEDDLE_LARGE_PAGE_SIZE ? 1 : HEDDLE_LARGE_PAGE_SIZE / HEDDLE_PAGE_SIZE;
    uint64_t page = vram->first_free = next_free(vram, vram->first_free);

    for (;;) {
        page = (page + step - 1) / step * step;
        if (page > vram->pages || count > vram->pages - page)
            return -ENOMEM;
        const uint8_t *obstacle = memrchr(vram->taken + page, 1, count);
        if (!obstacle)
            break;
        page = next_free(vram, obstacle - vram->taken);
    }
    memset(vram->taken + page, 1, count);
    vram->free_pages -= count;
    *offset = page * HEDDLE_PAGE_SIZE;
    return 0;
}

void vram_free(struct vram *vram, uint64_t offset, uint64_t size)
{
    uint64_t page = offset / HEDDLE_PAGE_SIZE, count = size / HEDDLE_PAGE_SIZE;

    memset(vram->taken + page, 0, count);
    vram->free_pages += count;
    if (page < vram->first_free)
        vram->first_free = page;
}
