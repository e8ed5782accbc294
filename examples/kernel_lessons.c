// SPDX-License-Identifier: MIT
/*
 * Times pairs of kernels that teach how a GPU runs them. See the lessons with
 *
 *     heddle run --clock model --preset tesla -- kernel_lessons
 */
#include "example.h"

enum {
    MOST_ITEMS = 1 << 20,
    ITEMS = 1 << 17,
    STEPS = 4099,
};

struct lesson {
    const char *title;
    const char *kernel;
    size_t items;
    size_t local_size;
    cl_uint argument;
    cl_uint (*expected)(cl_uint item, cl_uint argument);
};

static cl_uint square(cl_uint item, cl_uint unused)
{
    (void)unused;
    return item * item;
}

static cl_uint sum_of_words(cl_uint item, cl_uint stride)
{
    return 512 * (item % 32 * stride);
}

static cl_uint end_of_chain(cl_uint item, cl_uint steps)
{
    return (item + steps) % 32;
}

static cl_uint scrambled(cl_uint item, cl_uint factor)
{
    cl_uint x = item;

    for (int i = 0; i < 256; i++)
        x = (x ^ x >> 7) * (item % 2 ? factor : 5);
    return x;
}

static const struct lesson lessons[] = {
    {"local size 1", "square", MOST_ITEMS, 1, 0, square},
    {"local size 16", "square", MOST_ITEMS, 16, 0, square},
    {"local stride 1", "read_local", ITEMS, 256, 1, sum_of_words},
    {"local stride 2", "read_local", ITEMS, 256, 2, sum_of_words},
    {"local stride 3", "read_local", ITEMS, 256, 3, sum_of_words},
    {"local broadcast", "read_local", ITEMS, 256, 0, sum_of_words},
    /* The same number of steps in all, on one compute unit. */
    {"one warp resident", "chain", 32, 32, 8 * STEPS, end_of_chain},
    {"eight warps resident", "chain", 256, 256, STEPS, end_of_chain},
    {"divergent branch", "branch", ITEMS, 256, 7, scrambled},
    {"select", "choose", ITEMS, 256, 7, scrambled},
};

static cl_uint results[MOST_ITEMS];

/* Returns how many results are wrong. */
static size_t teach(const struct example *example, cl_program program, cl_mem buffer,
                    const struct lesson *lesson)
{
    cl_int status;
    cl_event event;
    size_t wrong = 0;

    cl_kernel kernel = clCreateKernel(program, lesson->kernel, &status);
    check_status(status, "clCreateKernel");
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    CHECK(clSetKernelArg(kernel, 1, sizeof(cl_uint), &lesson->argument));
    CHECK(clEnqueueNDRangeKernel(example->queue, kernel, 1, NULL, &lesson->items,
                                 &lesson->local_size, 0, NULL, &event));
    example_read(example, buffer, lesson->items * sizeof(cl_uint), results);
    example_print_time(lesson->title, example_time(event, CL_PROFILING_COMMAND_END) -
                                          example_time(event, CL_PROFILING_COMMAND_START));
    CHECK(clReleaseEvent(event));
    CHECK(clReleaseKernel(kernel));

    for (cl_uint item = 0; item < lesson->items; item++)
        wrong += results[item] != lesson->expected(item, lesson->argument);
    return wrong;
}

int main(void)
{
    struct example example = example_open(CL_QUEUE_PROFILING_ENABLE);
    cl_program program = example_build(&example, "kernel_lessons.cl", "");
    cl_mem buffer = example_buffer(&example, sizeof(results), NULL);
    size_t wrong = 0;

    for (size_t i = 0; i < sizeof(lessons) / sizeof(lessons[0]); i++)
        wrong += teach(&example, program, buffer, &lessons[i]);

    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseProgram(program));
    return example_close(&example, "lessons on kernels", wrong);
}
