// SPDX-License-Identifier: MIT
/* As planted.cl: races that come close to writes of one value, or to a lock. */
#define ID  get_global_id(0)
#define LID get_local_id(0)

typedef struct {
    char small;
    long large;
} padded;

typedef struct {
    int a, b, c, d;
} dense;

kernel void structs_differ_in_one_byte(global padded *out)
{
    *out = (padded){1, (long)(ID == 70) << 56}; // data race
}

kernel void structs_differ_where_another_has_padding(global dense *out)
{
    *out = (dense){1, ID, 3, 4}; // data race
}

kernel void third_elements_differ(global float3 *out)
{
    *out = (float3)(1, 2, ID); // data race
}

kernel void doubles_differ_in_sign(global double *out)
{
    *out = ID % 2 ? 1.0 : -1.0; // data race
}

kernel void one_vector_at_two_offsets(global int *out)
{
    vstore2((int2)(1, 2), 0, out + ID % 2); // data race
}

kernel void fills_differ(global int *out)
{
    __builtin_memset(out, ID / 64, 40); // data race
}

kernel void long_copies_differ_at_the_end(global int *out)
{
    int own[100] = {0};
    own[99] = ID;
    __builtin_memcpy(out, own, sizeof(own)); // data race
}

kernel void count_for_a_barrier(global int *out, global int *wide, local int *scratch)
{
    scratch[LID] = ID;
    atomic_inc(wide);
    out[ID] = scratch[LID ^ 1]; // data race
}

kernel void write_after_the_unlock(global int *out, global int *wide)
{
    if (LID == 0) {
        while (atomic_xchg(wide, 1))
            continue;
        atomic_xchg(wide, 0);
        ++*out; // data race
    }
}
