/* SPDX-License-Identifier: MIT */
/* Where a work-item is, and how it waits for the others. */
#include "compiler/builtins/order.h"
#include "compiler/builtins/overload.h"

/* Reading all three keeps each selector a literal; a constant dimension leaves only one read. */
#define BY_DIMENSION(name, selector, beyond)                                                       \
    BUILTIN size_t name(uint dimension)                                                            \
    {                                                                                              \
        size_t x = __heddle_id(selector);                                                          \
        size_t y = __heddle_id(selector + 1);                                                      \
        size_t z = __heddle_id(selector + 2);                                                      \
        return dimension == 0 ? x : dimension == 1 ? y : dimension == 2 ? z : beyond;              \
    }

BY_DIMENSION(get_global_id, HEDDLE_ID_GLOBAL, 0)
BY_DIMENSION(get_local_id, HEDDLE_ID_LOCAL, 0)
BY_DIMENSION(get_group_id, HEDDLE_ID_GROUP, 0)
BY_DIMENSION(get_global_offset, HEDDLE_ID_GLOBAL_OFFSET, 0)
BY_DIMENSION(get_global_size, HEDDLE_ID_GLOBAL_SIZE, 1)
BY_DIMENSION(get_local_size, HEDDLE_ID_LOCAL_SIZE, 1)
BY_DIMENSION(get_enqueued_local_size, HEDDLE_ID_ENQUEUED_SIZE, 1)
BY_DIMENSION(get_num_groups, HEDDLE_ID_GROUP_COUNT, 1)

BUILTIN uint get_work_dim(void)
{
    return __heddle_id(HEDDLE_ID_DIMENSIONS);
}

BUILTIN size_t get_global_linear_id(void)
{
    size_t x = get_global_id(0) - get_global_offset(0);
    size_t y = get_global_id(1) - get_global_offset(1);
    size_t z = get_global_id(2) - get_global_offset(2);

    return (z * get_global_size(1) + y) * get_global_size(0) + x;
}

BUILTIN size_t get_local_linear_id(void)
{
    size_t row = get_local_id(2) * get_local_size(1) + get_local_id(1);

    return row * get_local_size(0) + get_local_id(0);
}

BUILTIN void barrier(cl_mem_fence_flags flags)
{
    __heddle_barrier();
}

BUILTIN void work_group_barrier(cl_mem_fence_flags flags)
{
    __heddle_barrier();
}

BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope)
{
    fence_for_barrier(flags, scope);
    __heddle_barrier();
}

/* A compute unit sees its own accesses in order, so within a group only the compiler is held. */
BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order,
                                    memory_scope scope)
{
    announce_release(order);
    announce_acquire(order);
    if (is_within_group(scope) || flags == CLK_LOCAL_MEM_FENCE)
        __atomic_signal_fence(order);
    else
        __atomic_thread_fence(order);
}

/* Programs for OpenCL 1 pass data between work-groups with these, so they reach the whole device.
 */
BUILTIN void mem_fence(cl_mem_fence_flags flags)
{
    atomic_work_item_fence(flags, memory_order_seq_cst, memory_scope_device);
}

BUILTIN void read_mem_fence(cl_mem_fence_flags flags)
{
    atomic_work_item_fence(flags, memory_order_acquire, memory_scope_device);
}

BUILTIN void write_mem_fence(cl_mem_fence_flags flags)
{
    atomic_work_item_fence(flags, memory_order_release, memory_scope_device);
}
