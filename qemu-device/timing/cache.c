// SPDX-License-Identifier: MIT
#include "qemu-device/timing/cache.h"

#include <stdlib.h>

#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)
#define MAX_BUCKETS  (1U << 16)

struct cached_line {
    uint64_t number;
    uint32_t next;
    uint32_t sectors;
};

bool line_cache_init(struct line_cache *cache, uint32_t size)
{
    uint32_t buckets = 1;

    *cache = (struct line_cache){.capacity = size / LINE_SIZE};
    if (!cache->capacity)
        return true;
    while (buckets < cache->capacity && buckets < MAX_BUCKETS)
        buckets *= 2;
    cache->bucket_mask = buckets - 1;
    cache->lines = reallocarray(NULL, cache->capacity, sizeof(*cache->lines));
    cache->buckets = calloc(buckets, sizeof(*cache->buckets));
    return cache->lines && cache->buckets;
}

void line_cache_free(struct line_cache *cache)
{
    free(cache->buckets);
    free(cache->lines);
}

static uint32_t *bucket_of(const struct line_cache *cache, uint64_t line)
{
    return &cache->buckets[line * GOLDEN_RATIO >> 40 & cache->bucket_mask];
}

void line_cache_empty(struct line_cache *cache)
{
    for (uint32_t i = 0; i < cache->capacity && i < cache->fills; i++)
        *bucket_of(cache, cache->lines[i].number) = 0;
    cache->fills = 0;
}

/* Where the chain names a line, or where it ends. */
static uint32_t *find(const struct line_cache *cache, uint64_t line)
{
    uint32_t *link = bucket_of(cache, line);

    while (*link && cache->lines[*link - 1].number != line)
        link = &cache->lines[*link - 1].next;
    return link;
}

static struct cached_line *fill(struct line_cache *cache, uint64_t line)
{
    uint32_t index = cache->fills % cache->capacity, *bucket = bucket_of(cache, line);
    struct cached_line *victim = &cache->lines[index];

    if (cache->fills++ >= cache->capacity)
        *find(cache, victim->number) = victim->next;
    *victim = (struct cached_line){.number = line, .next = *bucket};
    *bucket = index + 1;
    return victim;
}

unsigned line_cache_fetch(struct line_cache *cache, uint64_t line, unsigned sectors)
{
    if (!cache->capacity || !sectors)
        return sectors;

    uint32_t found = *find(cache, line);
    struct cached_line *cached = found ? &cache->lines[found - 1] : fill(cache, line);
    unsigned missing = sectors & ~cached->sectors;

    cached->sectors |= sectors;
    return missing;
}
