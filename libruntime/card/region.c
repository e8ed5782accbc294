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

static int bind_part(const struct region *region, uint32_t op, uint64_t start, uint64_t end,
                     uint32_t rights)
{
    struct drm_heddle_bind_op bind = {
        .op = op, .address = region->address + start, .size = end - start};

    if (op == DRM_HEDDLE_BIND_MAP) {
        bind.flags = rights;
        bind.handle = region->handle;
        bind.offset = start;
    }
    return start < end ? region->client->driver->bind(region->client->file, &bind) : 0;
}

/* The rights are those of its last part. */
static bool bind_parts(const struct region *region, uint32_t rights)
{
    if (bind_part(region, DRM_HEDDLE_BIND_MAP, 0, region->split, DRM_HEDDLE_BIND_EXEC))
        return false;
    if (!bind_part(region, DRM_HEDDLE_BIND_MAP, region->split, region->size, rights))
        return true;
    bind_part(region, DRM_HEDDLE_BIND_UNMAP, 0, region->split, 0);
    return false;
}

/*
 * Binds a buffer at the draft's address or, if it has none, some way into a new plot. Closes the
 * handle on failure.
 */
static struct region *bind_buffer(struct region draft, uint64_t skew, uint32_t rights)
{
    struct client *client = draft.client;
    struct region *region = malloc(sizeof(*region));

    if (region && !draft.address) {
        draft.plot = take_plot(&client->space, skew + draft.size);
        draft.address = draft.plot ? draft.plot->address + skew : 0;
    }
    if (region && draft.address && bind_parts(&draft, rights)) {
        *region = draft;
        return region;
    }
    if (draft.plot)
        vacate_plot(&client->space, draft.plot);
    free(region);
    client->driver->bo_close(client->file, draft.handle);
    return NULL;
}

static struct region *create_buffer(struct region draft, uint32_t bo_flags, uint32_t rights)
{
    draft.size = align_up(draft.size, HEDDLE_PAGE_SIZE);
    if (draft.client->driver->bo_create(draft.client->file, draft.size, bo_flags, &draft.handle))
        return NULL;
    return bind_buffer(draft, 0, rights);
}

struct region *region_create(struct client *client, uint64_t size, uint32_t bo_flags,
                             uint32_t rights)
{
    return create_buffer((struct region){.client = client, .size = size}, bo_flags, rights);
}

struct region *region_create_program(struct client *client, uint64_t size, uint64_t code_size)
{
    return create_buffer((struct region){.client = client, .size = size, .split = code_size}, 0,
                         DRM_HEDDLE_BIND_WRITE);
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
    return bind_buffer((struct region){.client = client, .handle = handle, .size = size}, skew,
                       writable ? DRM_HEDDLE_BIND_WRITE : 0);
}

/* Mappings that overlap are equal. */
static int compare_mappings(const void *left, const void *right)
{
    const struct region *a = left, *b = right;

    if ((uintptr_t)a->mapped + a->size <= (uintptr_t)b->mapped)
        return -1;
    return (uintptr_t)b->mapped + b->size <= (uintptr_t)a->mapped;
}

struct region *region_share(struct client *client, void *pages, size_t size, bool in_vram)
{
    struct region draft = {
        .client = client, .address = (uintptr_t)pages, .size = align_up(size, HEDDLE_PAGE_SIZE)};

    if (in_vram)
        return create_buffer(draft, 0, DRM_HEDDLE_BIND_WRITE);
    if (client->driver->bo_userptr(client->file, pages, draft.size, 0, &draft.handle))
        return NULL;
    draft.mapped = pages;
    draft.is_pinned = true;
    struct region *region = bind_buffer(draft, 0, DRM_HEDDLE_BIND_WRITE);
    if (region) {
        pthread_mutex_lock(&client->space.lock);
        tsearch(region, &client->space.mapped_regions, compare_mappings);
        pthread_mutex_unlock(&client->space.lock);
    }
    return region;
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

    if (region->mapped) {
        pthread_mutex_lock(&client->space.lock);
        tdelete(region, &client->space.mapped_regions, compare_mappings);
        pthread_mutex_unlock(&client->space.lock);
    }
    if (region->mapped && !region->is_pinned)
        client->driver->bo_unmap(client->file, region->mapped, region->size);
    /* Addresses that are still bound must not be used again. */
    if (!bind_part(region, DRM_HEDDLE_BIND_UNMAP, 0, region->split, 0) &&
        !bind_part(region, DRM_HEDDLE_BIND_UNMAP, region->split, region->size, 0) && region->plot)
        vacate_plot(&client->space, region->plot);
    else
        free(region->plot);
    client->driver->bo_close(client->file, region->handle);
    free(region);
}
