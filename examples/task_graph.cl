// SPDX-License-Identifier: MIT
kernel void sum_range(global ulong *sum, ulong first, ulong count)
{
    *sum = 0;
    for (ulong i = first; i < first + count; i++)
        *sum += i * i % 7;
}

kernel void add_four(global ulong *total, global const ulong *a, global const ulong *b,
                     global const ulong *c, global const ulong *d)
{
    *total = *a + *b + *c + *d;
}
