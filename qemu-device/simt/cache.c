// SPDX-License-Identifier: MIT
/* Text that has changed is simply another kernel, so nothing is ever invalidated. */
#include "qemu-device/simt/cache.h"

#include "qemu-device/simt/lookahead.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define MAX_BYTES (UINT64_C(128) << 20)

struct simt_cache {
    const struct simt_lanes *lanes;
    _Atomic uint64_t last_serial;
    pthread_mutex_t lock;
    /* A tsearch() tree, by hash. Of two kernels with the same, only the first is cached. */
    void *index;
    /* The most recently used is first. */
    TAILQ_HEAD(kernel_list, simt_kernel) kernels;
    unsigned count;
    uint64_t bytes;
};

static uint64_t bytes_of(const struct simt_kernel *kernel)
{
    return 2 * simt_text_size(kernel->code.text) +
           kernel->code.op_count * (sizeof(struct simt_op) + sizeof(struct simt_lookahead));
}

/* A kernel starts with its id. */
static int compare_hashes(const void *left, const void *right)
{
    const struct simt_kernel_id *a = left, *b = right;

    return (a->hash > b->hash) - (a->hash < b->hash);
}

struct simt_cache *simt_cache_create(void)
{
    struct simt_cache *cache = calloc(1, sizeof(*cache));

    if (!cache)
        return NULL;
    cache->lanes = simt_lanes(false);
    pthread_mutex_init(&cache->lock, NULL);
    TAILQ_INIT(&cache->kernels);
    return cache;
}

static void evict_oldest(struct simt_cache *cache)
{
    struct simt_kernel *kernel = TAILQ_LAST(&cache->kernels, kernel_list);

    TAILQ_REMOVE(&cache->kernels, kernel, node);
    tdelete(kernel, &cache->index, compare_hashes);
    cache->count--;
    cache->bytes -= bytes_of(kernel);
    simt_kernel_put(kernel);
}

void simt_cache_destroy(struct simt_cache *cache)
{
    if (!cache)
        return;
    while (cache->count)
        evict_oldest(cache);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

static struct simt_kernel *find_hash(struct simt_cache *cache, uint64_t hash)
{
    pthread_mutex_lock(&cache->lock);
    void *node = tfind(&(struct simt_kernel_id){.hash = hash}, &cache->index, compare_hashes);
    struct simt_kernel *kernel = node ? *(struct simt_kernel **)node : NULL;

    if (kernel) {
        TAILQ_REMOVE(&cache->kernels, kernel, node);
        TAILQ_INSERT_HEAD(&cache->kernels, kernel, node);
        kernel->references++;
    }
    pthread_mutex_unlock(&cache->lock);
    return kernel;
}

struct simt_kernel *simt_kernel_find(struct simt_cache *cache, struct simt_kernel_id id)
{
    struct simt_kernel *kernel = find_hash(cache, id.hash);

    if (kernel && kernel->id.serial == id.serial)
        return kernel;
    simt_kernel_put(kernel);
    return NULL;
}

static void insert(struct simt_cache *cache, struct simt_kernel *kernel)
{
    if (bytes_of(kernel) > MAX_BYTES)
        return;

    pthread_mutex_lock(&cache->lock);
    void *node = tsearch(kernel, &cache->index, compare_hashes);

    if (node && *(struct simt_kernel **)node == kernel) {
        while (cache->count == SIMT_MAX_KERNELS || cache->bytes + bytes_of(kernel) > MAX_BYTES)
            evict_oldest(cache);
        TAILQ_INSERT_HEAD(&cache->kernels, kernel, node);
        cache->count++;
        cache->bytes += bytes_of(kernel);
        kernel->references++;
    }
    pthread_mutex_unlock(&cache->lock);
}

static bool has_text(const struct simt_kernel *kernel, const struct simt_text *text)
{
    return simt_text_size(kernel->code.text) == simt_text_size(text) &&
           memcmp(kernel->code.text, text, simt_text_size(text)) == 0;
}

struct simt_kernel *simt_kernel_get(struct simt_cache *cache, struct simt_text *text)
{
    uint64_t hash = XXH3_64bits(text, simt_text_size(text));
    struct simt_kernel *kernel = find_hash(cache, hash);

    if (kernel && has_text(kernel, text)) {
        free(text);
        return kernel;
    }
    simt_kernel_put(kernel);
    kernel = calloc(1, sizeof(*kernel));
    if (!kernel) {
        free(text);
        return NULL;
    }
    kernel->id = (struct simt_kernel_id){hash, ++cache->last_serial};
    kernel->lanes = cache->lanes;
    kernel->references = 1;
    if (!simt_code_decode(&kernel->code, text)) {
        simt_kernel_put(kernel);
        return NULL;
    }
    insert(cache, kernel);
    return kernel;
}

void simt_kernel_put(struct simt_kernel *kernel)
{
    if (!kernel || --kernel->references)
        return;
    free((void *)kernel->code.text);
    simt_code_free(&kernel->code);
    free(kernel);
}
