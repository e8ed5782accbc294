// SPDX-License-Identifier: MIT
/*
 * Over virtio-fs the server cannot tell the guest to drop anything. So the guest keeps no name or
 * status, and asks again each time, with one exception that lets programs start quickly: what is
 * read-only and has long been unchanged may be kept for a second. That is a promise.
 *
 * The host may break a promise. Opening a file, taking a lock and starting a command each check
 * for that, so only a look at a name or a status can be out of date, and by a second at most.
 *
 * File contents do stay in the guest's page cache, and writes go through it to the host. Before
 * each read the guest asks for the status, and drops its pages if the size or mtime has changed.
 */
#include "qemu-device/guest/files/caching.h"

#include "qemu-device/guest/files/view.h"

#include <string.h>

#define PROMISE_SECONDS 1
/* The guest starts its count when the reply reaches it, and counts in ticks. */
#define PROMISE_MARGIN (G_TIME_SPAN_SECOND / 4)
#define SETTLED_AGE    G_TIME_SPAN_MINUTE

/* Times are coarse, so a file this young may change again and keep them. Some have only seconds. */
#define RACY_AGE        (G_TIME_SPAN_SECOND / 10)
#define COARSE_RACY_AGE (3 * G_TIME_SPAN_SECOND)

static struct version version_of(const struct statx *status)
{
    return (struct version){status->stx_ctime, status->stx_mtime, status->stx_size};
}

static bool is_version(const struct statx *status, const struct version *version)
{
    struct version current = version_of(status);

    return memcmp(&current, version, sizeof(current)) == 0;
}

static bool is_older_than(const struct statx *status, int64_t age)
{
    int64_t limit = g_get_real_time() - age, seconds = limit / G_TIME_SPAN_SECOND;

    return status->stx_ctime.tv_sec < seconds ||
           (status->stx_ctime.tv_sec == seconds &&
            status->stx_ctime.tv_nsec / 1000 < limit % G_TIME_SPAN_SECOND);
}

unsigned caching_promise(struct node *node, const struct statx *status)
{
    struct rights rights = view_rights(node);

    if (rights.writers || rights.is_hidden || node->was_locked ||
        !is_older_than(status, SETTLED_AGE))
        return 0;
    node->promised = version_of(status);
    node->promised_until =
        g_get_monotonic_time() + PROMISE_SECONDS * G_TIME_SPAN_SECOND + PROMISE_MARGIN;
    return PROMISE_SECONDS;
}

static bool is_promised(const struct node *node)
{
    return node->promised_until && node->promised_until > g_get_monotonic_time();
}

static bool promise_is_broken(struct node *node)
{
    struct statx status;

    return is_promised(node) &&
           (node_status(node, &status) < 0 || !is_version(&status, &node->promised));
}

bool caching_is_stale(struct node *node)
{
    for (; node; node = node->parent) {
        descriptors_trim();
        if (promise_is_broken(node))
            return true;
    }
    return false;
}

static void extend_wait(void *id, void *value, void *context)
{
    struct node *node = value;
    int64_t *time = context;

    (void)id;
    if (node->promised_until <= *time)
        return;
    descriptors_trim();
    if (view_rights(node).writers || promise_is_broken(node))
        *time = node->promised_until;
}

int64_t caching_settled_time(void)
{
    int64_t time = g_get_monotonic_time();

    nodes_for_each(extend_wait, &time);
    return time;
}

bool caching_validate_pages(struct node *node, const struct statx *status)
{
    bool are_right = !node->cache_is_suspect && is_version(status, &node->cached);

    node->cached = version_of(status);
    node->cache_is_suspect =
        !is_older_than(status, status->stx_ctime.tv_nsec ? RACY_AGE : COARSE_RACY_AGE);
    return are_right;
}

bool caching_prepare_for_lock(struct node *node)
{
    node->was_locked = true;
    return !promise_is_broken(node);
}
