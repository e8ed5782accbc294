// SPDX-License-Identifier: MIT
/*
 * Waiting for memory that is about to be freed. A program may release a buffer as soon as it has
 * enqueued its last use, and so get far ahead of the card while it seems to hold very little. Such
 * memory is retired. Whoever finds no room moves commands on until some of it has gone.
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

struct allocation *streams_allocate(struct context *context, enum allocation_kind kind, size_t size,
                                    void *contents)
{
    struct allocation *allocation;
    bool is_last_try = false;

    /* Linux would sooner kill the process than refuse it host memory. */
    while (kind == ALLOCATION_HOST && retired_bytes > MAX_RETIRED_SIZE && wait_a_little())
        continue;
    do {
        allocation = allocation_create(context, kind, size, contents);
    } while (!allocation && streams_reclaim(&is_last_try));
    return allocation;
}
