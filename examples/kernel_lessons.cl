// SPDX-License-Identifier: MIT

/* A work-group takes whole warps, however few work-items it has. */
kernel void square(global uint *out, uint unused)
{
    uint x = get_global_id(0);

    out[x] = x * x;
}

/* Words that are a multiple of the number of banks apart cannot be read together. */
kernel void read_local(global uint *out, uint stride)
{
    volatile local uint words[128];
    uint sum = 0;

    for (uint i = get_local_id(0); i < 128; i += get_local_size(0))
        words[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < 512; i++)
        sum += words[get_local_id(0) % 32 * stride];
    out[get_global_id(0)] = sum;
}

/* Each step needs the one before, so only other warps can fill the wait. */
kernel void chain(global uint *out, uint steps)
{
    volatile local uint next[32];
    uint at = get_local_id(0) % 32;

    if (get_local_id(0) < 32)
        next[at] = (at + 1) % 32;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = 0; i < steps; i++)
        at = next[at];
    out[get_global_id(0)] = at;
}

static uint scramble(uint x, uint factor)
{
    for (int i = 0; i < 256; i++)
        x = (x ^ x >> 7) * factor;
    return x;
}

/* The warp runs one side with half of its lanes, and then the other. */
kernel void branch(global uint *out, uint factor)
{
    uint x = get_global_id(0);

    if (x % 2)
        out[x] = scramble(x, factor);
    else
        out[x] = scramble(x, 5);
}

/* All lanes run the same code, on different data. */
kernel void choose(global uint *out, uint factor)
{
    uint x = get_global_id(0);

    out[x] = scramble(x, select(5U, factor, x % 2));
}
