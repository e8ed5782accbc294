// SPDX-License-Identifier: MIT
/*
 * A kernel is read from its module at its first launch, and again only if it has changed.
 *
 * The card cannot see the CPU write to VRAM or to host memory, and a launch promises to run the
 * code that is there when it starts. So the loader remembers which kernel each entry led to, and
 * the next launch compares that kernel's own words with memory, in place. Nothing is copied or
 * hashed, and the rest of the module is not read.
 *
 * All of the module must be executable. That is checked again only after a flush of the MMU, since
 * no right can be taken away without one.
 */
#include "qemu-device/dispatch/loader.h"

#include <stdlib.h>
#include <string.h>

/* A flush must not wait for a visit to a large module. */
#define MAX_VISIT_SIZE (UINT64_C(4) << 20)

/* Two entries that want the same place cost a read of the kernel, and no decoding. */
#define BINDING_BITS 14

struct binding {
    uint64_t root;
    uint64_t code;
    uint32_t code_size;
    uint32_t entry;
    struct simt_kernel_id kernel;
    /* Where and when the module was last found executable. */
    uint64_t space_id;
    uint64_t generation;
};

struct loader {
    struct simt_cache *kernels;
    pthread_mutex_t lock;
    struct binding bindings[1 << BINDING_BITS];
};

struct fetch {
    const struct slot *slot;
    struct port *port;
    struct outcome outcome;
};

/* Checks that part of the module can be fetched, and that it is as expected; or copies it. */
static bool scan(struct fetch *fetch, uint32_t offset, uint32_t size, const uint8_t *expected,
                 uint8_t *copy)
{
    uint64_t start = fetch->slot->packet.launch.code + offset;

    for (uint64_t done = 0, piece; done < size; done += piece) {
        uint8_t *memory;

        piece = min_u64(size - done, MAX_VISIT_SIZE);
        port_enter(fetch->port, fetch->slot->space);
        enum heddle_status status = port_reach(fetch->port, start + done, ACCESS_FETCH,
                                               start + (size - 1), &memory, &piece);
        bool is_well = status == HEDDLE_STATUS_OK &&
                       (!expected || memcmp(memory, expected + done, piece) == 0);
        if (is_well && copy)
            memcpy(copy + done, memory, piece);
        port_leave(fetch->port);

        if (status != HEDDLE_STATUS_OK)
            fetch->outcome = (struct outcome){
                .status = status, .fault = {.address = start + done, .pc = offset + done}};
        if (!is_well)
            return false;
    }
    return true;
}

static bool read_module(void *fetch, uint32_t offset, void *bytes, uint32_t size)
{
    return scan(fetch, offset, size, NULL, bytes);
}

static bool is_unchanged(struct fetch *fetch, const struct simt_text *text)
{
    for (const struct simt_range *range = text->ranges; range < text->ranges + text->range_count;
         range++) {
        if (!scan(fetch, range->pc, range->count * ISA_INSTRUCTION_SIZE,
                  (const uint8_t *)&simt_text_words(text)[range->index], NULL))
            return false;
    }
    return true;
}

/* Fibonacci hashing. */
static struct binding *place_of(struct loader *loader, const struct binding *binding)
{
    uint64_t key = (binding->code + binding->entry) ^ binding->root << 20;

    return &loader->bindings[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BINDING_BITS)];
}

/* What is known of a launch's entry; it may have no kernel. */
static struct binding recall(struct loader *loader, const struct slot *slot)
{
    const struct heddle_packet_launch *launch = &slot->packet.launch;
    struct binding binding = {.root = slot->space.root,
                              .code = launch->code,
                              .code_size = launch->code_size,
                              .entry = launch->entry};
    const struct binding *known = place_of(loader, &binding);

    pthread_mutex_lock(&loader->lock);
    if (memcmp(known, &binding, offsetof(struct binding, kernel)) == 0)
        binding = *known;
    pthread_mutex_unlock(&loader->lock);
    return binding;
}

static struct simt_kernel *find_kernel(struct loader *loader, struct fetch *fetch,
                                       const struct binding *binding)
{
    struct simt_kernel *kernel = simt_kernel_find(loader->kernels, binding->kernel);

    if (kernel && is_unchanged(fetch, kernel->code.text))
        return kernel;
    simt_kernel_put(kernel);
    if (fetch->outcome.status != HEDDLE_STATUS_OK)
        return NULL;

    struct simt_module module = {binding->code_size, fetch, read_module};
    struct simt_text *text = simt_text_read(&module, binding->entry);
    kernel = text ? simt_kernel_get(loader->kernels, text) : NULL;
    if (!kernel && fetch->outcome.status == HEDDLE_STATUS_OK)
        fetch->outcome.status = HEDDLE_STATUS_NO_RESOURCES;
    return kernel;
}

struct outcome loader_load(struct loader *loader, const struct slot *slot, struct port *port,
                           struct simt_kernel **kernel)
{
    struct fetch fetch = {slot, port, {.status = HEDDLE_STATUS_OK}};
    struct binding binding = recall(loader, slot);
    uint64_t generation = port->mmu->generation;
    bool is_executable = (binding.space_id == slot->space.id && binding.generation == generation) ||
                         scan(&fetch, 0, binding.code_size, NULL, NULL);

    *kernel = is_executable ? find_kernel(loader, &fetch, &binding) : NULL;
    if (*kernel) {
        binding.kernel = (*kernel)->id;
        binding.space_id = slot->space.id;
        binding.generation = generation;
        pthread_mutex_lock(&loader->lock);
        *place_of(loader, &binding) = binding;
        pthread_mutex_unlock(&loader->lock);
    }
    return fetch.outcome;
}

struct loader *loader_create(void)
{
    struct loader *loader = calloc(1, sizeof(*loader));

    if (loader)
        loader->kernels = simt_cache_create();
    if (!loader || !loader->kernels) {
        free(loader);
        return NULL;
    }
    pthread_mutex_init(&loader->lock, NULL);
    return loader;
}

void loader_destroy(struct loader *loader)
{
    if (!loader)
        return;
    simt_cache_destroy(loader->kernels);
    pthread_mutex_destroy(&loader->lock);
    free(loader);
}
