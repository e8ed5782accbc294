// SPDX-License-Identifier: MIT
/* For 1,024 work-items in groups of 128, which is 32 warps. A comment labels a line for the test. */
#define ID  get_global_id(0)
#define LID get_local_id(0)

kernel void strides(global int *out, volatile global int *wide)
{
    size_t id = ID;
    int sum = wide[id]; // adjacent
    sum += wide[2 * id]; // every_other
    sum += wide[32 * id]; // far_apart
    sum += wide[id / 32]; // broadcast
    sum += wide[id + 1]; // shifted
    out[id] = sum;
}

kernel void vectors(global int *out, global int4 *wide)
{
    int4 four = wide[ID]; // wide_load
    out[ID] = four.x ^ four.y ^ four.z ^ four.w;
}

kernel void banks(global int *out)
{
    volatile local int words[1056];
    size_t lane = LID % 32;

    words[LID] = 1; // row
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = words[2 * lane]; // two_way
    sum += words[32 * lane]; // column
    sum += words[33 * lane]; // padded_column
    sum += words[0]; // one_word
    out[ID] = sum;
}

kernel void branches(volatile global int *out)
{
    volatile global int *own = out + ID;
    int lid = LID;

    if (lid % 4 == 0) // splits
        *own = lid; // quarter
    if (lid < 64) // whole_warps
        *own = lid; // half_of_the_warps
}

kernel void arithmetic(global float *out, int n)
{
    float x = out[ID];
#pragma nounroll
    for (int i = 0; i < n; i++)
        x = fma(x, x, x); // fused
    out[ID] = x;
}

kernel void hoards(global int *out)
{
    volatile local int much[4096];

    much[LID] = 1;
    out[ID] = much[LID];
}
