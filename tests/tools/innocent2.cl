// SPDX-License-Identifier: MIT
/* As innocent.cl, with the features of OpenCL C 2.0. */
#define ID  get_global_id(0)
#define LID get_local_id(0)

typedef struct {
    global int *target;
    int padding;
} link;

int table[128], *global kept_pointer;
link kept_link;

kernel void spaces_are_told_apart(global int *out, local int *scratch)
{
    int own[2] = {0};

    out[ID] = !!to_global(out) + 2 * !!to_local(scratch) + 4 * !!to_private(&own[0]) +
              8 * !!to_global(&own[0]);
}

kernel void pointers_are_stored(global int *out)
{
    link own = {&table[6]};

    if (ID == 0) {
        table[5] = 50;
        table[6] = 6;
        kept_pointer = &table[5];
        kept_link = own;
    }
}

kernel void and_followed_in_a_later_launch(global int *in, global int *out)
{
    out[ID] = *kept_pointer + *kept_link.target + 100 * (kept_pointer == &table[5]) +
              1000 * (kept_link.target - table);
}

kernel void shared_pointers_are_plain(global int *out, global size_t *shared)
{
    if (ID == 0)
        out[0] = ((size_t)shared >> 47 == 0) + ((global int *)*shared)[7];
}

kernel void warp_barrier(global int *out, local int *scratch)
{
    scratch[LID] = LID;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    out[ID] = scratch[LID ^ 31];
}

kernel void collectives(global int *out)
{
    out[ID] = work_group_reduce_add(1) + work_group_broadcast((int)LID, 9) + sub_group_reduce_max((int)LID);
}

kernel void lock(global int *out, global atomic_int *wide)
{
    while (atomic_exchange_explicit(wide, 1, memory_order_acquire))
        continue;
    ++*out;
    atomic_store_explicit(wide, 0, memory_order_release);
}

kernel void last_group_adds_up(global int *out, global atomic_int *wide, global int *fresh, local int *scratch)
{
    fresh[ID] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (LID == 0) {
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        *scratch = atomic_fetch_add_explicit(wide, 1, memory_order_relaxed);
        mem_fence(CLK_GLOBAL_MEM_FENCE);
    }
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
    if (*scratch == 1)
        out[LID] = fresh[LID] + fresh[LID + 64];
}

kernel void packets_are_sent(global int *in, write_only pipe int packets, global int *out)
{
    local reserve_id_t places;
    reserve_id_t own = work_group_reserve_write_pipe(packets, 32);

    if (LID == 0)
        places = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ID] = LID < 32 ? write_pipe(packets, places, LID, &in[ID]) + 9 : write_pipe(packets, &in[ID]);
    work_group_commit_write_pipe(packets, own);
}

static void raise(long *anywhere)
{
    *anywhere = 6;
}

kernel void flag_by_generic_pointer(global long *out)
{
    raise(out);
}

kernel void atomic_and_plain_reads(global int *out, global int *wide)
{
    out[ID] = ID % 2 ? wide[3] : atomic_load((global atomic_int *)wide + 3);
}
