// SPDX-License-Identifier: MIT
/* The lanes of a warp add up their values in registers: no local memory, and no barrier. */
kernel void sum(global const uint *values, uint count, global atomic_uint *total)
{
    uint own = 0;

    for (size_t i = get_global_id(0); i < count; i += get_global_size(0))
        own += values[i];

    /* This is what sub_group_reduce_add() is for, given a whole warp. */
    for (uint distance = get_max_sub_group_size() / 2; distance; distance /= 2)
        own += sub_group_shuffle_xor(own, distance);

    if (get_sub_group_local_id() == 0)
        atomic_fetch_add_explicit(total, own, memory_order_relaxed);
}
