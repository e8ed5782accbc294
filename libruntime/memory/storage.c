// SPDX-License-Identifier: MIT
/*
 * Storage lies either in host memory, which every card reaches, or in the VRAM of each card that
 * has used it. In the second case a list of spans says which cards hold the newest bytes, so that
 * cards may work on different sub-buffers at once.
 */
#include "libruntime/memory/storage.h"

#include "libruntime/commands/model_clock.h"
#include "libruntime/support/numbers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* It starts where the one before it ends. */
struct span {
    size_t end;
    /* A bit for each port whose copy is up to date. */
    uint32_t holders;
};

struct storage {
    cl_context context;
    size_t size;
    char *host;
    /* What it has taken from the process, or NULL. */
    char *pages;
    bool is_shared;
    atomic_bool is_pristine;

    /* Guards the rest. */
    pthread_mutex_t lock;
    /* Only VRAM in a context of several cards has any. */
    struct span *spans;
    size_t span_count;
    struct block blocks[];
};

static void free_blocks(struct storage *storage)
{
    for (unsigned i = 0; i < storage->context->port_count; i++)
        block_free(&storage->blocks[i]);
}

/* A page more than the bytes need: no card can reach it, so an overrun faults. */
static size_t pages_size(const struct storage *storage)
{
    return storage->size + HEDDLE_PAGE_SIZE;
}

static bool take_pages(struct storage *storage)
{
    void *pages =
        mmap(NULL, pages_size(storage), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    storage->pages = pages == MAP_FAILED ? NULL : pages;
    return storage->pages;
}

static bool pin_everywhere(struct storage *storage, void *host)
{
    for (unsigned i = 0; i < storage->context->port_count; i++) {
        struct client *client = &storage->context->ports[i].client;
        struct block *block = &storage->blocks[i];

        if (storage->is_shared
                ? !block_adopt(block, region_share(client, host, storage->size, false))
                : !block_pin(block, client, host, storage->size, true)) {
            free_blocks(storage);
            return false;
        }
    }
    storage->host = host;
    return true;
}

/* A driver's buffer belongs to one card, so several cards share pinned pages instead. */
static void allocate_host(struct storage *storage)
{
    if (storage->context->port_count == 1) {
        storage->host = block_allocate_mapped(
            &storage->blocks[0], &storage->context->ports[0].client, PLACE_HOST, storage->size);
    } else if (take_pages(storage)) {
        pin_everywhere(storage, storage->pages);
    }
}

static bool place_in_vram(struct storage *storage)
{
    if (storage->context->port_count == 1)
        return storage_block(storage, &storage->context->ports[0]);
    storage->spans = malloc(sizeof(*storage->spans));
    if (!storage->spans)
        return false;
    /* Bytes that were never written are as good on one card as on another. */
    storage->spans[0] = (struct span){storage->size, UINT32_MAX};
    storage->span_count = 1;
    return true;
}

static struct storage *create_empty(cl_context context, size_t size)
{
    struct storage *storage =
        calloc(1, sizeof(*storage) + context->port_count * sizeof(storage->blocks[0]));
    if (!storage)
        return NULL;
    storage->context = context;
    storage->size = size;
    pthread_mutex_init(&storage->lock, NULL);
    return storage;
}

struct storage *storage_create(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr)
{
    struct storage *storage = create_empty(context, size);
    if (!storage)
        return NULL;

    if (flags & CL_MEM_USE_HOST_PTR)
        pin_everywhere(storage, host_ptr);
    else if (flags & CL_MEM_ALLOC_HOST_PTR)
        allocate_host(storage);
    if (storage->host)
        model_clock_spend(context, HOST_PINS, size);
    if (storage->host || place_in_vram(storage))
        return storage;
    storage_destroy(storage);
    return NULL;
}

struct storage *storage_create_shared(cl_context context, size_t size, bool is_fine_grained)
{
    struct storage *storage = create_empty(context, size);
    if (!storage)
        return NULL;

    storage->is_shared = true;
    if (!take_pages(storage) ||
        !(is_fine_grained ? pin_everywhere(storage, storage->pages) : place_in_vram(storage))) {
        storage_destroy(storage);
        return NULL;
    }
    if (is_fine_grained)
        model_clock_spend(context, HOST_PINS, size);
    return storage;
}

char *storage_shared_pages(const struct storage *storage)
{
    return storage->is_shared ? storage->pages : NULL;
}

void storage_destroy(struct storage *storage)
{
    free_blocks(storage);
    if (storage->pages)
        munmap(storage->pages, pages_size(storage));
    pthread_mutex_destroy(&storage->lock);
    free(storage->spans);
    free(storage);
}

void storage_note_write(struct storage *storage)
{
    atomic_store_explicit(&storage->is_pristine, false, memory_order_relaxed);
}

bool storage_is_pristine(const struct storage *storage)
{
    return storage->is_pristine;
}

void storage_mark_pristine(struct storage *storage)
{
    storage->is_pristine = true;
}

char *storage_in_host(const struct storage *storage)
{
    return storage->host;
}

static bool allocate_vram(struct storage *storage, struct port *port)
{
    struct block *block = &storage->blocks[port->index];

    if (storage->is_shared)
        return block_adopt(block, region_share(&port->client, storage->pages, storage->size, true));
    return block_allocate(block, &port->client, PLACE_VRAM, storage->size);
}

const struct block *storage_block(struct storage *storage, struct port *port)
{
    struct block *block = &storage->blocks[port->index];

    pthread_mutex_lock(&storage->lock);
    bool exists = block->region || allocate_vram(storage, port);
    if (!exists) {
        /* Buffers that the application has released may still be on their way out. */
        worker_catch_up(LANE_DISPOSAL);
        exists = allocate_vram(storage, port);
    }
    pthread_mutex_unlock(&storage->lock);
    return exists ? block : NULL;
}

char *storage_map(struct storage *storage, struct port *port)
{
    if (storage->host)
        return storage->host;
    const struct block *block = storage_block(storage, port);
    return block ? block_map(block) : NULL;
}

static bool has_copies(const struct storage *storage)
{
    return !storage->host && storage->context->port_count > 1;
}

static size_t start_of(const struct storage *storage, size_t index)
{
    return index ? storage->spans[index - 1].end : 0;
}

/* The index of the span that holds a byte. */
static size_t find_span(const struct storage *storage, size_t offset)
{
    size_t low = 0, high = storage->span_count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (storage->spans[middle].end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool storage_is_stale(struct storage *storage, const struct port *port, size_t offset, size_t size)
{
    bool is_stale = false;

    if (!has_copies(storage))
        return false;
    if (pthread_mutex_trylock(&storage->lock))
        return true;
    for (size_t i = find_span(storage, offset); start_of(storage, i) < offset + size; i++)
        is_stale |= !(storage->spans[i].holders & (1U << port->index));
    pthread_mutex_unlock(&storage->lock);
    return is_stale;
}

/* Makes a span start at an offset, and returns its index. There is room for one more. */
static size_t split_at(struct storage *storage, size_t offset)
{
    size_t index = find_span(storage, offset);
    struct span *span = &storage->spans[index];

    if (start_of(storage, index) == offset)
        return index;
    memmove(span + 1, span, (storage->span_count++ - index) * sizeof(*span));
    span->end = offset;
    return index + 1;
}

static void merge_spans(struct storage *storage)
{
    size_t last = 0;

    for (size_t i = 1; i < storage->span_count; i++) {
        if (storage->spans[i].holders != storage->spans[last].holders)
            last++;
        storage->spans[last] = storage->spans[i];
    }
    storage->span_count = last + 1;
}

static bool fetch_span(struct storage *storage, size_t index, const struct port *port)
{
    const struct span *span = &storage->spans[index];
    size_t start = start_of(storage, index);
    const char *from = block_map(&storage->blocks[__builtin_ctz(span->holders)]);
    char *to = block_map(&storage->blocks[port->index]);

    if (from && to)
        memcpy(to + start, from + start, span->end - start);
    return from && to;
}

static ssize_t acquire_spans(struct storage *storage, const struct port *port, size_t offset,
                             size_t size, enum access access)
{
    uint32_t self = 1U << port->index;
    struct span *spans = reallocarray(storage->spans, storage->span_count + 2, sizeof(*spans));
    if (!spans)
        return -1;
    storage->spans = spans;

    size_t first = split_at(storage, offset);
    size_t end = split_at(storage, offset + size);
    size_t fetched = 0;
    for (size_t i = first; i < end; i++) {
        if ((access & USE_READ) && !(spans[i].holders & self)) {
            if (!fetch_span(storage, i, port))
                return -1;
            fetched += spans[i].end - start_of(storage, i);
        }
        spans[i].holders = access & USE_WRITE ? self : spans[i].holders | self;
    }
    merge_spans(storage);
    return fetched;
}

ssize_t storage_acquire(struct storage *storage, struct port *port, size_t offset, size_t size,
                        enum access access)
{
    if (!has_copies(storage))
        return 0;
    pthread_mutex_lock(&storage->lock);
    ssize_t fetched = acquire_spans(storage, port, offset, size, access);
    pthread_mutex_unlock(&storage->lock);
    return fetched;
}
