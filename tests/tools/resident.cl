// SPDX-License-Identifier: MIT
/* Work-groups that wait for one another, as they may when there is a compute unit for each. */
#define ID  get_global_id(0)
#define LID get_local_id(0)

static void meet(global int *count)
{
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (LID == 0) {
        atomic_inc(count);
        while (atomic_add(count, 0) < get_num_groups(0))
            continue;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
}

kernel void swap(global int *out, global int *wide, global int *fresh, local int *scratch)
{
    scratch[LID] = ID; // once_each
    fresh[ID] = 2 * ID;
    meet(wide);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ID] = fresh[127 - ID] + scratch[LID ^ 1];
}

kernel void swap_too_late(global int *out, global int *wide)
{
    meet(wide);
    out[ID] = out[127 - ID] + 1; // data race
}
