// SPDX-License-Identifier: MIT
/*
 * The collectives of a work-group. Each warp leaves its result in the scratch memory, and a second
 * barrier keeps the next collective from overwriting that too soon. Neither barrier has a fence:
 * a collective orders none of the program's own accesses.
 */
#include "compiler/builtins/collective.h"

#define SCRATCH(T, warp) (*(local T *)(__heddle_group_scratch() + (warp)))

#define BROADCASTS(T)                                                                              \
    COLLECTIVE T work_group_broadcast(T value, size_t x, size_t y, size_t z)                       \
    {                                                                                              \
        if (get_local_id(0) == x & get_local_id(1) == y & get_local_id(2) == z)                    \
            SCRATCH(T, 0) = value;                                                                 \
        barrier(0);                                                                                \
        value = SCRATCH(T, 0);                                                                     \
        barrier(0);                                                                                \
        return value;                                                                              \
    }                                                                                              \
    COLLECTIVE T work_group_broadcast(T value, size_t x, size_t y)                                 \
    {                                                                                              \
        return work_group_broadcast(value, x, y, 0);                                               \
    }                                                                                              \
    COLLECTIVE T work_group_broadcast(T value, size_t x)                                           \
    {                                                                                              \
        return work_group_broadcast(value, x, 0, 0);                                               \
    }

#define SCANS(T, operation, identity)                                                              \
    /* Given each warp's inclusive scan, combines the totals of the first few warps. */            \
    CONVERGENT HELPER T operation##_of_warps(T scanned, uint count)                                \
    {                                                                                              \
        T total = identity;                                                                        \
        if (get_sub_group_local_id() == get_sub_group_size() - 1)                                  \
            SCRATCH(T, get_sub_group_id()) = scanned;                                              \
        barrier(0);                                                                                \
        _Pragma("nounroll") for (uint warp = 0; warp < count; warp++)                              \
            total = COMBINE_##operation(total, SCRATCH(T, warp));                                  \
        barrier(0);                                                                                \
        return total;                                                                              \
    }                                                                                              \
    COLLECTIVE T work_group_reduce_##operation(T x)                                                \
    {                                                                                              \
        return operation##_of_warps(sub_group_scan_inclusive_##operation(x),                       \
                                    get_num_sub_groups());                                         \
    }                                                                                              \
    COLLECTIVE T work_group_scan_inclusive_##operation(T x)                                        \
    {                                                                                              \
        x = sub_group_scan_inclusive_##operation(x);                                               \
        return COMBINE_##operation(operation##_of_warps(x, get_sub_group_id()), x);                \
    }                                                                                              \
    COLLECTIVE T work_group_scan_exclusive_##operation(T x)                                        \
    {                                                                                              \
        x = sub_group_scan_inclusive_##operation(x);                                               \
        T in_warp = sub_group_shuffle_up(x, 1);                                                    \
        T in_earlier_warps = operation##_of_warps(x, get_sub_group_id());                          \
        return get_sub_group_local_id() ? COMBINE_##operation(in_earlier_warps, in_warp)           \
                                        : in_earlier_warps;                                        \
    }

#define COLLECTIVES(T, Bits, least, greatest)                                                      \
    BROADCASTS(T) EACH_OPERATION(SCANS, T, least, greatest)

EACH_COLLECTIVE_TYPE(COLLECTIVES)

COLLECTIVE int work_group_any(int predicate)
{
    return max_of_warps(sub_group_any(predicate), get_num_sub_groups());
}

COLLECTIVE int work_group_all(int predicate)
{
    return !work_group_any(!predicate);
}
