// SPDX-License-Identifier: MIT
/* Each kernel has one bug, which a comment names. They run as 128 work-items in groups of 64. */
#define ID  get_global_id(0)
#define LID get_local_id(0)

typedef struct {
    int a, b, c;
} triple;

constant int primes[4] = {2, 3, 5, 7};
constant int squares[4] = {1, 4, 9, 16};

static void put(global int *place, int value)
{
    *place = value; // access out of bounds
}

kernel void write_past_end(global int *out)
{
    out[ID + 1] = 1; // access out of bounds
}

kernel void read_before_start(global int *out, global int *in)
{
    out[ID] = in[(int)ID - 1]; // access out of bounds
}

kernel void one_byte_over(global int *out, global int *odd)
{
    out[ID] = odd[ID]; // access out of bounds
}

kernel void far_into_a_neighbour(global int *out, global int *wide)
{
    wide[ID] = out[ID + (1 << 20)]; // access out of bounds
}

kernel void past_sub_buffer(global int *part)
{
    part[ID + 1] = 1; // access out of bounds
}

kernel void before_sub_buffer(global int *out, global int *part)
{
    out[ID] = part[(int)ID - 1]; // access out of bounds
}

kernel void past_constant_buffer(global int *out, constant int *table)
{
    out[ID] = table[ID % 17]; // access out of bounds
}

kernel void past_constant_variable(global int *out)
{
    out[ID] = primes[ID % 5] + squares[ID % 4]; // access out of bounds
}

kernel void past_local_variable(global int *out)
{
    local int first[64], second[64];
    second[LID] = 0;
    first[LID + 1] = 1; // access out of bounds
    out[ID] = second[LID];
}

kernel void past_local_buffer(local int *scratch)
{
    scratch[LID + 1] = 1; // access out of bounds
}

kernel void past_private_array(global int *out)
{
    int own[4] = {1, 2, 3, 4};
    out[ID] = own[ID % 5]; // access out of bounds
}

kernel void through_a_function(global int *out)
{
    put(out + ID + 1, 1);
}

kernel void through_a_chosen_pointer(global int *out, global int *wide)
{
    global int *either = ID % 2 ? out : wide;
    either[ID + 1] = 1; // access out of bounds
}

kernel void in_vload(global int *out, global int *in)
{
    out[ID] = vload4(0, in + ID).w; // access out of bounds
}

kernel void in_an_atomic(global int *out)
{
    atomic_inc(&out[ID + 1]); // access out of bounds
}

kernel void in_a_struct_copy(global triple *out)
{
    triple value = {1, 2, 3};
    if (ID < 43)
        out[ID] = value; // access out of bounds
}

kernel void in_an_async_copy(global int *in, local int *scratch)
{
    event_t copy = async_work_group_copy(scratch, in + 65, 64, 0); // access out of bounds
    wait_group_events(1, &copy);
}

kernel void misaligned_word(global int *out, global int *wide)
{
    out[ID] = *(global int *)((global char *)wide + 4 * ID + 1); // misaligned access
}

kernel void misaligned_vector(global int *out, global int *wide)
{
    *(global int4 *)(wide + 4 * ID + 1) = out[ID]; // misaligned access
}

kernel void misaligned_local(local int *scratch)
{
    if (LID == 0)
        *(local int *)((local char *)scratch + 2) = 1; // misaligned access
}

kernel void write_to_read_only(global int *in)
{
    in[ID] = 1; // write to read-only memory
}

kernel void atomic_on_read_only(global int *in)
{
    atomic_inc(in + ID); // write to read-only memory
}

kernel void read_of_write_only(global int *out, global int *sink)
{
    out[ID] = sink[ID]; // read of write-only memory
}

kernel void all_write_one_word(global int *out)
{
    out[0] = ID; // data race
}

kernel void two_lanes_of_a_warp(global int *out)
{
    if (ID < 2)
        out[0] = ID; // data race
}

kernel void count_without_atomics(global int *out)
{
    if (LID == 0)
        out[0]++; // data race
}

kernel void groups_despite_a_barrier(global int *out, global int *wide)
{
    if (ID == 0)
        wide[0] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (ID == 64)
        out[0] = wide[0]; // data race
}

kernel void missing_barrier(global int *out, local int *scratch)
{
    scratch[LID] = ID;
    out[ID] = scratch[LID ^ 1]; // data race
}

kernel void missing_second_barrier(global int *out, local int *scratch)
{
    scratch[LID] = ID;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ID] = scratch[LID ^ 1];
    scratch[LID] = 0; // data race
}

kernel void warp_synchronous_sum(global int *out, volatile local int *scratch)
{
    scratch[LID] = ID;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 16; step && LID < 16; step /= 2)
        scratch[LID] += scratch[LID + step]; // data race
}

kernel void wrong_fence(global int *out, global int *wide)
{
    wide[ID] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ID] = wide[ID ^ 1]; // data race
}

kernel void atomic_and_plain(global int *out)
{
    if (ID)
        atomic_inc(out);
    if (ID == 127)
        out[1] = out[0]; // data race
}

kernel void byte_within_a_word(global int *out)
{
    if (ID == 0)
        out[0] = 1;
    if (ID == 64)
        ((global char *)out)[3] = 1; // data race
}

kernel void two_names_for_a_buffer(global int *out, global int *same)
{
    out[ID] = 1;
    same[ID ^ 1] = 2; // data race
}

kernel void barrier_in_a_branch(global int *out)
{
    if (LID < 40)
        barrier(CLK_LOCAL_MEM_FENCE); // barrier that only part of a work-group reaches
}

kernel void return_before_a_barrier(global int *out)
{
    if (LID == 63)
        return;
    barrier(CLK_LOCAL_MEM_FENCE); // barrier that only part of a work-group reaches
}

kernel void two_barriers(global int *out)
{
    if (LID < 32)
        barrier(CLK_LOCAL_MEM_FENCE);
    else
        barrier(CLK_LOCAL_MEM_FENCE); // barrier that only part of a work-group reaches
}

kernel void uneven_loop(global int *out)
{
    for (size_t i = 0; i <= LID / 32; i++)
        barrier(CLK_LOCAL_MEM_FENCE); // barrier that only part of a work-group reaches
}

kernel void never_written(global int *out, global int *fresh)
{
    out[ID] = fresh[ID]; // read of memory that was never written
}

kernel void half_written(global int *out, global int *written)
{
    out[ID] = written[ID / 2 + 1]; // read of memory that was never written
}

kernel void half_filled(global int *out, global int *filled)
{
    out[ID] = filled[ID / 2 + 1]; // read of memory that was never written
}

kernel void half_mapped(global int *out, global int *mapped)
{
    out[ID] = mapped[ID / 2 + 1]; // read of memory that was never written
}

kernel void half_pinned(global int *out, global int *pinned)
{
    out[ID] = pinned[ID / 2 + 1]; // read of memory that was never written
}

kernel void half_copied(global int *out, global int *copied)
{
    out[ID] = copied[ID / 2 + 1]; // read of memory that was never written
}

kernel void between_rows(global int *out, global int *evens)
{
    out[ID] = evens[ID]; // read of memory that was never written
}

kernel void local_never_written(global int *out, local int *scratch)
{
    if (LID)
        scratch[LID] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ID] = scratch[LID]; // read of memory that was never written
}

kernel void left_by_another_group(global int *out)
{
    local int flag;
    if (ID == 0)
        flag = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ID] = flag; // read of memory that was never written
}

kernel void sum_never_cleared(global int *fresh)
{
    atomic_add(fresh, 1); // read of memory that was never written
}
