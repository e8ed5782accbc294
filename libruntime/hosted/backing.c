// SPDX-License-Identifier: MIT
/*
 * The memory behind buffers. An ordinary buffer moves as it does in the kernel: the card's mover
 * copies it to other pages.
 *
 * A managed one cannot, since nothing would tell of the CPU's next access. It is shared memory for
 * all of its life, and being in VRAM means that the same pages are overlaid there. So it takes its
 * room and comes on the card's faults, but the CPU reaches it without sending it back.
 */
#include "libruntime/hosted/hosted.h"

#include <sys/mman.h>

_Atomic uint64_t spilled_bytes;

static char *map_pages(uint64_t size, int flags)
{
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | flags, -1, 0);

    return memory == MAP_FAILED ? NULL : memory;
}

/* Aligned as it would be in VRAM, a buffer needs no more page tables after its eviction. */
static char *map_aligned_pages(uint64_t size)
{
    if (size < HEDDLE_LARGE_PAGE_SIZE)
        return map_pages(size, MAP_PRIVATE);
    char *wider = map_pages(size + HEDDLE_LARGE_PAGE_SIZE, MAP_PRIVATE);
    if (!wider)
        return NULL;

    uint64_t lead = -(uintptr_t)wider % HEDDLE_LARGE_PAGE_SIZE;
    if (lead)
        munmap(wider, lead);
    munmap(wider + lead + size, HEDDLE_LARGE_PAGE_SIZE - lead);
    madvise(wider + lead, size, MADV_HUGEPAGE);
    return wider + lead;
}

/* Free VRAM is always zero, and takes no host memory. What cannot be scrubbed is not reused. */
void vram_release(struct card *card, uint64_t offset, uint64_t size)
{
    if (heddle_hw_scrub(&card->hw, offset, size) == 0)
        vram_free(&card->vram, offset, size);
}

static int take_vram(struct vram *vram, uint64_t size, struct backing *backing)
{
    uint64_t offset;

    if (vram_allocate(vram, size, &offset) == 0) {
        backing->memory = vram->memory + offset;
        return 0;
    }
    backing->memory = map_pages(size, MAP_SHARED | MAP_NORESERVE);
    if (!backing->memory)
        return -ENOMEM;
    int error = vram_overlay(vram, backing->memory, size, &backing->overlay);
    if (error)
        munmap(backing->memory, size);
    return error;
}

static bool is_spilled(const struct buffer *buffer, const struct backing *backing)
{
    return !backing->in_vram && buffer->kind != BUFFER_HOST;
}

int backing_create(const struct buffer *buffer, bool in_vram, struct backing *backing)
{
    struct vram *vram = &buffer->file->card->vram;

    *backing = (struct backing){.in_vram = in_vram};
    if (buffer->kind == BUFFER_MANAGED)
        backing->memory = buffer->backing.memory ?: map_pages(buffer->size, MAP_SHARED);
    else if (in_vram)
        return take_vram(vram, buffer->size, backing);
    else if (buffer->kind == BUFFER_HOST)
        backing->memory = map_pages(buffer->size, MAP_PRIVATE);
    else
        backing->memory = map_aligned_pages(buffer->size);
    if (!backing->memory)
        return -ENOMEM;
    if (is_spilled(buffer, backing))
        spilled_bytes += buffer->size;
    return in_vram ? vram_overlay(vram, backing->memory, buffer->size, &backing->overlay) : 0;
}

void backing_free(const struct buffer *buffer, const struct backing *backing)
{
    struct card *card = buffer->file->card;

    if (is_spilled(buffer, backing))
        spilled_bytes -= buffer->size;
    if (backing->in_vram && !backing->overlay.count) {
        vram_release(card, backing->memory - card->vram.memory, buffer->size);
        return;
    }
    vram_free_overlay(&card->vram, &backing->overlay);
    if (buffer->kind != BUFFER_MANAGED || !buffer->references)
        munmap(backing->memory, buffer->size);
}

struct vram_block backing_block(const struct buffer *buffer, const struct backing *backing,
                                size_t index)
{
    uintptr_t base = backing->in_vram ? (uintptr_t)buffer->file->card->vram.memory : 0;

    if (backing->overlay.count)
        return backing->overlay.items[index];
    return (struct vram_block){(uintptr_t)backing->memory - base, buffer->size};
}

int backing_fill(const struct buffer *buffer, const struct backing *backing)
{
    const struct backing *vram = backing->in_vram ? backing : &buffer->backing;
    const struct backing *host = backing->in_vram ? &buffer->backing : backing;
    /* A list must lie within one page. */
    _Alignas(32) struct heddle_move move = {.flags = backing->in_vram ? 0 : HEDDLE_MOVE_TO_HOST};
    struct vram_block rest = {0};
    size_t index = 0;

    if (buffer->kind == BUFFER_MANAGED)
        return 0;
    int error = heddle_hw_move_begin(&buffer->file->card->hw);
    for (uint64_t done = 0; done < buffer->size && !error; done += move.size) {
        if (!rest.size)
            rest = backing_block(buffer, vram, index++);
        move.vram_offset = rest.offset;
        move.bus_address = (uintptr_t)host->memory + done;
        move.size = rest.size < HEDDLE_MOVE_MAX_SIZE ? rest.size : HEDDLE_MOVE_MAX_SIZE;
        error = heddle_hw_move(&buffer->file->card->hw, (uintptr_t)&move, 1);
        rest.offset += move.size;
        rest.size -= move.size;
    }
    return error;
}
