// SPDX-License-Identifier: MIT

kernel void add(global const float *a, global const float *b, global float *sum, int count)
{
    int i = get_global_id(0);

    if (i < count)
        sum[i] = a[i] + b[i];
}
