// SPDX-License-Identifier: MIT
/*
 * Waiting for memory that is about to be freed. A program may release a buffer as soon as it has
 * enqueued its last use, and so get far ahead of the card while it seems to hold very little. Such
 * memory is retired. Whoever finds no room moves commands on until some of it has gone.
 *
 * That goes for VRAM too, though a buffer that finds none would only start out in host memory. It
 * would have to move, and might push out one that is still wanted.
 */
#include "libruntime/core/base/numbers.h"
#include "libruntime/core/commands/scheduler.h"

/* How long retired memory that no running command holds may take to go. */
#define DISPOSAL_NS      NS_PER_SECOND
#define MAX_RETIRED_SIZE (256 * MIB)

/* A worker that asks may itself be the step that is running. */
bool can_reclaim(void)
{
    return retired_bytes && (!list_is_empty(&scheduler.busy_channels) ||
                             (scheduler.steps_on_host && !worker_is_calling()));
}

/* Moves commands on, naps unless that has freed something, and says whether more may be freed. */
static bool wait_a_little(void)
{
    uint64_t destroyed = retired_and_destroyed;

    scheduler_lock();
    scheduler_update();
    bool may_free_more = can_reclaim();
    scheduler_unlock();
    if (destroyed == retired_and_destroyed)
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS / 5}, NULL);
    return may_free_more;
}

/* Commands behind a fence of the host's may hold retired memory for ever, hence the deadline. */
bool streams_reclaim(bool *is_last_try)
{
    uint64_t destroyed = retired_and_destroyed, deadline = monotonic_ns() + DISPOSAL_NS;

    if (*is_last_try)
        return false;
    while (retired_bytes && destroyed == retired_and_destroyed && monotonic_ns() < deadline)
        if (wait_a_little())
            deadline = monotonic_ns() + DISPOSAL_NS;
    /* Memory may have gone just before this call, so there is always one more try. */
    *is_last_try = destroyed == retired_and_destroyed;
    return true;
}

static bool lacks_vram(const struct context *context, size_t size)
{
    struct drm_heddle_get_info info;

    for (unsigned i = 0; i < context->client_count; i++) {
        const struct client *client = context->clients[i];

        if (!client->driver->get_info(client->file, &info) &&
            info.vram_size - info.vram_free + size > card_buffer_room(client->card))
            return true;
    }
    return false;
}

/* It is only for speed, so it gives up on a long kernel, and stays so until something is freed. */
static void wait_for_vram(const struct context *context, size_t size)
{
    static _Atomic uint64_t given_up_at = UINT64_MAX;
    uint64_t deadline = 0;

    while (retired_bytes && given_up_at != retired_and_destroyed && lacks_vram(context, size)) {
        deadline = deadline ?: monotonic_ns() + DISPOSAL_NS;
        if (monotonic_ns() > deadline)
            given_up_at = retired_and_destroyed;
        else if (!wait_a_little())
            return;
    }
}

struct allocation *streams_allocate(struct context *context, enum allocation_kind kind, size_t size,
                                    void *contents)
{
    uint64_t limit = MAX_RETIRED_SIZE;
    struct allocation *allocation;
    bool is_last_try = false;

    if (kind == ALLOCATION_VRAM || kind == ALLOCATION_SHARED_VRAM) {
        limit += context->client_count * context->clients[0]->card->info.vram_size;
        wait_for_vram(context, size);
    }
    /* Linux would sooner kill the process than refuse it host memory. */
    while (kind != ALLOCATION_PINNED && kind != ALLOCATION_SHARED_HOST &&
           context->retired_bytes > limit && wait_a_little())
        continue;
    do {
        allocation = allocation_create(context, kind, size, contents);
    } while (!allocation && streams_reclaim(&is_last_try));
    return allocation;
}
