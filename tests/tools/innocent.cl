// SPDX-License-Identifier: MIT
/* Correct kernels that come close to a bug. They run in order, as 128 work-items in groups of 64. */
#define ID  get_global_id(0)
#define LID get_local_id(0)

typedef struct {
    char small;
    long large;
} padded;

constant char greeting[] = "hello";

static long sum_of(padded value)
{
    return value.small + value.large;
}

kernel void pointer_strays_and_returns(global int *out)
{
    global int *far = out - 1000000;
    far[ID + 1000000] = 1;
}

kernel void last_byte(global int *out, global char *odd)
{
    out[ID] = odd[4 * 128 - 2];
}

kernel void neighbouring_bytes(global char *out)
{
    out[ID] = ID;
}

kernel void all_raise_a_flag(global int *out)
{
    out[0] = 7;
}

kernel void all_count(global int *out)
{
    atomic_inc(out);
}

kernel void exchange(global int *out, local int *scratch)
{
    scratch[LID] = ID;
    barrier(CLK_LOCAL_MEM_FENCE);
    int other = scratch[LID ^ 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    scratch[LID] = other;
    out[ID] = other;
}

kernel void global_fence(global int *out, global int *wide)
{
    wide[ID] = ID;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[ID] = wide[ID ^ 1];
}

kernel void whole_group_skips(global int *out)
{
    if (get_group_id(0))
        barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void aliases_are_equal(global int *out, global int *same, global int *none)
{
    out[ID] = (out == same) + 2 * !none + (same + 1 - out) * 4;
}

kernel void unaligned_vload(global int *out, global int *wide)
{
    out[ID] = vload3(0, wide + ID).z;
}

kernel void written_halves(global int *out, global int *written, global int *filled, global int *mapped, global int *pinned)
{
    out[ID] = written[ID / 2] + filled[ID / 2] + mapped[ID / 2] + pinned[ID / 2];
}

kernel void copied_and_rows(global int *out, global int *copied, global int *evens)
{
    out[ID] = copied[ID / 2] + evens[ID & ~1];
}

kernel void produce(global int *kept)
{
    kept[ID] = 5;
}

kernel void consume(global int *out, global int *kept)
{
    out[ID] = kept[127 - ID];
}

kernel void padding(global int *out, global padded *fresh)
{
    if (ID >= 32)
        return;
    fresh[ID].small = 1;
    fresh[ID].large = 2;
    padded copy = fresh[ID];
    out[ID] = sum_of(fresh[ID]) + copy.small;
}

kernel void elements(global int *out, global int4 *fresh)
{
    if (ID >= 32)
        return;
    fresh[ID].x = 1;
    fresh[ID].yz = (int2)(2, 3);
    out[ID] = fresh[ID].z;
}

kernel void three_of_four(global int *out, global int3 *fresh)
{
    if (ID >= 32)
        return;
    vstore3((int3)(1, 2, 3), 0, (global int *)&fresh[ID]);
    int3 value = fresh[ID];
    out[ID] = value.y;
}

kernel void async_copy(global int *out, global int *in, local int *scratch)
{
    event_t copy = async_work_group_copy(scratch, in, 64, 0);
    wait_group_events(1, &copy);
    out[ID] = scratch[63 - LID];
}

kernel void builtin_with_a_pointer(global int *out)
{
    int exponents[2];
    frexp(8.0f, &exponents[1]);
    out[ID] = exponents[1];
}

kernel void prints(global int *out)
{
    if (ID == 0)
        printf("%s\n", greeting);
}
