// SPDX-License-Identifier: MIT
/* Programs are found by their bytes, so code that has changed is simply another program. */
#include "qemu-device/simt/cache.h"

#include "qemu-device/simt/lookahead.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define MAX_PROGRAMS 256
#define MAX_BYTES    (UINT64_C(128) << 20)

struct simt_cache {
    const struct simt_lanes *lanes;
    _Atomic uint64_t last_serial;
    pthread_mutex_t lock;
    /* The most recently used is first. */
    TAILQ_HEAD(program_list, simt_program) programs;
    unsigned count;
    uint64_t bytes;
};

static uint64_t bytes_of(const struct simt_program *program)
{
    return 2 * (uint64_t)program->code.size +
           program->code.op_count * (sizeof(struct simt_op) + sizeof(struct simt_lookahead));
}

struct simt_cache *simt_cache_create(void)
{
    struct simt_cache *cache = calloc(1, sizeof(*cache));

    if (!cache)
        return NULL;
    cache->lanes = simt_lanes(false);
    pthread_mutex_init(&cache->lock, NULL);
    TAILQ_INIT(&cache->programs);
    return cache;
}

static void evict_oldest(struct simt_cache *cache)
{
    struct simt_program *program = TAILQ_LAST(&cache->programs, program_list);

    TAILQ_REMOVE(&cache->programs, program, node);
    cache->count--;
    cache->bytes -= bytes_of(program);
    simt_program_put(program);
}

void simt_cache_destroy(struct simt_cache *cache)
{
    while (cache->count)
        evict_oldest(cache);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

static struct simt_program *find(struct simt_cache *cache, uint64_t hash, const void *code,
                                 uint32_t size, uint32_t entry)
{
    struct simt_program *program;

    pthread_mutex_lock(&cache->lock);
    TAILQ_FOREACH (program, &cache->programs, node) {
        if (program->hash == hash && program->entry == entry && program->code.size == size &&
            !memcmp(program->words, code, size)) {
            TAILQ_REMOVE(&cache->programs, program, node);
            TAILQ_INSERT_HEAD(&cache->programs, program, node);
            program->references++;
            break;
        }
    }
    pthread_mutex_unlock(&cache->lock);
    return program;
}

static void insert(struct simt_cache *cache, struct simt_program *program)
{
    if (bytes_of(program) > MAX_BYTES)
        return;

    pthread_mutex_lock(&cache->lock);
    while (cache->count == MAX_PROGRAMS || cache->bytes + bytes_of(program) > MAX_BYTES)
        evict_oldest(cache);
    TAILQ_INSERT_HEAD(&cache->programs, program, node);
    cache->count++;
    cache->bytes += bytes_of(program);
    program->references++;
    pthread_mutex_unlock(&cache->lock);
}

struct simt_program *simt_program_get(struct simt_cache *cache, const void *code, uint32_t size,
                                      uint32_t entry)
{
    struct simt_program *program = find(cache, XXH3_64bits(code, size), code, size, entry);

    if (program)
        return program;
    program = calloc(1, sizeof(*program) + size);
    if (!program)
        return NULL;
    memcpy(program->words, code, size);
    program->hash = XXH3_64bits(program->words, size);
    program->entry = entry;
    program->lanes = cache->lanes;
    program->serial = ++cache->last_serial;
    program->references = 1;
    if (!simt_code_decode(&program->code, program->words, size, entry)) {
        simt_code_free(&program->code);
        free(program);
        return NULL;
    }
    insert(cache, program);
    return program;
}

void simt_program_put(struct simt_program *program)
{
    if (--program->references)
        return;
    simt_code_free(&program->code);
    free(program);
}
