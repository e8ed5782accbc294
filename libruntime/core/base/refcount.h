/* SPDX-License-Identifier: MIT */
/*
 * The core's structures lie inside an API's handles, and point to the handle's count as their
 * owner. A command holds the owners of all that it uses, so it knows nothing else about them.
 */
#ifndef HEDDLE_CORE_REFCOUNT_H
#define HEDDLE_CORE_REFCOUNT_H

#include "libruntime/core/base/worker.h"

#include <stdatomic.h>

struct refcount {
    atomic_uint holds;
    /* It runs after the last drop, with no lock held, and may call the application. */
    struct task disposal;
};

static inline struct refcount *refcount_hold(struct refcount *count)
{
    count->holds++;
    return count;
}

static inline void refcount_drop(struct refcount *count)
{
    if (--count->holds == 0)
        count->disposal.run(&count->disposal);
}

/* For use under a lock: after the last drop, the disposal goes on a list of tasks. */
static inline void refcount_drop_later(struct refcount *count, struct list *disposals)
{
    if (--count->holds == 0)
        list_append(disposals, &count->disposal.link);
}

#endif
