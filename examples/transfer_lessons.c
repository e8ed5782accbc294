// SPDX-License-Identifier: MIT
/*
 * Times ways to move data to a GPU, and asks when that is worth it. See the lessons with
 *
 *     heddle run --clock model --preset h200 -- transfer_lessons
 */
#include "example.h"

#include <math.h>

enum {
    SIDE = 768,
    COUNT = SIDE * SIDE,
    SIZE = COUNT * sizeof(float),
    PIECES = 1024,
};

/* A server's processor, in a microsecond. */
#define HOST_OPERATIONS 1e6
#define HOST_BYTES      2e5

static struct example example;
static cl_kernel add, multiply;
/* Two operands, the result, and one that no kernel uses. */
static cl_mem buffers[4];
static float *ones, *result;

/* The commands of one lesson. */
static cl_event events[PIECES];
static cl_uint event_count;

static void write_buffer(unsigned index, const void *from, size_t offset, size_t size)
{
    CHECK(clEnqueueWriteBuffer(example.queue, buffers[index], CL_FALSE, offset, size,
                               (const char *)from + offset, 0, NULL, &events[event_count++]));
}

static void launch(cl_kernel kernel)
{
    size_t line[] = {COUNT}, square[] = {SIDE, SIDE}, tile[] = {16, 16};
    bool is_flat = kernel == add;

    CHECK(clEnqueueNDRangeKernel(example.queue, kernel, is_flat ? 1 : 2, NULL,
                                 is_flat ? line : square, is_flat ? NULL : tile, event_count,
                                 event_count ? events : NULL, &events[event_count]));
    event_count++;
}

/* From the first call until the last command has ended. */
static void conclude(const char *title)
{
    double end = 0;

    CHECK(clFinish(example.queue));
    for (cl_uint i = 0; i < event_count; i++)
        end = fmax(end, example_time(events[i], CL_PROFILING_COMMAND_END));
    example_print_time(title, end - example_time(events[0], CL_PROFILING_COMMAND_QUEUED));
    while (event_count)
        CHECK(clReleaseEvent(events[--event_count]));
}

static void compare_copies(void)
{
    static float pageable[COUNT];

    write_buffer(3, pageable, 0, SIZE);
    conclude("pageable copy");
    write_buffer(3, ones, 0, SIZE);
    conclude("pinned copy");
    for (size_t offset = 0; offset < SIZE; offset += SIZE / PIECES)
        write_buffer(3, ones, offset, SIZE / PIECES);
    conclude("1024 small copies");
}

/* The copy engine and the compute units can work at once, if no event says otherwise. */
static void compare_overlap(void)
{
    launch(multiply);
    conclude("compute alone");
    write_buffer(3, ones, 0, SIZE);
    launch(multiply);
    conclude("copy, then compute");
    launch(multiply);
    write_buffer(3, ones, 0, SIZE);
    conclude("copy while computing");
}

/* Returns how many results are wrong. */
static size_t offload(const char *title, cl_kernel kernel, float expected)
{
    size_t wrong = 0;

    write_buffer(0, ones, 0, SIZE);
    write_buffer(1, ones, 0, SIZE);
    launch(kernel);
    CHECK(clEnqueueReadBuffer(example.queue, buffers[2], CL_FALSE, 0, SIZE, result, event_count,
                              events, &events[event_count]));
    event_count++;
    conclude(title);
    for (size_t i = 0; i < COUNT; i++)
        wrong += result[i] != expected;
    return wrong;
}

static cl_kernel prepare(const char *file, const char *name, cl_int length)
{
    cl_kernel kernel = example_kernel(example_build(&example, file, "-D TILE=16"), name);

    for (cl_uint i = 0; i < 3; i++)
        CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    CHECK(clSetKernelArg(kernel, 3, sizeof(cl_int), &length));
    return kernel;
}

int main(void)
{
    cl_int status;

    example = example_open(CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    for (size_t i = 0; i < 4; i++)
        buffers[i] = example_buffer(&example, SIZE, NULL);
    add = prepare("transfer_lessons.cl", "add", COUNT);
    multiply = prepare("matrix_product.cl", "matrix_product", SIDE);

    /* This is how OpenCL asks for pinned memory. */
    cl_mem pinned = clCreateBuffer(example.context, CL_MEM_ALLOC_HOST_PTR, 2 * SIZE, NULL, &status);
    check_status(status, "clCreateBuffer");
    ones = clEnqueueMapBuffer(example.queue, pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                              2 * SIZE, 0, NULL, NULL, &status);
    check_status(status, "clEnqueueMapBuffer");
    result = ones + COUNT;
    for (size_t i = 0; i < COUNT; i++)
        ones[i] = 1;

    size_t wrong = offload("vector sum, offloaded", add, 2);
    example_print_time("vector sum, on the host", 3 * SIZE / HOST_BYTES);
    wrong += offload("matrix product, offloaded", multiply, SIDE);
    example_print_time("matrix product, on the host", 2.0 * COUNT * SIDE / HOST_OPERATIONS);
    compare_copies();
    compare_overlap();

    CHECK(clEnqueueUnmapMemObject(example.queue, pinned, ones, 0, NULL, NULL));
    CHECK(clReleaseMemObject(pinned));
    for (size_t i = 0; i < 4; i++)
        CHECK(clReleaseMemObject(buffers[i]));
    CHECK(clReleaseKernel(multiply));
    CHECK(clReleaseKernel(add));
    return example_close(&example, "lessons on transfers", wrong);
}
