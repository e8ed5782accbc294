// SPDX-License-Identifier: MIT
/*
 * Each region gets a plot of addresses: a power of two, aligned to its size, and at least twice as
 * large as the region. The rest of the plot stays unmapped, so that an overrun faults.
 */
#include "libruntime/card/region.h"

#include "libruntime/card/client.h"
#include "libruntime/support/numbers.h"

#include <search.h>
#include <stdlib.h>

#define MIN_PLOT_SIZE (256 * KIB)

struct plot {
    struct plot *next_vacant;
    uint64_t address;
    unsigned order;
};

void address_space_init(struct address_space *space)
{
    *space = (struct address_space){.unused = HEDDLE_VA_DEVICE_START};
    pthread_mutex_init(&space->lock, NULL);
}

void address_space_finish(struct address_space *space)
{
    for (size_t order = 0; order < COUNT_OF(space->vacant); order++) {
        while (space->vacant[order]) {
            struct plot *plot = space->vacant[order];
            space->vacant[order] = plot->next_vacant;
            free(plot);
        }
    }
    pthread_mutex_destroy(&space->lock);
}

static struct plot *survey_plot(struct address_space *space, unsigned order)
{
    uint64_t size = 1ULL << order;

    if (HEDDLE_VA_DEVICE_END - space->unused < 2 * size)
        return NULL;
    struct plot *plot = malloc(sizeof(*plot));
    if (!plot)
        return NULL;
    *plot = (struct plot){.address = align_up(space->unused, size), .order = order};
    space->unused = plot->address + size;
    return plot;
}

static struct plot *take_plot(struct address_space *space, uint64_t region_size)
{
    unsigned order = order_of(larger(region_size, MIN_PLOT_SIZE / 2)) + 1;
    if (order >= COUNT_OF(space->vacant))
        return NULL;

    pthread_mutex_lock(&space->lock);
    struct plot *plot = space->vacant[order];
    if (plot)
        space->vacant[order] = plot->next_vacant;
    else
        plot = survey_plot(space, order);
    pthread_mutex_unlock(&space->lock);
    return plot;
}

static void vacate_plot(struct address_space *space, struct plot *plot)
{
    pthread_mutex_lock(&space->lock);
    plot->next_vacant = space->vacant[plot->order];
    space->vacant[plot->order] = plot;
    pthread_mutex_unlock(&space->lock);
}

/* Binds a buffer some way into a new plot. Closes the handle on failure. */
static struct region *bind_buffer(struct client *client, uint32_t handle, uint64_t size,
                                  uint64_t skew, uint32_t rights)
{
    struct region *region = malloc(sizeof(*region));
    struct plot *plot = region ? take_plot(&client->space, skew + size) : NULL;
    if (!plot)
        goto close_buffer;

    *region = (struct region){client, handle, plot->address + skew, size, NULL, plot};
    struct drm_heddle_bind_op op = {.op = DRM_HEDDLE_BIND_MAP,
                                    .flags = rights,
                                    .handle = handle,
                                    .address = region->address,
                                    .size = size};
    if (client->driver->bind(client->file, &op) == 0)
        return region;

    vacate_plot(&client->space, plot);
close_buffer:
    free(region);
    client->driver->bo_close(client->file, handle);
    return NULL;
}

struct region *region_create(struct client *client, uint64_t size, uint32_t bo_flags,
                             uint32_t rights)
{
    uint32_t handle;

    size = align_up(size, HEDDLE_PAGE_SIZE);
    if (client->driver->bo_create(client->file, size, bo_flags, &handle))
        return NULL;
    return bind_buffer(client, handle, size, 0, rights);
}

struct region *region_pin(struct client *client, void *start, size_t size, bool writable)
{
    size_t lead = (uintptr_t)start % HEDDLE_PAGE_SIZE;
    char *pages = (char *)start - lead;
    uint32_t handle;

    size = align_up(lead + size, HEDDLE_PAGE_SIZE);
    if (client->driver->bo_userptr(client->file, pages, size,
                                   writable ? 0 : DRM_HEDDLE_USERPTR_READ_ONLY, &handle))
        return NULL;
    /* Lined up with the process's huge pages, the card can use its large ones. */
    uint64_t skew = size >= HEDDLE_LARGE_PAGE_SIZE ? (uintptr_t)pages % HEDDLE_LARGE_PAGE_SIZE : 0;
    return bind_buffer(client, handle, size, skew, writable ? DRM_HEDDLE_BIND_WRITE : 0);
}

/* Mappings that overlap are equal. */
static int compare_mappings(const void *left, const void *right)
{
    const struct region *a = left, *b = right;

    if ((uintptr_t)a->mapped + a->size <= (uintptr_t)b->mapped)
        return -1;
    return (uintptr_t)b->mapped + b->size <= (uintptr_t)a->mapped;
}

char *region_map(struct region *region)
{
    struct client *client = region->client;
    void *mapped;

    pthread_mutex_lock(&client->space.lock);
    if (!region->mapped &&
        client->driver->bo_map(client->file, region->handle, region->size, &mapped) == 0) {
        region->mapped = mapped;
        /* If the tree has no room, transfers merely miss a short cut. */
        tsearch(region, &client->space.mapped_regions, compare_mappings);
    }
    mapped = region->mapped;
    pthread_mutex_unlock(&client->space.lock);
    return mapped;
}

bool address_space_find(struct address_space *space, const void *start, size_t size,
                        uint64_t *address)
{
    struct region first_byte = {.mapped = (char *)start, .size = 1};
    bool inside = false;

    pthread_mutex_lock(&space->lock);
    struct region **found = tfind(&first_byte, &space->mapped_regions, compare_mappings);
    if (found) {
        uint64_t offset = first_byte.mapped - (*found)->mapped;
        inside = size <= (*found)->size - offset;
        *address = (*found)->address + offset;
    }
    pthread_mutex_unlock(&space->lock);
    return inside;
}

void region_destroy(struct region *region)
{
    struct client *client = region->client;
    struct drm_heddle_bind_op op = {
        .op = DRM_HEDDLE_BIND_UNMAP, .address = region->address, .size = region->size};

    if (region->mapped) {
        pthread_mutex_lock(&client->space.lock);
        tdelete(region, &client->space.mapped_regions, compare_mappings);
        pthread_mutex_unlock(&client->space.lock);
        client->driver->bo_unmap(client->file, region->mapped, region->size);
    }
    /* Addresses that are still bound must not be used again. */
    if (client->driver->bind(client->file, &op) == 0)
        vacate_plot(&client->space, region->plot);
    else
        free(region->plot);
    client->driver->bo_close(client->file, region->handle);
    free(region);
}
