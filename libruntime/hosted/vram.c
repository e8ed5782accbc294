// SPDX-License-Identifier: MIT
/*
 * The card reaches a buffer through page tables, so its blocks may lie anywhere. The CPU needs them
 * in a row. VRAM is private memory, which can have huge pages but cannot be mapped twice, so a
 * buffer is one range of it wherever there is room. Any other has shared memory of its own, whose
 * pieces are mapped over its blocks too, as an overlay:
 *
 *     view    [ a  | b |  c  ]
 *     VRAM    [....| a  |......| b |..|  c  |....]
 */
#include "libruntime/hosted/vram.h"

#include "uapi/heddle_mmu.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Maps zeros that cost nothing until they are written. Returns NULL on failure. */
static char *map_zeros(char *address, uint64_t size)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED : 0);
    /* NOLINTNEXTLINE(clang-analyzer-unix.StdCLibraryFunctions): no block is empty. */
    char *memory = mmap(address, size, PROT_READ | PROT_WRITE, flags, -1, 0);

    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, size, MADV_HUGEPAGE);
    madvise(memory, size, MADV_WIPEONFORK);
    return memory;
}

int vram_init(struct vram *vram, uint64_t size)
{
    uint64_t pages = size / HEDDLE_PAGE_SIZE;

    *vram = (struct vram){.memory = map_zeros(vram->memory, size), .taken = calloc(pages, 1)};
    if (!vram->memory || !vram->taken)
        return -ENOMEM;
    vram->pages = vram->free_pages = pages;
    return 0;
}

static uint64_t next_free(const struct vram *vram, uint64_t page)
{
    const uint8_t *found = memchr(vram->taken + page, 0, vram->pages - page);

    return found ? (uint64_t)(found - vram->taken) : vram->pages;
}

static void take(struct vram *vram, uint64_t page, uint64_t count)
{
    memset(vram->taken + page, 1, count);
    vram->free_pages -= count;
}

static bool find_range(struct vram *vram, uint64_t size, uint64_t *first)
{
    uint64_t count = size / HEDDLE_PAGE_SIZE;
    /* An aligned buffer can be mapped with large pages. */
    uint64_t step = size < HEDDLE_LARGE_PAGE_SIZE ? 1 : HEDDLE_LARGE_PAGE_SIZE / HEDDLE_PAGE_SIZE;
    uint64_t page = vram->first_free = next_free(vram, vram->first_free);

    for (;;) {
        page = (page + step - 1) / step * step;
        if (page > vram->pages || count > vram->pages - page)
            return false;
        const uint8_t *obstacle = memrchr(vram->taken + page, 1, count);
        if (!obstacle)
            break;
        page = next_free(vram, obstacle - vram->taken);
    }
    *first = page;
    return true;
}

int vram_allocate(struct vram *vram, uint64_t size, uint64_t *offset)
{
    uint64_t page;

    if (!find_range(vram, size, &page))
        return -ENOMEM;
    take(vram, page, size / HEDDLE_PAGE_SIZE);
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

/* Takes some pages, and puts a piece of the view in their place. */
static bool add_block(struct vram *vram, struct vram_blocks *blocks, char *piece, uint64_t page,
                      uint64_t count)
{
    struct vram_block block = {page * HEDDLE_PAGE_SIZE, count * HEDDLE_PAGE_SIZE};

    /* The array doubles whenever its length is a power of two. */
    if (!(blocks->count & (blocks->count - 1))) {
        void *items = reallocarray(blocks->items, 2 * blocks->count + 1, sizeof(block));

        if (!items)
            return false;
        blocks->items = items;
    }
    take(vram, page, count);
    blocks->items[blocks->count++] = block;
    /* With an old size of zero, this maps the same pages again. */
    return mremap(piece, 0, block.size, MREMAP_MAYMOVE | MREMAP_FIXED,
                  vram->memory + block.offset) != MAP_FAILED;
}

void vram_free_overlay(struct vram *vram, const struct vram_blocks *blocks)
{
    for (size_t i = 0; i < blocks->count; i++) {
        const struct vram_block *block = &blocks->items[i];

        /* What cannot be zeroed is not reused. */
        if (map_zeros(vram->memory + block->offset, block->size))
            vram_free(vram, block->offset, block->size);
    }
    free(blocks->items);
}

/* Large holes go first, since each block is a mapping, and a process may have only so many. */
static bool fill_holes(struct vram *vram, char *view, uint64_t size, struct vram_blocks *blocks)
{
    uint64_t left = size / HEDDLE_PAGE_SIZE;

    if (left > vram->free_pages)
        return false;
    for (uint64_t least = left; left; least = (least + 3) / 4) {
        for (uint64_t page = vram->first_free, end;
             left && (page = next_free(vram, page)) < vram->pages; page = end) {
            uint64_t most = left < vram->pages - page ? left : vram->pages - page;
            const uint8_t *obstacle = memchr(vram->taken + page, 1, most);

            end = obstacle ? (uint64_t)(obstacle - vram->taken) : page + most;
            if (end - page < least && end - page < left)
                continue;
            if (!add_block(vram, blocks, view + size - left * HEDDLE_PAGE_SIZE, page, end - page))
                return false;
            left -= end - page;
        }
    }
    return true;
}

int vram_overlay(struct vram *vram, char *view, uint64_t size, struct vram_blocks *blocks)
{
    uint64_t page;

    *blocks = (struct vram_blocks){0};
    if (find_range(vram, size, &page) ? add_block(vram, blocks, view, page, size / HEDDLE_PAGE_SIZE)
                                      : fill_holes(vram, view, size, blocks))
        return 0;
    vram_free_overlay(vram, blocks);
    return -ENOMEM;
}
