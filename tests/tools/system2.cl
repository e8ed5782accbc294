// SPDX-License-Identifier: MIT
/* Kernels that follow pointers into the process's own memory. */
#define ID get_global_id(0)

kernel void follows_malloc(global int *out, global int *global *system)
{
    (*system)[ID] += 5;
    out[ID] = (*system)[ID];
}

kernel void races_in_malloc(global int *global *system)
{
    **system = ID; // data race
}

kernel void follows_garbage(global int *global *system)
{
    *(global int *)(size_t)(0x1000 + (*system)[0]) = 1; // access out of bounds
}
