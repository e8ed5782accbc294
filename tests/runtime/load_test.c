// SPDX-License-Identifier: MIT
/* Many objects and commands at once: no false refusals, bounded memory, and the right bytes. */
#include "tests/support/device.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CELLS 512

static cl_context both_cards(cl_command_queue queues[2], cl_command_queue_properties properties)
{
    cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_GPU, NULL, NULL, NULL);
    cl_device_id cards[2];

    SUCCEEDS(clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cards), (void *)cards, NULL));
    for (unsigned i = 0; i < 2; i++)
        queues[i] = clCreateCommandQueue(context, cards[i], properties, NULL);
    return context;
}

/* Seeded, so a failure repeats. */
static size_t draw(size_t limit)
{
    static unsigned seed = 1;

    return rand_r(&seed) % limit;
}

/* Each command waits for the last, on whichever card, and an array on the host does the same. */
START_TEST(random_ranges_follow_their_commands_between_cards)
{
    cl_command_queue queues[2];
    cl_context context = both_cards(queues, _i ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
    cl_int expected[2 * CELLS] = {0}, got[2 * CELLS];
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(got), expected, NULL);
    cl_event last = NULL;

    for (cl_int round = 1; round <= 300; round++) {
        size_t count = 1 + draw(round % 8 ? 16 : CELLS), to = draw(CELLS), size = 4 * count;
        size_t from = draw(CELLS);
        cl_command_queue queue = queues[draw(2)];
        const cl_event *waits = last ? &(cl_event){last} : NULL;

        if (from + count <= to || to + count <= from) {
            SUCCEEDS(clEnqueueCopyBuffer(queue, buffer, buffer, 4 * from, 4 * to, size, !!waits,
                                         waits, &last));
            memcpy(expected + to, expected + from, size);
        }
        to = draw(CELLS);
        SUCCEEDS(clEnqueueFillBuffer(queues[draw(2)], buffer, &round, 4, 4 * to, size, !!last,
                                     last ? &(cl_event){last} : NULL, &last));
        for (size_t i = 0; i < count; i++)
            expected[to + i] = round;
    }
    for (unsigned i = 0; i < 2; i++) {
        SUCCEEDS(
            clEnqueueReadBuffer(queues[i], buffer, CL_TRUE, 0, sizeof(got), got, 1, &last, NULL));
        ck_assert_mem_eq(got, expected, sizeof(got));
    }
}
END_TEST

struct tile {
    size_t origin[3], size[3];
    void *pointer;
};

static bool tiles_overlap(const struct tile *a, const struct tile *b)
{
    for (unsigned i = 0; i < 2; i++)
        if (a->origin[i] >= b->origin[i] + b->size[i] || b->origin[i] >= a->origin[i] + a->size[i])
            return false;
    return true;
}

START_TEST(only_maps_that_share_a_texel_clash)
{
    cl_mem image = clCreateImage(
        device_context(), _i ? CL_MEM_ALLOC_HOST_PTR : 0, &(cl_image_format){CL_R, CL_FLOAT},
        &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 32, 32, .num_samples = 0}, NULL, NULL);
    struct tile open[16] = {0};
    cl_uint count = 0, reported;

    for (int round = 0; round < 400; round++) {
        struct tile *slot = &open[draw(COUNT_OF(open))];
        struct tile tile = {{draw(24), draw(24), 0}, {1 + draw(8), 1 + draw(8), 1}, NULL};
        bool clashes = false;
        size_t pitch;
        cl_int error;

        if (slot->pointer)
            SUCCEEDS(clEnqueueUnmapMemObject(device_queue(), image, slot->pointer, 0, NULL, NULL));
        count -= !!slot->pointer;
        slot->pointer = NULL;
        for (size_t i = 0; i < COUNT_OF(open); i++)
            clashes |= open[i].pointer && tiles_overlap(&open[i], &tile);
        tile.pointer = clEnqueueMapImage(device_queue(), image, CL_FALSE, CL_MAP_WRITE, tile.origin,
                                         tile.size, &pitch, NULL, 0, NULL, NULL, &error);
        ck_assert_int_eq(error, clashes ? CL_INVALID_OPERATION : CL_SUCCESS);
        count += !clashes;
        *slot = tile;
    }
    SUCCEEDS(clGetMemObjectInfo(image, CL_MEM_MAP_COUNT, sizeof(reported), &reported, NULL));
    ck_assert_uint_eq(reported, count);
    SUCCEEDS(clFinish(device_queue()));
    SUCCEEDS(clReleaseMemObject(image));
}
END_TEST

START_TEST(a_pointer_is_unmapped_as_often_as_it_was_mapped)
{
    cl_mem buffer = clCreateBuffer(device_context(), CL_MEM_ALLOC_HOST_PTR, 64, NULL, NULL);
    void *pointer = NULL;

    for (int i = 0; i < 3; i++)
        pointer = clEnqueueMapBuffer(device_queue(), buffer, CL_TRUE, CL_MAP_READ, 0, 64 - i, 0,
                                     NULL, NULL, NULL);
    for (int i = 0; i < 4; i++)
        ck_assert_int_eq(clEnqueueUnmapMemObject(device_queue(), buffer, pointer, 0, NULL, NULL),
                         i < 3 ? CL_SUCCESS : CL_INVALID_VALUE);
}
END_TEST

/* It keeps the card busy for long enough that the host runs ahead. It never prints. */
static cl_kernel slow_kernel(cl_mem total)
{
    cl_kernel kernel = clCreateKernel(
        build_program("kernel void run(global int *total, global uint *cell, int turns) {"
                      "    uint x = 1;"
                      "    for (int i = 0; i < turns; i++) x = x * x + 2;"
                      "    *cell = x;"
                      "    if (x % 2 == 0) printf(\"even\");"
                      "    atomic_inc(total); }"),
        "run", NULL);

    SUCCEEDS(clSetKernelArg(kernel, 0, sizeof(cl_mem), &total));
    SUCCEEDS(clSetKernelArg(kernel, 2, sizeof(cl_int), &(cl_int){20000}));
    return kernel;
}

static cl_mem new_total(void)
{
    return clCreateBuffer(device_context(), CL_MEM_COPY_HOST_PTR, 4, &(cl_int){0}, NULL);
}

static cl_int read_total(cl_command_queue queue, cl_mem total)
{
    cl_int value;

    SUCCEEDS(clFinish(queue));
    SUCCEEDS(clEnqueueReadBuffer(queue, total, CL_TRUE, 0, sizeof(value), &value, 0, NULL, NULL));
    return value;
}

/* As buffers, sub-buffers and shared virtual memory. The card has room for only two. */
START_TEST(temporaries_wait_for_those_before_them)
{
    const size_t size = 24 << 20;
    cl_command_queue queue = device_queue();
    cl_mem total = new_total();
    cl_kernel kernel = slow_kernel(total);

    for (int round = 0; round < 8; round++) {
        void *shared = _i == 2 ? clSVMAlloc(device_context(), 0, size, 0) : NULL;
        cl_mem whole = shared ? NULL : clCreateBuffer(device_context(), 0, size, NULL, NULL);
        cl_mem used = whole;

        ck_assert(shared || (whole && _i != 2));
        if (_i == 1) {
            used = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                     &(cl_buffer_region){128, 4}, NULL);
            SUCCEEDS(clReleaseMemObject(whole));
        }
        SUCCEEDS(shared ? clSetKernelArgSVMPointer(kernel, 1, shared)
                        : clSetKernelArg(kernel, 1, sizeof(cl_mem), &used));
        SUCCEEDS(clEnqueueTask(queue, kernel, 0, NULL, NULL));
        SUCCEEDS(shared ? clEnqueueSVMFree(queue, 1, &shared, NULL, NULL, 0, NULL, NULL)
                        : clReleaseMemObject(used));
    }
    ck_assert_int_eq(read_total(queue, total), 8);
}
END_TEST

START_TEST(memory_behind_a_user_event_is_not_waited_for)
{
    cl_event gate = clCreateUserEvent(device_context(), NULL);
    cl_int error;

    for (int round = 0; round < 3; round++) {
        cl_mem buffer = clCreateBuffer(device_context(), 0, 24 << 20, NULL, &error);

        ck_assert_int_eq(error, CL_SUCCESS);
        clEnqueueFillBuffer(device_queue(), buffer, "", 1, 0, 1, 1, &gate, NULL);
        clReleaseMemObject(buffer);
    }
    SUCCEEDS(clSetUserEventStatus(gate, CL_COMPLETE));
    ck_assert_ptr_nonnull(clCreateBuffer(device_context(), 0, 24 << 20, NULL, NULL));
}
END_TEST

/* The card has 128 queues. */
START_TEST(contexts_outnumber_the_queues_of_the_card)
{
    cl_device_id device = first_device();
    cl_command_queue queues[140];
    cl_mem cells[COUNT_OF(queues)];

    for (cl_int i = 0; i < (cl_int)COUNT_OF(queues); i++) {
        cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);

        queues[i] = clCreateCommandQueue(context, device, 0, NULL);
        cells[i] = clCreateBuffer(context, 0, sizeof(i), NULL, NULL);
        SUCCEEDS(clEnqueueFillBuffer(queues[i], cells[i], &i, 4, 0, 4, 0, NULL, NULL));
    }
    for (cl_int i = 0; i < (cl_int)COUNT_OF(queues); i++)
        ck_assert_int_eq(read_total(queues[i], cells[i]), i);
}
END_TEST

static size_t mapped_bytes(void)
{
    FILE *file = fopen("/proc/self/statm", "re");
    char text[64] = "";

    ck_assert(file && fgets(text, sizeof(text), file));
    fclose(file);
    return strtoul(text, NULL, 10) * 4096;
}

/* They all wait for a kernel that spins until the host lets it go. */
START_TEST(queued_commands_take_little_memory)
{
    static char bytes[200 << 10];
    cl_command_queue queue = clCreateCommandQueue(
        device_context(), first_device(), _i ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0, NULL);
    cl_mem total = new_total(), buffer = clCreateBuffer(device_context(), 0, 256 << 10, NULL, NULL);
    cl_kernel kernel = slow_kernel(total);
    cl_kernel spin = clCreateKernel(
        build_program("kernel void run(global atomic_int *flag) { while (!atomic_load(flag)); }"),
        "run", NULL);
    _Atomic cl_int *flag =
        clSVMAlloc(device_context(), CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 4, 0);
    cl_event gate;

    SUCCEEDS(clSetKernelArg(kernel, 1, sizeof(cl_mem), &buffer));
    SUCCEEDS(clSetKernelArg(kernel, 2, sizeof(cl_int), &(cl_int){1}));
    SUCCEEDS(clSetKernelArgSVMPointer(spin, 0, flag));
    SUCCEEDS(clEnqueueTask(queue, spin, 0, NULL, &gate));
    size_t before = mapped_bytes();
    for (int i = 0; i < 1200; i++)
        SUCCEEDS(clEnqueueTask(queue, kernel, 1, &gate, NULL));
    SUCCEEDS(clFlush(queue));
    /* The rest is the threads' stacks and heaps. */
    ck_assert_uint_lt(mapped_bytes() - before, 800 << 20);

    /* Another queue is not held up. */
    SUCCEEDS(clEnqueueWriteBuffer(device_queue(), buffer, CL_TRUE, 4, sizeof(bytes), bytes, 0, NULL,
                                  NULL));
    *flag = 1;
    ck_assert_int_eq(read_total(queue, total), 1200);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("load");

    add_test(suite, random_ranges_follow_their_commands_between_cards, 2);
    add_test(suite, only_maps_that_share_a_texel_clash, 2);
    add_test(suite, a_pointer_is_unmapped_as_often_as_it_was_mapped, 1);
    add_test(suite, temporaries_wait_for_those_before_them, 3);
    add_test(suite, memory_behind_a_user_event_is_not_waited_for, 1);
    add_test(suite, contexts_outnumber_the_queues_of_the_card, 1);
    add_test(suite, queued_commands_take_little_memory, 2);
    return suite;
}
