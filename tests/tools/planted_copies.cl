// SPDX-License-Identifier: MIT
/* As planted.cl: misuse of asynchronous copies. */
#define ID    get_global_id(0)
#define LID   get_local_id(0)
#define GROUP get_group_id(0)

kernel void never_waited_for(global int *in, local int *scratch)
{
    async_work_group_copy(scratch, in, 64, 0); // asynchronous copy that is never waited for
    barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void one_of_two_waited_for(global int *in, local int *scratch)
{
    event_t first = async_work_group_copy(scratch, in, 32, 0);
    async_work_group_strided_copy(scratch + 32, in, 32, 2, 0); // asynchronous copy that is never waited for
    wait_group_events(1, &first);
}

kernel void destination_read_early(global int *out, global int *in, local int *scratch)
{
    event_t copy = async_work_group_copy(scratch, in, 64, 0);
    out[ID] = scratch[LID]; // data race with an asynchronous copy
    wait_group_events(1, &copy);
}

kernel void barrier_for_a_wait(global int *out, global int *in, local int *scratch)
{
    event_t copy = async_work_group_copy(scratch, in, 64, 0);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    out[ID] = scratch[63]; // data race with an asynchronous copy
    wait_group_events(1, &copy);
}

kernel void strided_source_written_early(global short4 *wide, local short4 *scratch)
{
    event_t copy = async_work_group_strided_copy(scratch, wide + 100 * GROUP, 8, 3, 0);
    if (LID == 40)
        ((global char *)(wide + 100 * GROUP + 21))[7] = 0; // data race with an asynchronous copy
    wait_group_events(1, &copy);
}

kernel void copy_of_a_pending_copy(global int *out, global int *in, local int *scratch)
{
    event_t copy = async_work_group_copy(scratch, in, 64, 0);
    async_work_group_copy(out + 64 * GROUP, scratch, 64, copy); // data race with an asynchronous copy
    wait_group_events(1, &copy);
}

kernel void no_barrier_before_a_copy(global int *out, local int *scratch)
{
    scratch[LID] = ID;
    event_t copy = async_work_group_copy(out + 64 * GROUP, scratch, 64, 0); // data race
    wait_group_events(1, &copy);
}

kernel void sources_differ(global int *in, local int *scratch)
{
    event_t copy = async_work_group_copy(scratch, in + LID, 1, 0); // asynchronous copy whose arguments differ between work-items
    wait_group_events(1, &copy);
}

kernel void strides_differ(global int *in, local int *scratch)
{
    event_t copy = async_work_group_strided_copy(scratch, in, 8, 1 + LID / 32, 0); // asynchronous copy whose arguments differ between work-items
    wait_group_events(1, &copy);
}

kernel void events_differ(global int *in, local int *scratch)
{
    event_t copies[2] = {async_work_group_copy(scratch, in, 8, 0), async_work_group_copy(scratch + 8, in, 8, 0)};
    wait_group_events(1, &copies[LID % 2]); // asynchronous copy whose arguments differ between work-items
}

kernel void copy_in_a_branch(global int *in, local int *scratch)
{
    event_t copy = 0;
    if (LID < 40)
        copy = async_work_group_copy(scratch, in, 8, 0); // asynchronous copy that only part of a work-group reaches
    wait_group_events(1, &copy);
}

kernel void copy_by_one_alone(global int *in, local int *scratch)
{
    if (LID == 63)
        async_work_group_copy(scratch, in, 8, 0); // asynchronous copy that only part of a work-group reaches
}

kernel void wait_in_a_branch(global int *in, local int *scratch)
{
    event_t copy = async_work_group_copy(scratch, in, 8, 0);
    if (LID == 0)
        wait_group_events(1, &copy); // barrier that only part of a work-group reaches
}
