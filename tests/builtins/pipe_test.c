// SPDX-License-Identifier: MIT
/* Pipes: their order, their ends, and their reservations. */
#include "tests/support/device.h"

#include <stdbool.h>
#include <stdio.h>

enum {
    CAPACITY = 100,
    ITEMS = 256
};

static cl_mem create_pipe(cl_uint packet_size)
{
    cl_mem pipe = clCreatePipe(device_context(), 0, packet_size, CAPACITY, NULL, NULL);

    ck_assert_ptr_nonnull(pipe);
    return pipe;
}

static cl_int out[ITEMS];

/* Returns how many work-items changed their element of `out`. */
static int run(cl_mem pipe, const char *parameter, size_t items, const char *body)
{
    char source[1024];
    int changed = 0;

    for (int i = 0; i < ITEMS; i++)
        out[i] = -1;
    snprintf(source, sizeof(source),
             "kernel void run(%s p, global int *out) { int id = get_global_id(0); %s; }", parameter,
             body);
    run_kernel(build_program(source), "run", items, 64,
               (struct argument[]){HANDLE(pipe), BUFFER(out), {0}});
    for (int i = 0; i < ITEMS; i++)
        changed += out[i] != -1;
    return changed;
}

static int writes(cl_mem pipe, size_t items, const char *body)
{
    return run(pipe, "write_only pipe int", items, body);
}

static int reads(cl_mem pipe, size_t items, const char *body)
{
    return run(pipe, "read_only pipe int", items, body);
}

START_TEST(packets_keep_their_order_round_the_ring)
{
    cl_mem pipe = create_pipe(sizeof(cl_int));

    for (int round = 0; round < 3; round++) {
        writes(pipe, 1, "for (int i = 0; i < 70; i++) write_pipe(p, &i)");
        ck_assert_int_eq(reads(pipe, 1, "while (!read_pipe(p, out)) out++"), 70);
        for (int i = 0; i < 70; i++)
            ck_assert_int_eq(out[i], i);
    }
}
END_TEST

START_TEST(a_full_pipe_refuses_and_loses_nothing)
{
    cl_mem pipe = create_pipe(sizeof(cl_int));
    bool is_inside[ITEMS];

    ck_assert_int_eq(writes(pipe, ITEMS, "if (id % 3 && !write_pipe(p, &id)) out[id] = 1"),
                     CAPACITY);
    for (int i = 0; i < ITEMS; i++)
        is_inside[i] = out[i] == 1;
    reads(pipe, 1, "out[0] = get_pipe_num_packets(p) + 1000 * get_pipe_max_packets(p)");
    ck_assert_int_eq(out[0], CAPACITY + 1000 * CAPACITY);

    ck_assert_int_eq(reads(pipe, ITEMS, "read_pipe(p, &out[id])"), CAPACITY);
    for (int i = 0; i < ITEMS; i++) {
        if (out[i] == -1)
            continue;
        ck_assert(is_inside[out[i]]);
        is_inside[out[i]] = false;
    }
}
END_TEST

START_TEST(a_reservation_is_whole_or_none)
{
    cl_mem pipe = create_pipe(sizeof(cl_int));

    ck_assert_int_eq(writes(pipe, ITEMS,
                            "reserve_id_t r = reserve_write_pipe(p, 7);"
                            "if (!is_valid_reserve_id(r)) return;"
                            "for (int i = 0; i < 7; i++) write_pipe(p, r, 6 - i, &i);"
                            "if (write_pipe(p, r, 7, &id)) out[id] = 1;"
                            "commit_write_pipe(p, r)"),
                     CAPACITY / 7);
    ck_assert_int_eq(reads(pipe, 1, "while (!read_pipe(p, out)) out++"), CAPACITY / 7 * 7);
    for (int i = 0; i < CAPACITY / 7 * 7; i++)
        ck_assert_int_eq(out[i], 6 - i % 7);
}
END_TEST

START_TEST(groups_reserve_together)
{
    cl_mem pipe = create_pipe(sizeof(cl_int));

    writes(pipe, 64,
           "reserve_id_t r = work_group_reserve_write_pipe(p, 64);"
           "write_pipe(p, r, 63 - id, &id); work_group_commit_write_pipe(p, r)");
    ck_assert_int_eq(reads(pipe, 32,
                           "reserve_id_t r = sub_group_reserve_read_pipe(p, 32);"
                           "read_pipe(p, r, id, &out[id]); sub_group_commit_read_pipe(p, r)"),
                     32);
    for (int i = 0; i < 32; i++)
        ck_assert_int_eq(out[i], 63 - i);
}
END_TEST

START_TEST(what_does_not_suit_a_pipe_is_refused)
{
    cl_mem pipe = create_pipe(sizeof(cl_short));
    cl_kernel kernel =
        clCreateKernel(build_program("kernel void run(pipe int p, global int *b) {}"), "run", NULL);
    cl_mem buffer = clCreateBuffer(device_context(), 0, 4, NULL, NULL);
    cl_int error;

    ck_assert_int_eq(writes(pipe, 64, "if (!write_pipe(p, &id)) out[id] = 1"), 0);
    ck_assert_int_eq(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer), CL_INVALID_MEM_OBJECT);
    ck_assert_int_eq(clSetKernelArg(kernel, 1, sizeof(cl_mem), &pipe), CL_INVALID_MEM_OBJECT);
    ck_assert_int_eq(clGetImageInfo(pipe, CL_IMAGE_WIDTH, 0, NULL, NULL), CL_INVALID_MEM_OBJECT);
    clCreatePipe(device_context(), 0, 4, 0, NULL, &error);
    ck_assert_int_eq(error, CL_INVALID_PIPE_SIZE);
    clCreatePipe(device_context(), 0, 1024, UINT32_MAX, NULL, &error);
    ck_assert_int_eq(error, CL_MEM_OBJECT_ALLOCATION_FAILURE);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("pipe");

    add_test(suite, packets_keep_their_order_round_the_ring, 1);
    add_test(suite, a_full_pipe_refuses_and_loses_nothing, 1);
    add_test(suite, a_reservation_is_whole_or_none, 1);
    add_test(suite, groups_reserve_together, 1);
    add_test(suite, what_does_not_suit_a_pipe_is_refused, 1);
    return suite;
}
