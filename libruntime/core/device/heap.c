// SPDX-License-Identifier: MIT
/*
 * A small block is a slot in a slab: a region cut into equal parts whose size is a power of two.
 * Each placement keeps, for each size, the slabs that have room. A large block is a whole region.
 */
#include "libruntime/core/device/heap.h"

#include "libruntime/core/base/numbers.h"
#include "libruntime/core/device/context.h"

#include <stdlib.h>

#define MIN_SLAB_SIZE (128 * KIB)
/* Other GPUs space their buffers so, and programs that overrun a tiny one get away with it. */
#define MIN_BUFFER_SLOT 512
#define HOST_FLAGS      (DRM_HEDDLE_BO_HOST | DRM_HEDDLE_BO_PRIVATE)

struct slab {
    struct list link;
    struct list *with_room;
    struct region *region;
    uint32_t slot_size;
    uint32_t slot_count;
    uint32_t free_count;
    uint16_t free_slots[];
};

static const struct {
    uint32_t bo_flags;
    uint32_t rights;
    uint64_t smallest_slot;
    /* A larger block gets a region of its own, and with it a gap on each side. */
    uint64_t largest_slot;
} rules[PLACE_COUNT] = {
    [PLACE_VRAM] = {0, DRM_HEDDLE_BIND_WRITE, MIN_BUFFER_SLOT, 16 * KIB},
    [PLACE_HOST] = {HOST_FLAGS, DRM_HEDDLE_BIND_WRITE, MIN_BUFFER_SLOT, 16 * KIB},
    [PLACE_COMMANDS] = {HOST_FLAGS, DRM_HEDDLE_BIND_WRITE, BLOCK_ALIGNMENT,
                        BLOCK_ALIGNMENT << (HEAP_SIZE_CLASSES - 1)},
    [PLACE_CODE] = {DRM_HEDDLE_BO_PRIVATE, DRM_HEDDLE_BIND_EXEC, HEDDLE_PAGE_SIZE, 16 * KIB},
};

static struct region *place_region(struct client *client, enum placement placement, uint64_t size)
{
    return region_create(client, size, 0, rules[placement].bo_flags, rules[placement].rights);
}

static void add_slab(struct client *client, enum placement placement, uint32_t slot_size,
                     struct list *with_room)
{
    uint32_t count = larger(MIN_SLAB_SIZE / slot_size, 1);
    struct slab *slab = malloc(sizeof(*slab) + count * sizeof(slab->free_slots[0]));
    if (!slab)
        return;
    *slab = (struct slab){.with_room = with_room,
                          .region = place_region(client, placement, (uint64_t)count * slot_size),
                          .slot_size = slot_size,
                          .slot_count = count,
                          .free_count = count};
    if (!slab->region) {
        free(slab);
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        slab->free_slots[i] = count - 1 - i;
    list_append(with_room, &slab->link);
}

static void destroy_slab(struct slab *slab)
{
    region_destroy(slab->region);
    free(slab);
}

void heap_init(struct heap *heap)
{
    pthread_mutex_init(&heap->lock, NULL);
    for (unsigned placement = 0; placement < PLACE_COUNT; placement++)
        for (unsigned class = 0; class < HEAP_SIZE_CLASSES; class++)
            list_init(&heap->slabs[placement][class]);
}

static void trim_list(struct list *slabs)
{
    for (struct list *link = slabs->next; link != slabs;) {
        struct slab *slab = CONTAINER_OF(link, struct slab, link);

        link = link->next;
        if (slab->free_count == slab->slot_count) {
            list_remove(&slab->link);
            destroy_slab(slab);
        }
    }
}

void heap_trim(struct heap *heap)
{
    pthread_mutex_lock(&heap->lock);
    for (unsigned placement = 0; placement < PLACE_COUNT; placement++)
        for (unsigned class = 0; class < HEAP_SIZE_CLASSES; class++)
            trim_list(&heap->slabs[placement][class]);
    pthread_mutex_unlock(&heap->lock);
}

static void take_slot(struct block *block, struct client *client, enum placement placement,
                      uint64_t size)
{
    unsigned class = order_of(align_up(size, BLOCK_ALIGNMENT) / BLOCK_ALIGNMENT);
    struct list *with_room = &client->heap.slabs[placement][class];

    pthread_mutex_lock(&client->heap.lock);
    if (list_is_empty(with_room))
        add_slab(client, placement, BLOCK_ALIGNMENT << class, with_room);
    if (!list_is_empty(with_room)) {
        struct slab *slab = CONTAINER_OF(with_room->next, struct slab, link);
        uint64_t offset = (uint64_t)slab->free_slots[--slab->free_count] * slab->slot_size;
        *block = (struct block){slab->region->address + offset, slab->region, slab};
        if (!slab->free_count)
            list_remove(&slab->link);
    }
    pthread_mutex_unlock(&client->heap.lock);
}

/* Keeps a few slabs with room, so that a steady flow of commands never reaches the driver. */
static bool has_enough_spares(const struct slab *slab)
{
    const struct list *with_room = slab->with_room;
    unsigned wanted = slab->slot_count > 1 ? 4 : HEAP_SPARE_SIZE / larger(slab->slot_size, MIB) + 1;

    for (const struct list *link = with_room->next; link != with_room && wanted; link = link->next)
        wanted--;
    return !wanted;
}

static void return_slot(struct slab *slab, uint64_t address)
{
    struct heap *heap = &slab->region->client->heap;

    pthread_mutex_lock(&heap->lock);
    if (!slab->free_count)
        list_append(slab->with_room, &slab->link);
    slab->free_slots[slab->free_count++] = (address - slab->region->address) / slab->slot_size;
    bool surplus = slab->free_count == slab->slot_count && has_enough_spares(slab);
    if (surplus)
        list_remove(&slab->link);
    pthread_mutex_unlock(&heap->lock);
    if (surplus)
        destroy_slab(slab);
}

bool block_adopt(struct block *block, struct region *region)
{
    *block = (struct block){.address = region ? region->address : 0, .region = region};
    return region;
}

bool block_allocate(struct block *block, struct client *client, enum placement placement,
                    uint64_t size)
{
    if (size > rules[placement].largest_slot)
        return block_adopt(block, place_region(client, placement, size));
    *block = (struct block){0};
    take_slot(block, client, placement, larger(size, rules[placement].smallest_slot));
    return block->region;
}

bool block_pin(struct block *block, struct client *client, void *start, size_t size, bool writable)
{
    *block = (struct block){.region = region_pin(client, start, size, writable)};
    if (block->region)
        block->address = block->region->address + (uintptr_t)start % HEDDLE_PAGE_SIZE;
    return block->region;
}

void *block_map(const struct block *block)
{
    char *mapped = region_map(block->region);
    return mapped ? mapped + (block->address - block->region->address) : NULL;
}

void block_unmap(const struct block *block)
{
    region_unmap(block->region);
}

void *block_allocate_mapped(struct block *block, struct client *client, enum placement placement,
                            uint64_t size)
{
    void *mapped = block_allocate(block, client, placement, size) ? block_map(block) : NULL;
    if (!mapped)
        block_free(block);
    return mapped;
}

void block_free(struct block *block)
{
    if (block->slab)
        return_slot(block->slab, block->address);
    else if (block->region)
        region_destroy(block->region);
    *block = (struct block){0};
}
