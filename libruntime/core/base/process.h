/* SPDX-License-Identifier: MIT */
/*
 * Which process owns a context. A forked child has its parent's memory, but not its threads, its
 * files of the driver or its place on the cards, and any lock may be held by a thread that is gone.
 * So the first process to use a context's cards claims it, and the others leave it alone. Until
 * then it is only memory, and each process may use its own copy.
 */
#ifndef HEDDLE_CORE_PROCESS_H
#define HEDDLE_CORE_PROCESS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* One more in a child than in its parent. Unlike a process id, it is never an ancestor's. */
extern unsigned process_generation;

/* Zeroed, it is unclaimed. */
struct claim {
    atomic_uint generation;
};

static inline void claim_take(struct claim *claim)
{
    atomic_store_explicit(&claim->generation, process_generation, memory_order_relaxed);
}

static inline bool claim_is_inherited(const struct claim *claim)
{
    unsigned generation = atomic_load_explicit(&claim->generation, memory_order_relaxed);

    return generation && generation != process_generation;
}

/* Whether the process may read a byte, or write it. Neither changes it, nor raises a signal. */
bool process_can_access(const void *byte, bool writes);
/* How many bytes of a range come before the first that it may not. */
size_t process_accessible_size(const void *start, size_t size, bool writes);

#endif
