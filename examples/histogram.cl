// SPDX-License-Identifier: MIT
#define BINS 256

/* Each work-group counts in local memory first, so few atomics reach global memory. */
kernel void histogram(global const uchar *bytes, uint count, global uint *bins)
{
    local uint group_bins[BINS];

    for (uint bin = get_local_id(0); bin < BINS; bin += get_local_size(0))
        group_bins[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint i = get_global_id(0); i < count; i += get_global_size(0))
        atomic_inc(&group_bins[bytes[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint bin = get_local_id(0); bin < BINS; bin += get_local_size(0))
        atomic_add(&bins[bin], group_bins[bin]);
}
