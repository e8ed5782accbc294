/* SPDX-License-Identifier: MIT */
/* What atomics, fences and barriers share. */
#ifndef HEDDLE_BUILTINS_ORDER_H
#define HEDDLE_BUILTINS_ORDER_H

#include "compiler/builtins/intrinsics.h"
#include "uapi/heddle_check.h"

static inline void announce_release(memory_order order)
{
    if (order != memory_order_relaxed && order != memory_order_acquire)
        __heddle_announce_order(HEDDLE_ORDER_RELEASE);
}

static inline void announce_acquire(memory_order order)
{
    if (order != memory_order_relaxed && order != memory_order_release)
        __heddle_announce_order(HEDDLE_ORDER_ACQUIRE);
}

static inline bool is_within_group(memory_scope scope)
{
    return scope != memory_scope_device && scope != memory_scope_all_devices;
}

/* A barrier orders its own work-items. Only a wider scope needs more. */
static inline void fence_for_barrier(cl_mem_fence_flags flags, memory_scope scope)
{
    if (!is_within_group(scope))
        atomic_work_item_fence(flags, memory_order_seq_cst, scope);
}

#endif
