/* SPDX-License-Identifier: MIT */
/*
 * A cache of lines with four sectors. It is fully associative, and the oldest line goes first, so
 * what hits does not depend on where buffers happen to be allocated.
 */
#ifndef HEDDLE_TIMING_CACHE_H
#define HEDDLE_TIMING_CACHE_H

#include <stdbool.h>
#include <stdint.h>

#define LINE_SIZE 128

struct line_cache {
    uint32_t capacity;
    uint32_t bucket_mask;
    uint64_t fills;
    struct cached_line *lines;
    /* The first line of each chain, counted from 1. */
    uint32_t *buckets;
};

/* False if memory ran out. Either way, it must be freed. A size of zero never hits. */
bool line_cache_init(struct line_cache *cache, uint32_t size);
void line_cache_free(struct line_cache *cache);
void line_cache_empty(struct line_cache *cache);

/* Brings in a set of a line's sectors, and returns those that were missing. */
unsigned line_cache_fetch(struct line_cache *cache, uint64_t line, unsigned sectors);

#endif
