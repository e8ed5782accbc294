// SPDX-License-Identifier: MIT
/* The test names these lines by number. */
constant int primes[4] = {2, 3, 5, 7};

static int twice(int value)
{
    return 2 * value;
}

kernel void spaces(global int *out, global int *in, constant int *table, local int *scratch)
{
    local int tile[64];
    int id = get_global_id(0), own[2] = {id, -id};
    float4 vector = (float4)(id, 1, 2, 3);

    tile[id % 64] = scratch[id % 64] = in[id] + primes[id % 4];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id % 4 == 1)
        own[0] = twice(id);
    out[id] = own[0] + tile[0] + table[1] + vector.y;
}

kernel void crash(global int *out, global int *none)
{
    int id = get_global_id(0);
    global int *place = id == 70 ? none : out;

    place[id] = 1;
}

kernel void spin(volatile global int *out)
{
    while (out[0] == 0)
        continue;
}
