/* SPDX-License-Identifier: MIT */
/* Blocks of memory that a card can reach. Small ones share regions, so they cost no ioctl. */
#ifndef HEDDLE_CORE_HEAP_H
#define HEDDLE_CORE_HEAP_H

#include "libruntime/core/base/list.h"

#include <pthread.h>
#include <stdint.h>

#define BLOCK_ALIGNMENT 128
/* Blocks of 128 bytes, 256 bytes and so on up to 4 MiB can come from slabs. */
#define HEAP_SIZE_CLASSES 16
/* At most so much is kept for reuse of each large size, which only commands have. */
#define HEAP_SPARE_SIZE (32U << 20)

struct client;

enum placement {
    PLACE_VRAM,     /* the application's buffers */
    PLACE_HOST,     /* those that it wants in host memory */
    PLACE_COMMANDS, /* host memory for packets and staging, away from the buffers */
    PLACE_CODE,     /* VRAM that the card may execute but not write */
    PLACE_COUNT,
};

/* A zeroed block is empty, and may be freed. */
struct block {
    uint64_t address;
    struct region *region;
    struct slab *slab;
};

struct heap {
    pthread_mutex_t lock;
    /* The slabs that have room. */
    struct list slabs[PLACE_COUNT][HEAP_SIZE_CLASSES];
};

void heap_init(struct heap *heap);
/* Frees the slabs that are empty. Once every block has been freed, that leaves nothing. */
void heap_trim(struct heap *heap);

/* These return false, and leave the block empty, if there is no room or pinning is refused. */
bool block_allocate(struct block *block, struct client *client, enum placement placement,
                    uint64_t size);
bool block_pin(struct block *block, struct client *client, void *start, size_t size, bool writable);

/* Makes a whole region, which may be NULL, a block. */
bool block_adopt(struct block *block, struct region *region);

/* Where the CPU can reach an allocated block, or NULL. */
void *block_map(const struct block *block);
/* Ends that. Only a block for VRAM needs it, as it may be unable to move until then. */
void block_unmap(const struct block *block);
/* Allocates and maps, or returns NULL and leaves the block empty. */
void *block_allocate_mapped(struct block *block, struct client *client, enum placement placement,
                            uint64_t size);

void block_free(struct block *block);

#endif
